/**
 * The C of the thread pool: one for the whole process, with a client for each JavaScript thread.
 *
 * A job has seats, each with an equal run of its chunks. A thread takes a seat, the one it had last if it can, so that
 * repeated launches find their data in its cache. When its own run is empty it steals from the others.
 */
import { WORKER } from "@offload-ts/codegen/c";

/** The words of `console.log` that a launch can hold until JavaScript collects them. */
export const LOG_WORDS = 2 ** 16;

export const SCHEDULER = `
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

${WORKER}

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define OWN_LINE __attribute__((aligned(128)))

enum { LOG_WORDS = ${LOG_WORDS}, SPIN_NANOSECONDS = 200000, SPARE_THREADS = 64, STACK_BYTES = 8 << 20 };
enum { RUNNING, COMPLETE, FAULTED, OUT_OF_MEMORY };

typedef struct { char *bytes; size_t size; } Scratch;
typedef struct { void *wake; Scratch scratch; } Client;
typedef struct { int next, end, taken; } OWN_LINE Seat;

typedef struct Job Job;
struct Job {
  int stopped, seats;
  void (*entry)(Worker *);
  size_t scratch_bytes;
  double *slots;
  void **addresses;
  Client *client;
  /* The rest is guarded by the pool's lock. */
  OWN_LINE Job *next;
  int open, running, done, watched, outcome;
  unsigned fault[3], *log, logged, dropped;
  Seat seat[];
};

/* A thread at work on a job. */
typedef struct { Worker worker; Job *job; int seat, victim, exhausted; long long deadline; } Shift;

static struct {
  OWN_LINE int locked;
  Job *jobs;
  int cores, clients, threads, spinning, sleeping;
  OWN_LINE unsigned postings;
} pool;
static pthread_mutex_t bedroom = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t alarm_clock = PTHREAD_COND_INITIALIZER;
static int alarms;

static void notify(Client *client);

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ll + time.tv_nsec;
}

/* One turn of a busy wait. It yields now and then, since what it waits for may need this core. */
static void relax(unsigned turn) {
  if (turn % 64 == 63) sched_yield();
#ifdef __x86_64__
  __asm__ volatile("pause");
#else
  __asm__ volatile("yield");
#endif
}

/* Held for a few instructions at a time, by every thread at once: a mutex would put most of them to sleep. */
static void lock(void) {
  for (unsigned turn = 0; LOAD(pool.locked) || __atomic_exchange_n(&pool.locked, 1, __ATOMIC_ACQUIRE); turn++) relax(turn);
}

static void unlock(void) { STORE(pool.locked, 0); }

static int claim(Worker *worker) {
  Shift *shift = (Shift *)worker;
  Job *job = shift->job;
  if (shift->deadline && now() > shift->deadline) return -1;
  for (; shift->victim < job->seats && !LOAD(job->stopped); shift->victim++) {
    Seat *seat = &job->seat[(shift->seat + shift->victim) % job->seats];
    if (LOAD(seat->next) >= seat->end) continue;
    int chunk = __atomic_fetch_add(&seat->next, 1, __ATOMIC_RELAXED);
    if (chunk < seat->end) return chunk;
  }
  shift->exhausted = 1;
  return -1;
}

static void stop(Job *job, int outcome, unsigned site, unsigned low, unsigned high) {
  lock();
  if (!job->stopped) {
    job->outcome = outcome;
    memcpy(job->fault, (unsigned[]){site, low, high}, sizeof job->fault);
    STORE(job->stopped, 1);
  }
  unlock();
}

static void fault(Worker *worker, unsigned site, unsigned low, unsigned high) {
  stop(((Shift *)worker)->job, FAULTED, site, low, high);
}

static void log_line(Worker *worker, unsigned site, unsigned count, const unsigned *words) {
  Job *job = ((Shift *)worker)->job;
  lock();
  if (job->logged + 2 + count > LOG_WORDS) {
    if (job->dropped < -1u) job->dropped++;
  } else {
    if (!job->logged && job->watched) notify(job->client);
    job->log[job->logged++] = site;
    job->log[job->logged++] = count;
    memcpy(job->log + job->logged, words, count * sizeof *words);
    job->logged += count;
  }
  unlock();
}

/* With the lock. */
static Shift sit(Job *job, int wanted) {
  int seat = wanted % job->seats;
  while (job->seat[seat].taken) seat = (seat + 1) % job->seats;
  job->seat[seat].taken = 1;
  job->running++;
  return (Shift){{job->slots, job->addresses, 0, &job->stopped, claim, fault, log_line}, job, seat};
}

static void work(Shift *shift, Scratch *scratch) {
  Job *job = shift->job;
  if (scratch->size < job->scratch_bytes) {
    free(scratch->bytes);
    *scratch = (Scratch){0};
    if (posix_memalign((void **)&scratch->bytes, 64, job->scratch_bytes)) return stop(job, OUT_OF_MEMORY, 0, 0, 0);
    scratch->size = job->scratch_bytes;
  }
  shift->worker.scratch = scratch->bytes;
  job->entry(&shift->worker);
#ifdef __x86_64__
  /* Streaming stores are not ordered by the lock. */
  __asm__ volatile("sfence" ::: "memory");
#endif
}

/* With the lock. */
static void leave(Shift *shift) {
  Job *job = shift->job;
  job->seat[shift->seat].taken = 0;
  if (shift->exhausted || job->stopped) job->open = 0;
  if (--job->running || job->open) return;
  if (job->watched) notify(job->client);
  STORE(job->done, 1);
}

/* With the lock: of the jobs that have room, the one with the fewest threads. */
static Job *neediest(void) {
  Job *best = 0;
  for (Job *job = pool.jobs; job; job = job->next)
    if (job->open && job->running < job->seats && (!best || job->running <= best->running)) best = job;
  return best;
}

static void *serve(void *unused);

static int spawn(void) {
  pthread_t thread;
  pthread_attr_t attributes;
  sigset_t all, before;
  sigfillset(&all);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int failed = pthread_create(&thread, &attributes, serve, 0);
  pthread_sigmask(SIG_SETMASK, &before, 0);
  pthread_attr_destroy(&attributes);
  return !failed;
}

static void wake(int sleepers, int everyone) {
  if (!sleepers) return;
  pthread_mutex_lock(&bedroom);
  alarms += sleepers;
  pthread_mutex_unlock(&bedroom);
  if (everyone) pthread_cond_broadcast(&alarm_clock);
  else while (sleepers--) pthread_cond_signal(&alarm_clock);
}

static int least(int a, int b) { return a < b ? a : b; }

/* Gives up the lock, and finds that many threads. Each job past the first may add one, so that none waits for another. */
static void recruit_and_unlock(int wanted) {
  int jobs = 0;
  for (Job *job = pool.jobs; job; job = job->next) jobs += !job->done;
  wanted -= least(wanted, pool.spinning);
  int woken = least(wanted, pool.sleeping);
  int everyone = (pool.sleeping -= woken) == 0;
  int added = least(wanted - woken, pool.cores + least(jobs - 1, SPARE_THREADS) - pool.threads);
  for (; added > 0 && spawn(); added--) pool.threads++;
  STORE(pool.postings, pool.postings + 1);
  unlock();
  wake(woken, everyone);
}

static void *serve(void *unused) {
  Scratch scratch = {0};
  int seat = 1;
  long long bedtime = 0;
  lock();
  while (pool.clients) {
    Job *job = neediest();
    if (job) {
      Shift shift = sit(job, seat);
      Job *other = neediest();
      /* Two postings may have counted on this one thread. */
      if (other && !other->running) recruit_and_unlock(1);
      else unlock();
      work(&shift, &scratch);
      if (job->seats > 1) seat = shift.seat;
      bedtime = now() + SPIN_NANOSECONDS;
      lock();
      leave(&shift);
    } else if (pool.spinning < pool.cores - 1 && now() < bedtime) {
      unsigned seen = pool.postings;
      pool.spinning++;
      unlock();
      for (unsigned turn = 0; LOAD(pool.postings) == seen && (turn % 16 || now() < bedtime); turn++) relax(turn);
      lock();
      pool.spinning--;
    } else {
      pool.sleeping++;
      unlock();
      pthread_mutex_lock(&bedroom);
      while (!alarms) pthread_cond_wait(&alarm_clock, &bedroom);
      alarms--;
      pthread_mutex_unlock(&bedroom);
      bedtime = now() + SPIN_NANOSECONDS;
      lock();
    }
  }
  pool.threads--;
  unlock();
  free(scratch.bytes);
  return 0;
}
`;
