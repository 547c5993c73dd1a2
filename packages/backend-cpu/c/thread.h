/* Threads, a clock, a spin lock and a semaphore, over POSIX. */
#ifndef OFFLOAD_THREAD_H
#define OFFLOAD_THREAD_H

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

/* Against false sharing. Some processors fetch cache lines in pairs. */
#define CACHE_ALIGNED __attribute__((aligned(128)))

typedef long long Nanoseconds;

static inline Nanoseconds now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ll + time.tv_nsec;
}

/* For less than a second. */
static inline void sleep_for(Nanoseconds time) { nanosleep(&(struct timespec){0, time}, 0); }

/* Starts a detached thread, and says whether that worked. It blocks all signals, which are for Node's own threads. */
static inline int start_thread(void *(*run)(void *), void *argument) {
  pthread_t thread;
  pthread_attr_t attributes;
  sigset_t all, before;
  sigfillset(&all);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 8 << 20);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int failed = pthread_create(&thread, &attributes, run, argument);
  pthread_sigmask(SIG_SETMASK, &before, 0);
  pthread_attr_destroy(&attributes);
  return !failed;
}

/* One iteration of a busy wait. It yields now and then, since what it waits for may need this core. */
static inline void spin(unsigned iteration) {
  if (iteration % 64 == 63) sched_yield();
#ifdef __x86_64__
  __asm__ volatile("pause");
#else
  __asm__ volatile("yield");
#endif
}

/* Busy-waits until a word differs from `seen`, or until the deadline. */
static inline void spin_while_equal(const unsigned *word, unsigned seen, Nanoseconds deadline) {
  for (unsigned k = 0; LOAD(*word) == seen && (k % 16 || now() < deadline); k++) spin(k);
}

/* Test and test-and-set. */
static inline void spin_lock(int *locked) {
  for (unsigned k = 0; LOAD(*locked) || __atomic_exchange_n(locked, 1, __ATOMIC_ACQUIRE); k++) spin(k);
}

static inline void spin_unlock(int *locked) { STORE(*locked, 0); }

/* macOS has no unnamed sem_t. */
typedef struct {
  pthread_mutex_t mutex;
  pthread_cond_t posted;
  int permits;
} Semaphore;

#define SEMAPHORE_INITIALIZER {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0}

static inline void semaphore_wait(Semaphore *semaphore) {
  pthread_mutex_lock(&semaphore->mutex);
  while (!semaphore->permits) pthread_cond_wait(&semaphore->posted, &semaphore->mutex);
  semaphore->permits--;
  pthread_mutex_unlock(&semaphore->mutex);
}

/* `to_all` says that there is a permit for every waiter, so that one system call can wake them. */
static inline void semaphore_post(Semaphore *semaphore, int permits, int to_all) {
  pthread_mutex_lock(&semaphore->mutex);
  semaphore->permits += permits;
  pthread_mutex_unlock(&semaphore->mutex);
  if (to_all) pthread_cond_broadcast(&semaphore->posted);
  else while (permits--) pthread_cond_signal(&semaphore->posted);
}

#endif
