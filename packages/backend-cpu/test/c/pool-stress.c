/*
 * Drives the thread pool from several threads at once, for ThreadSanitizer: pool-stress SEED ROUNDS. Kernels and their
 * submitters use plain loads and stores, so an ordering that the pool fails to give is reported as a race.
 */
#include "../../c/pool.h"
#include "../../c/thread.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUBMITTERS = 4, LIMIT = 3, MAX_CHUNKS = 64, SCRATCH_BYTES = 256, FAULT_SITE = 7 };
typedef enum { PLAIN, LOGGING, FAULTING, ENDLESS, SLOW } Kind;

static int rounds, running, most_running;

/* Slot 0 is the kind. Address 0 counts how often each chunk ran. */
static void kernel(Worker *worker) {
  Kind kind = worker->slots[0];
  int *runs = worker->addresses[0];
  for (int at = 0; at < SCRATCH_BYTES; at++) assert(worker->scratch[at]++ == 0);
  for (int chunk; (chunk = worker->claim(worker)) >= 0;) {
    runs[chunk]++;
    if (kind == LOGGING) worker->log(worker, 1, 1, (unsigned[]){chunk});
    if (kind == FAULTING) return worker->fault(worker, FAULT_SITE, chunk, ~chunk);
    while (kind == ENDLESS && !__atomic_load_n(worker->stopped, __ATOMIC_RELAXED)) sched_yield();
    if (kind == SLOW) {
      int count = __atomic_add_fetch(&running, 1, __ATOMIC_RELAXED), most = LOAD(most_running);
      while (count > most && !__atomic_compare_exchange_n(&most_running, &most, count, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
      sleep_for(100000);
      __atomic_sub_fetch(&running, 1, __ATOMIC_RELAXED);
    }
  }
}

typedef struct {
  Kind kind;
  int chunks, runs[MAX_CHUNKS], lines;
  Job *job;
  Semaphore events;
  Outcome outcome;
} Launch;

static void notify(void *launch) { semaphore_post(&((Launch *)launch)->events, 1, 1); }

static Launch *submit(Kind kind, int chunks, int width, int help_nanoseconds, int wait_nanoseconds) {
  Launch *launch = malloc(sizeof *launch);
  *launch = (Launch){.kind = kind, .chunks = chunks, .events = SEMAPHORE_INITIALIZER};
  Request *request = malloc(sizeof *request + 2 * sizeof(double));
  *request = (Request){(size_t)kernel, chunks, SCRATCH_BYTES, 1, kind == LOGGING, width < chunks ? width : chunks,
                       help_nanoseconds, wait_nanoseconds, 1, 1};
  request->values[0] = kind;
  request->values[1] = (size_t)launch->runs;
  launch->outcome = pool_submit(request, &launch->job);
  free(request);
  if (launch->outcome == RUNNING) job_watch(launch->job, notify, launch);
  return launch;
}

static void check_and_free(Launch *launch, int was_cancelled) {
  Report *report = malloc(sizeof *report + LOG_WORDS * sizeof(unsigned));
  while (launch->outcome == RUNNING) {
    semaphore_wait(&launch->events);
    job_collect(launch->job, report);
    launch->lines += report->log_words / 3;
    launch->outcome = report->outcome;
  }
  Outcome usual = launch->kind == FAULTING ? FAULTED : launch->kind == ENDLESS ? CANCELLED : COMPLETE;
  assert(launch->outcome == usual || (was_cancelled && launch->outcome == CANCELLED));
  if (launch->outcome == FAULTED) assert(report->fault_site == FAULT_SITE && report->fault_low == ~report->fault_high);
  int runs = 0;
  for (int chunk = 0; chunk < launch->chunks; chunk++) {
    assert(launch->runs[chunk] <= 1);
    runs += launch->runs[chunk];
  }
  if (launch->outcome == COMPLETE) assert(runs == launch->chunks);
  assert(launch->lines == (launch->kind == LOGGING ? runs : 0));
  free(report);
  free(launch);
}

static void *submit_at_random(void *seed) {
  unsigned state = (size_t)seed;
#define BELOW(limit) (rand_r(&state) % (limit))
  for (int round = 0; round < rounds; round++) {
    Launch *launches[3];
    int count = 1 + BELOW(3);
    for (int k = 0; k < count; k++) {
      Kind kind = BELOW(ENDLESS + 1);
      int help = kind == ENDLESS ? 0 : (int[]){0, 1000, 2000000}[BELOW(3)];
      launches[k] = submit(kind, 1 + BELOW(MAX_CHUNKS), 1 + BELOW(LIMIT), help, BELOW(2) * 50000);
    }
    for (int k = 0; k < count; k++) {
      Launch *launch = launches[k];
      int stops = launch->outcome == RUNNING && (launch->kind == ENDLESS || BELOW(4) == 0);
      if (stops && BELOW(2)) {
        job_abandon(launch->job);
        free(launch);
        continue;
      }
      if (stops) job_cancel(launch->job);
      check_and_free(launch, stops);
    }
  }
  return 0;
}

/* Many jobs of short chunks share the workers that the limit allows, but for the odd one that a slow machine adds. */
static void test_limit(void) {
  Launch *launches[32];
  for (int k = 0; k < 32; k++) launches[k] = submit(SLOW, MAX_CHUNKS, LIMIT, 0, 0);
  for (int k = 0; k < 32; k++) check_and_free(launches[k], 0);
  assert(most_running >= 2 && most_running <= 2 * LIMIT);
}

/* Jobs that never end take every worker, and another still runs. */
static void test_starvation(void) {
  Launch *endless[LIMIT + 2];
  for (int k = 0; k < LIMIT + 2; k++) endless[k] = submit(ENDLESS, MAX_CHUNKS, LIMIT, 0, 0);
  check_and_free(submit(PLAIN, MAX_CHUNKS, LIMIT, 0, 0), 0);
  for (int k = 0; k < LIMIT + 2; k++) job_cancel(endless[k]->job);
  for (int k = 0; k < LIMIT + 2; k++) check_and_free(endless[k], 1);
}

int main(int count, char **args) {
  assert(count == 3);
  size_t seed = atoi(args[1]);
  rounds = atoi(args[2]);
  pool_set_limit(LIMIT);
  test_limit();
  test_starvation();
  pthread_t threads[SUBMITTERS];
  for (int k = 0; k < SUBMITTERS; k++) pthread_create(&threads[k], 0, submit_at_random, (void *)(seed * SUBMITTERS + k));
  for (int k = 0; k < SUBMITTERS; k++) pthread_join(threads[k], 0);
  puts("passed");
}
