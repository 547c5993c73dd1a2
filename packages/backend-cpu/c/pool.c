/*
 * Work stealing over static partitions. A job's chunks are cut into one partition for each thread. A worker takes the
 * partition that it had last if it can, so that repeated launches find their data in its cache, and steals from the
 * others when its own is empty.
 *
 * At most `limit` workers run. While jobs wait, workers change jobs between chunks, round robin. A chunk may never end,
 * so a standby thread watches for starvation: when every worker has overrun its time slice, it takes a waiting job.
 */
#include "pool.h"
#include "thread.h"

#include <stdlib.h>
#include <string.h>

enum {
  /* Waking a parked worker takes as long as a small launch, so an idle one spins for this long first. */
  SPIN_NANOSECONDS = 200000,
  TIME_SLICE_NANOSECONDS = 2000000,
  STARVATION_NANOSECONDS = 20000000,
  /* The most workers beyond the limit. */
  MAX_EXTRA_WORKERS = 64,
};

typedef struct { int next, end, owned; } CACHE_ALIGNED Partition;

struct Job {
  /* Kernels poll it. */
  int stopped;
  int width;
  void (*entry)(Worker *);
  size_t scratch_bytes;
  int clears_scratch;
  double *slots;
  void **addresses;

  /* The rest is guarded by the pool's lock, but for each partition's `next`. */
  CACHE_ALIGNED Job *next;
  /* It is in the run queue: it may have chunks left. */
  int queued;
  int threads;
  unsigned done;
  Outcome outcome;
  unsigned fault[3], *log, log_words, dropped_lines;
  void (*notify)(void *);
  void *context, *allocation;
  Partition partitions[];
};

/* One thread's time on one job: a single call of the kernel. */
typedef struct {
  Worker worker;
  Job *job;
  int partition, victim, exhausted;
  /* The submitter leaves at its deadline; a worker, only if the pool is contended by then. 0 is never. */
  int is_submitter;
  Nanoseconds deadline;
} Task;

static struct {
  /* Held for a few instructions at a time, by every thread at once: a mutex would put most of them to sleep. */
  CACHE_ALIGNED int locked;
  /* The job whose turn is next comes first. */
  Job *run_queue;
  /* No running worker's time slice ends later. */
  Nanoseconds last_deadline;
  /* Workers that are not busy, parked or on standby are looking for a job, and some of those are spinning. */
  int limit, workers, busy, parked, standby, spinning;
  /* Changes when there is work for a spinning worker. */
  CACHE_ALIGNED unsigned epoch;
  /* A job waits for a worker, or more run than the limit. */
  CACHE_ALIGNED int contended;
} pool = {.limit = 1};

static Semaphore parking = SEMAPHORE_INITIALIZER;

static void lock(void) { spin_lock(&pool.locked); }
static void unlock(void) { spin_unlock(&pool.locked); }
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

/* Jobs. These need the lock. */

static void enqueue(Job *job) {
  Job **link = &pool.run_queue;
  while (*link) link = &(*link)->next;
  *link = job;
  job->next = 0;
  job->queued = 1;
}

static void dequeue(Job *job) {
  if (!job->queued) return;
  Job **link = &pool.run_queue;
  while (*link != job) link = &(*link)->next;
  *link = job->next;
  job->queued = 0;
}

static void finish_if_idle(Job *job) {
  if (job->threads || job->queued || job->done) return;
  if (job->notify) job->notify(job->context);
  STORE(job->done, 1);
}

/* Says whether this was the first reason to stop. */
static int stop(Job *job, Outcome outcome) {
  if (job->stopped || job->done) return 0;
  job->outcome = outcome;
  STORE(job->stopped, 1);
  dequeue(job);
  finish_if_idle(job);
  return 1;
}

/* What kernels call. */

static int claim(Worker *worker) {
  Task *task = (Task *)worker;
  Job *job = task->job;
  if (task->deadline && (task->is_submitter || LOAD(pool.contended)) && now() > task->deadline) return -1;
  for (; task->victim < job->width && !LOAD(job->stopped); task->victim++) {
    Partition *partition = &job->partitions[(task->partition + task->victim) % job->width];
    if (LOAD(partition->next) >= partition->end) continue;
    int chunk = __atomic_fetch_add(&partition->next, 1, __ATOMIC_RELAXED);
    if (chunk < partition->end) return chunk;
  }
  task->exhausted = 1;
  return -1;
}

static void fault(Worker *worker, unsigned site, unsigned low, unsigned high) {
  Job *job = ((Task *)worker)->job;
  lock();
  if (stop(job, FAULTED)) memcpy(job->fault, (unsigned[]){site, low, high}, sizeof job->fault);
  unlock();
}

