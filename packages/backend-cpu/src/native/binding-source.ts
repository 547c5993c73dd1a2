/**
 * The C that JavaScript calls, through koffi. It uses Node-API, whose functions it looks up in the running process, for
 * the two things that koffi cannot do: waking the event loop from any thread without holding up that thread, and
 * stopping a worker's launches before the worker's memory is freed.
 */
import { DETECT_ISA, ENTRY } from "@offload-ts/codegen/c";
import { SCHEDULER } from "./scheduler-source.ts";

/** The start of a launch request, which is all doubles. The slots follow, and then the addresses. */
export const REQUEST = ["entry", "chunks", "seats", "helps", "waits", "scratch", "logs", "slots", "addresses"] as const;

/** The start of a job's news, which is all `u32`. The log follows: for each line its site, its length and its words. */
export const NEWS = ["outcome", "site", "low", "high", "dropped", "logged"] as const;

export const OUTCOMES = ["running", "complete", "faulted", "out of memory"] as const;

export const POOL_SOURCE = `${SCHEDULER}
${DETECT_ISA}

typedef struct { double ${REQUEST.join(", ")}, rest[]; } Request;
typedef struct { unsigned ${NEWS.join(", ")}, log[]; } News;

/* Every Node-API function takes only pointers and integers, and returns 0 for success. */
#define NAPI(name, ...) ((int (*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, "napi_" name))

static int (*call_threadsafe)(void *, void *, int), (*hold[2])(void *, void *);

static void notify(Client *client) { call_threadsafe(client->wake, 0, 0); }

/* With the lock. */
static void discard(Job *job) {
  Job **link = &pool.jobs;
  while (*link != job) link = &(*link)->next;
  *link = job->next;
  free(job->log);
  free(job);
}

/* Node calls this as a thread's environment ends, while its arrays still exist. */
static void close_client(void *closing) {
  Client *client = closing;
  for (int left = 1; left;) {
    left = 0;
    lock();
    for (Job *job = pool.jobs, *next; job; job = next) {
      next = job->next;
      if (job->client != client) continue;
      job->open = job->watched = 0;
      STORE(job->stopped, 1);
      if (job->running) left++;
      else discard(job);
    }
    unlock();
    if (left) nanosleep(&(struct timespec){0, 200000}, 0);
  }
  lock();
  int sleepers = --pool.clients ? 0 : pool.sleeping;
  pool.sleeping -= sleepers;
  unlock();
  wake(sleepers, 1);
  free(client->scratch.bytes);
  free(client);
}

int offload_isa(void) { return OFFLOAD_ISA; }

/* The global function of that name is called, on the event loop, whenever a watched job has news. */
Client *offload_open(void *env, const char *listener, int cores) {
  Dl_info self;
  /* The threads outlive whoever loaded this library, so it must never be unloaded. */
  if (!dladdr(&pool, &self) || !dlopen(self.dli_fname, RTLD_NOW | RTLD_NODELETE)) return 0;
  call_threadsafe = NAPI("call_threadsafe_function", void *, void *, int);
  hold[0] = NAPI("unref_threadsafe_function", void *, void *);
  hold[1] = NAPI("ref_threadsafe_function", void *, void *);
  Client *client = calloc(1, sizeof *client);
  void *global, *function, *name;
  if (!client || !call_threadsafe
      || NAPI("get_global", void *, void **)(env, &global)
      || NAPI("get_named_property", void *, void *, const char *, void **)(env, global, listener, &function)
      || NAPI("create_string_utf8", void *, const char *, size_t, void **)(env, "offload-ts", -1, &name)
      || NAPI("create_threadsafe_function", void *, void *, void *, void *, size_t, size_t, void *, void *, void *, void *,
              void **)(env, function, 0, name, 0, 1, 0, 0, 0, 0, &client->wake)
      || hold[0](env, client->wake)
      /* Hooks run last first, so this one runs while the threadsafe function still works. */
      || NAPI("add_env_cleanup_hook", void *, void (*)(void *), void *)(env, close_client, client)) {
    free(client);
    return 0;
  }
  lock();
  pool.cores = cores;
  pool.clients++;
  unlock();
  return client;
}

/* Whether the client keeps its event loop alive. */
void offload_hold(void *env, Client *client, int alive) { hold[alive](env, client->wake); }

void *offload_load(const char *path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }
const char *offload_load_error(void) { return dlerror(); }
void *offload_entry(void *library) { return dlsym(library, "${ENTRY}"); }
void offload_unload(void *library) { dlclose(library); }

static Job *new_job(Client *client, const Request *request) {
  int seats = request->seats, chunks = request->chunks, slots = request->slots, addresses = request->addresses;
  Job *job;
  if (posix_memalign((void **)&job, _Alignof(Job), sizeof(Job) + seats * sizeof(Seat) + (slots + addresses) * 8)) return 0;
  *job = (Job){.seats = seats, .entry = (void *)(size_t)request->entry, .scratch_bytes = request->scratch,
               .slots = (double *)(job->seat + seats), .client = client, .open = 1, .outcome = COMPLETE};
  job->addresses = (void **)(job->slots + slots);
  memcpy(job->slots, request->rest, slots * sizeof(double));
  for (int at = 0; at < addresses; at++) job->addresses[at] = (void *)(size_t)request->rest[slots + at];
  for (int at = 0; at < seats; at++) job->seat[at] = (Seat){chunks * at / seats, chunks * (at + 1) / seats};
  if (!request->logs || (job->log = malloc(LOG_WORDS * sizeof *job->log))) return job;
  free(job);
  return 0;
}

/*
 * The caller works on the job for up to request->helps nanoseconds, and then waits for up to request->waits. Gives 0 if
 * the job is over and has no news, -1 if it could not start, and otherwise the job, which is then watched.
 */
double offload_launch(Client *client, const Request *request) {
  Job *job = new_job(client, request);
  if (!job) return -1;
  lock();
  job->next = pool.jobs;
  pool.jobs = job;
  if (request->helps) {
    Shift shift = sit(job, 0);
    if (job->seats > 1) recruit_and_unlock(job->seats - 1);
    else unlock();
    if (request->chunks > 1) shift.deadline = now() + (long long)request->helps;
    work(&shift, &client->scratch);
    lock();
    leave(&shift);
  }
  if (job->open) {
    recruit_and_unlock(job->seats - job->running);
    lock();
  }
  if (!job->done && pool.threads) {
    unlock();
    long long deadline = now() + (long long)request->waits;
    for (unsigned turn = 0; !LOAD(job->done) && (turn % 16 || now() < deadline); turn++) relax(turn);
    lock();
  }
  double result = (size_t)job;
  job->watched = 1;
  if (job->done ? job->outcome == COMPLETE && !job->logged : !pool.threads) {
    result = job->done ? 0 : -1;
    discard(job);
  }
  unlock();
  return result;
}

/* Takes a job's news. Unless the outcome is RUNNING, the job is gone. */
void offload_collect(double address, News *news) {
  Job *job = (Job *)(size_t)address;
  lock();
  *news = (News){job->done ? job->outcome : RUNNING, job->fault[0], job->fault[1], job->fault[2], job->dropped, job->logged};
  if (job->logged) memcpy(news->log, job->log, job->logged * sizeof *job->log);
  job->logged = 0;
  if (job->done) discard(job);
  unlock();
}
`;
