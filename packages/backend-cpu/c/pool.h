/* The thread pool: one for the whole process. Any thread may submit jobs; a job's calls come from its submitter. */
#ifndef OFFLOAD_POOL_H
#define OFFLOAD_POOL_H

#include "kernel.h"

/* A launch. It is all doubles, so that JavaScript fills it in as one typed array. */
typedef struct {
  double entry, chunks, scratch_bytes, clears_scratch, logs;
  /* The most threads that work on it at once, its submitter included. */
  double width;
  /* How long its submitter works on it, and then how long it waits for the workers. */
  double help_nanoseconds, wait_nanoseconds;
  double slot_count, address_count;
  /* The slots, and then the addresses. */
  double values[];
} Request;

typedef enum { RUNNING, COMPLETE, FAULTED, CANCELLED, OUT_OF_MEMORY } Outcome;

/* The words of log that a job holds until they are collected. */
enum { LOG_WORDS = 1 << 16 };

/* A job's outcome and log. It is all 32-bit words, so that JavaScript reads it as one typed array. */
typedef struct {
  unsigned outcome, fault_site, fault_low, fault_high, dropped_lines, log_words;
  /* For each line its site, its number of words, and those words. */
  unsigned log[];
} Report;

typedef struct Job Job;

/* Sets how many workers run at once. */
void pool_set_limit(int workers);

/*
 * Gives COMPLETE for a job that ended during the call with nothing to report, and OUT_OF_MEMORY for one that could not
 * start. Otherwise it gives RUNNING and sets `job`, which is then to be collected or abandoned.
 */
Outcome pool_submit(const Request *request, Job **job);

/* A place in a chain of requests that lie one after another. Lengths and places count doubles. */
typedef struct {
  /* The chain's length, and how long a call may go on starting requests. */
  double length, nanoseconds;
  /* How many requests are left to start, going round the chain; the place of the next, and that of the last. */
  double left, next, last;
} Cursor;

/* Submits one request or more in turn, each once the last is COMPLETE, and gives the outcome of the last. */
Outcome pool_submit_chain(const double *chain, Cursor *cursor, Job **job);

/* From now on, `notify` is called when there is something new to collect: on any thread, with the pool locked. */
void job_watch(Job *job, void (*notify)(void *), void *context);

/* Tells the job's threads to stop. It ends as CANCELLED, unless it has stopped already. */
void job_cancel(Job *job);

/* Moves the job's log to `report`, which has room for LOG_WORDS. Unless the outcome is RUNNING, the job is freed. */
void job_collect(Job *job, Report *report);

/* Cancels the job, waits for its threads to leave, and frees it. */
void job_abandon(Job *job);

#endif