static void log_line(Worker *worker, unsigned site, unsigned count, const unsigned *words) {
  Job *job = ((Task *)worker)->job;
  lock();
  if (job->log_words + 2 + count > LOG_WORDS) {
    if (job->dropped_lines < -1u) job->dropped_lines++;
  } else {
    if (!job->log_words && job->notify) job->notify(job->context);
    job->log[job->log_words++] = site;
    job->log[job->log_words++] = count;
    memcpy(job->log + job->log_words, words, count * sizeof *words);
    job->log_words += count;
  }
  unlock();
}

/* Tasks. `join` and `leave` need the lock. */

static Task join(Job *job, int preferred) {
  int partition = preferred % job->width;
  while (job->partitions[partition].owned) partition = (partition + 1) % job->width;
  job->partitions[partition].owned = 1;
  job->threads++;
  Worker worker = {job->slots, job->addresses, 0, &job->stopped, claim, fault, log_line};
  return (Task){.worker = worker, .job = job, .partition = partition};
}

static void run(Task *task) {
  Job *job = task->job;
  void *scratch = 0;
  if (job->scratch_bytes && posix_memalign(&scratch, 64, job->scratch_bytes)) {
    lock();
    stop(job, OUT_OF_MEMORY);
    unlock();
    return;
  }
  /* A team's arrays may be read before they are written, and must not show what the memory held before. */
  if (scratch && job->clears_scratch) memset(scratch, 0, job->scratch_bytes);
  task->worker.scratch = scratch;
  job->entry(&task->worker);
#ifdef __x86_64__
  /* The lock does not order streaming stores. */
  __asm__ volatile("sfence" ::: "memory");
#endif
  free(scratch);
}

static void leave(Task *task) {
  Job *job = task->job;
  int goes_on = job->queued && !task->exhausted;
  job->partitions[task->partition].owned = 0;
  job->threads--;
  dequeue(job);
  if (goes_on) enqueue(job);
  finish_if_idle(job);
}

/* Scheduling. These need the lock. */

static void *worker_main(void *unused);

/* Wakes or starts the workers that the run queue needs, and unlocks. */
static void dispatch_and_unlock(void) {
  int vacancies = 0, waiting = 0;
  for (Job *job = pool.run_queue; job; job = job->next) {
    vacancies += job->width - job->threads;
    waiting += !job->threads;
  }
  int wanted = min(vacancies, max(pool.limit - pool.busy, 0));
  int contended = waiting > wanted || pool.busy > pool.limit;
  if (contended != pool.contended) STORE(pool.contended, contended);
  if (waiting > wanted && !pool.standby) wanted++;
  if (wanted && pool.spinning) {
    pool.spinning = 0;
    STORE(pool.epoch, pool.epoch + 1);
  }

  int looking = pool.workers - pool.busy - pool.parked - pool.standby;
  int missing = max(wanted - looking, 0);
  int woken = min(missing, pool.parked);
  pool.parked -= woken;
  int all = !pool.parked;
  for (missing -= woken; missing && start_thread(worker_main, 0); missing--) pool.workers++;
  unlock();
  if (woken) semaphore_post(&parking, woken, all);
}

/* Of the jobs that have room, the first with the fewest threads. */
static Job *next_job(void) {
  Job *best = 0;
  for (Job *job = pool.run_queue; job; job = job->next)
    if (job->threads < job->width && (!best || job->threads < best->threads)) best = job;
  return best;
}

static int may_join(const Job *job) {
  if (pool.busy < pool.limit) return 1;
  int starved = !job->threads && now() > pool.last_deadline + STARVATION_NANOSECONDS;
  return starved && pool.busy < pool.limit + MAX_EXTRA_WORKERS;
}

/*
 * Runs a task without the lock, and updates the partition that this worker prefers. All of a launch's workers come here
 * at once, so the critical sections touch no other thread's memory.
 */
static void work_on(Job *job, int *preferred) {
  Task task = join(job, *preferred);
  Nanoseconds earlier = pool.last_deadline;
  pool.last_deadline = task.deadline = now() + TIME_SLICE_NANOSECONDS;
  pool.busy++;
  if (job->width > 1) *preferred = task.partition;
  dispatch_and_unlock();
  run(&task);
  lock();
  pool.busy--;
  if (pool.last_deadline == task.deadline) pool.last_deadline = earlier;
  leave(&task);
}

static void *worker_main(void *unused) {
  /* The submitter takes partition 0. */
  int preferred = 1;
  Nanoseconds park_at = 0;
  lock();
  for (;;) {
    Job *job = next_job();
    if (job && may_join(job)) {
      work_on(job, &preferred);
      park_at = now() + SPIN_NANOSECONDS;
    } else if (job && !job->threads && !pool.standby) {
      pool.standby = 1;
      unlock();
      sleep_for(STARVATION_NANOSECONDS / 4);
      lock();
      pool.standby = 0;
    } else if (pool.busy + pool.spinning < pool.limit - 1 && now() < park_at) {
      unsigned epoch = pool.epoch;
      pool.spinning++;
      unlock();
      spin_while_equal(&pool.epoch, epoch, park_at);
      lock();
      if (pool.epoch == epoch) pool.spinning--;
    } else if (pool.parked <= pool.limit) {
      pool.parked++;
      unlock();
      semaphore_wait(&parking);
      park_at = now() + SPIN_NANOSECONDS;
      lock();
    } else {
      pool.workers--;
      unlock();
      return unused;
    }
  }
}

/* The interface. */

static Job *new_job(const Request *request) {
  int width = request->width, chunks = request->chunks, slots = request->slot_count, addresses = request->address_count;
  size_t bytes = sizeof(Job) + width * sizeof(Partition) + slots * sizeof(double) + addresses * sizeof(void *);
  /* Aligned by hand: posix_memalign bypasses the allocator's thread cache, and would take longer than a tiny kernel. */
  char *allocation = malloc(bytes + _Alignof(Job));
  if (!allocation) return 0;
  Job *job = (Job *)(allocation + -(size_t)allocation % _Alignof(Job));
  *job = (Job){.width = width, .outcome = COMPLETE, .allocation = allocation};
  job->entry = (void (*)(Worker *))(size_t)request->entry;
  job->scratch_bytes = request->scratch_bytes;
  job->clears_scratch = request->clears_scratch;
  job->slots = (double *)(job->partitions + width);
  job->addresses = (void **)(job->slots + slots);
  memcpy(job->slots, request->values, slots * sizeof(double));
  for (int k = 0; k < addresses; k++) job->addresses[k] = (void *)(size_t)request->values[slots + k];
  for (int k = 0; k < width; k++) job->partitions[k] = (Partition){chunks * k / width, chunks * (k + 1) / width, 0};
  if (!request->logs || (job->log = malloc(LOG_WORDS * sizeof *job->log))) return job;
  free(allocation);
  return 0;
}

static void free_job(Job *job) {
  free(job->log);
  free(job->allocation);
}

void pool_set_limit(int workers) {
  lock();
  pool.limit = workers;
  dispatch_and_unlock();
}

Outcome pool_submit(const Request *request, Job **submitted) {
  Job *job = new_job(request);
  if (!job) return OUT_OF_MEMORY;
  lock();
  enqueue(job);
  if (request->help_nanoseconds) {
    Task task = join(job, 0);
    task.is_submitter = 1;
    if (job->width > 1) dispatch_and_unlock();
    else unlock();
    if (request->chunks > 1) task.deadline = now() + (Nanoseconds)request->help_nanoseconds;
    run(&task);
    lock();
    leave(&task);
  }
  if (!job->done) {
    dispatch_and_unlock();
    spin_while_equal(&job->done, 0, now() + (Nanoseconds)request->wait_nanoseconds);
    lock();
    if (!pool.workers) stop(job, OUT_OF_MEMORY);
  }
  int is_silent = job->done && job->outcome != FAULTED && !job->log_words && !job->dropped_lines;
  Outcome outcome = is_silent ? job->outcome : RUNNING;
  unlock();
  if (is_silent) free_job(job);
  else *submitted = job;
  return outcome;
}

Outcome pool_submit_chain(const double *chain, Cursor *cursor, Job **submitted) {
  Nanoseconds deadline = now() + (Nanoseconds)cursor->nanoseconds;
  Outcome outcome;
  do {
    const Request *request = (const Request *)(chain + (size_t)cursor->next);
    cursor->last = cursor->next;
    cursor->next += sizeof(Request) / sizeof(double) + request->slot_count + request->address_count;
    if (cursor->next == cursor->length) cursor->next = 0;
    cursor->left--;
    outcome = pool_submit(request, submitted);
  } while (outcome == COMPLETE && cursor->left > 0 && now() < deadline);
  return outcome;
}

void job_watch(Job *job, void (*notify)(void *), void *context) {
  lock();
  job->notify = notify;
  job->context = context;
  if (job->done || job->log_words) notify(context);
  unlock();
}

void job_cancel(Job *job) {
  lock();
  stop(job, CANCELLED);
  dispatch_and_unlock();
}

void job_collect(Job *job, Report *report) {
  lock();
  Outcome outcome = job->done ? job->outcome : RUNNING;
  *report = (Report){outcome, job->fault[0], job->fault[1], job->fault[2], job->dropped_lines, job->log_words};
  if (job->log_words) memcpy(report->log, job->log, job->log_words * sizeof *job->log);
  job->log_words = 0;
  unlock();
  if (outcome != RUNNING) free_job(job);
}

void job_abandon(Job *job) {
  job_cancel(job);
  while (!LOAD(job->done)) sleep_for(SPIN_NANOSECONDS);
  free_job(job);
}
