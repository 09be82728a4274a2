/* Makes a seeded sequence of calls from three threads, one at a time, and prints each result.
 * Only calls that cannot block for ever, and whose result POSIX or glibc defines, are made.
 *
 * usage: call_sequences FIRST_SEED COUNT FILE */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "c_cases.h"

enum { THREADS = 3, MUTEXES = 3, CALLS = 120 };

struct Mutex {
  pthread_mutex_t real;
  int type, robust, checks_owner;
  int owner, depth; /* The owner is -1 while it is free. */
};

static FILE* output;
static unsigned short state[3];
static struct Mutex mutexes[MUTEXES];
static pthread_rwlock_t rwlock;
static int shares[THREADS], writer;
static pthread_spinlock_t spinlock;
static int spinlock_owner;
static pthread_cond_t condition;
static sem_t semaphore;
static pthread_key_t key;
static pthread_t threads[THREADS];
static sem_t turn[THREADS], turn_over;
static int is_to_end;

static int below(int bound) { return (int)(nrand48(state) % bound); }
static int error_of(int result) { return result == 0 ? 0 : errno; }
static int report(const char* call, int result) {
  fprintf(output, "%s %d\n", call, result);
  return result;
}

static clockid_t some_clock(void) {
  const clockid_t clocks[] = {CLOCK_REALTIME,
                              CLOCK_MONOTONIC,
                              CLOCK_REALTIME,
                              CLOCK_MONOTONIC,
                              CLOCK_BOOTTIME,
                              CLOCK_MONOTONIC_RAW,
                              CLOCK_REALTIME_COARSE,
                              CLOCK_TAI,
                              CLOCK_THREAD_CPUTIME_ID,
                              10,
                              12345,
                              -1};
  return clocks[below(sizeof clocks / sizeof *clocks)];
}

/* Long past, or out of range. */
static struct timespec some_time(void) {
  const struct timespec times[] = {{0, 0}, {0, 999}, {0, 1}, {-1, 0}, {0, -1}, {0, 1000000000}};
  return times[below(sizeof times / sizeof *times)];
}

static void note_locking(struct Mutex* mutex, int self, int result) {
  if (result != 0 && result != EOWNERDEAD) return;
  mutex->depth = mutex->owner == self ? mutex->depth + 1 : 1;
  mutex->owner = self;
  /* An unrecoverable mutex stays locked after glibc's trylock, which POSIX does not say. */
  if (result == EOWNERDEAD) report("consistent", pthread_mutex_consistent(&mutex->real));
}

static void use_mutex(int self) {
  struct Mutex* mutex = &mutexes[below(MUTEXES)];
  const struct timespec time = some_time();
  const int may_unlock = mutex->owner == self || mutex->checks_owner;
  switch (below(8)) {
    case 0:
      if (mutex->owner < 0 || (mutex->owner == self && mutex->type != PTHREAD_MUTEX_NORMAL))
        note_locking(mutex, self, report("lock", pthread_mutex_lock(&mutex->real)));
      break;
    case 1:
      note_locking(mutex, self, report("trylock", pthread_mutex_trylock(&mutex->real)));
      break;
    case 2:
      note_locking(mutex, self,
                   report("clocklock", pthread_mutex_clocklock(&mutex->real, some_clock(), &time)));
      break;
    case 3:
      if (may_unlock) {
        /* A wake-up for no reason is tried again. */
        const clockid_t clock = some_clock();
        int result = 0;
        while (result == 0) result = pthread_cond_clockwait(&condition, &mutex->real, clock, &time);
        report("clockwait", result);
      }
      break;
    case 4:
      report("consistent", pthread_mutex_consistent(&mutex->real));
      break;
    default:
      if (may_unlock && report("unlock", pthread_mutex_unlock(&mutex->real)) == 0 &&
          --mutex->depth == 0)
        mutex->owner = -1;
  }
}

static void use_rwlock(int self) {
  const struct timespec time = some_time();
  switch (below(8)) {
    case 0:
      shares[self] += report("tryrdlock", pthread_rwlock_tryrdlock(&rwlock)) == 0;
      break;
    case 1:
      shares[self] +=
          report("clockrdlock", pthread_rwlock_clockrdlock(&rwlock, some_clock(), &time)) == 0;
      break;
    case 2:
      if (report("trywrlock", pthread_rwlock_trywrlock(&rwlock)) == 0) writer = self;
      break;
    case 3:
      if (report("timedwrlock", pthread_rwlock_timedwrlock(&rwlock, &time)) == 0) writer = self;
      break;
    case 4:
      if (writer < 0 || writer == self)
        shares[self] += report("rdlock", pthread_rwlock_rdlock(&rwlock)) == 0;
      break;
    default:
      if (writer != self && shares[self] == 0) break;
      report("rwunlock", pthread_rwlock_unlock(&rwlock));
      shares[self] -= writer != self;
      writer = -1;
  }
}

static void use_semaphore(void) {
  const struct timespec time = some_time();
  int value = 0;
  switch (below(4)) {
    case 0:
      report("post", error_of(sem_post(&semaphore)));
      break;
    case 1:
      report("trywait", error_of(sem_trywait(&semaphore)));
      break;
    case 2:
      report("sem_clockwait", error_of(sem_clockwait(&semaphore, some_clock(), &time)));
      break;
    default:
      sem_getvalue(&semaphore, &value);
      report("value", value);
  }
}

static void use_clock(void) {
  const clockid_t clock = some_clock();
  struct timespec time = some_time();
  switch (below(3)) {
    case 0:
      if (report("gettime", error_of(clock_gettime(clock, &time))) == 0)
        report("goes on", nanoseconds_on(clock) >= time.tv_sec * 1000000000LL + time.tv_nsec);
      break;
    case 1:
      report("getres", error_of(clock_getres(clock, &time)));
      break;
    default:
      report("nanosleep", clock_nanosleep(clock, below(2) != 0 ? TIMER_ABSTIME : 0, &time, NULL));
  }
}

static void use_own_state(int self) {
  const pthread_t other = threads[below(THREADS)];
  const struct timespec past = {0, 0};
  char name[20] = "";
  sigset_t set;
  sigset_t old_set;
  int old = -1;
  switch (below(8)) {
    case 0:
      memset(name, 'a' + self, below(sizeof name));
      report("setname", pthread_setname_np(other, name));
      break;
    case 1:
      report("getname", pthread_getname_np(other, name, 14 + below(6)));
      fprintf(output, "%s\n", name);
      break;
    case 2:
      sigemptyset(&set);
      sigaddset(&set, SIGUSR1 - 1 + below(4));
      if (report("sigmask", pthread_sigmask(below(4), &set, &old_set)) != 0) break;
      for (int number = SIGKILL; number <= SIGUSR2; ++number)
        report("was blocked", sigismember(&old_set, number));
      break;
    case 3:
      report("setcancelstate", pthread_setcancelstate(below(3), &old));
      report("was", old);
      break;
    case 4:
      report("getspecific", (int)(long)pthread_getspecific(key));
      pthread_setspecific(key, (void*)(long)below(100));
      break;
    case 5:
      report("tryjoin", pthread_tryjoin_np(other, NULL));
      break;
    case 6:
      report("clockjoin", pthread_clockjoin_np(other, NULL, some_clock(), &past));
      break;
    default:
      if (spinlock_owner == self) {
        spinlock_owner = report("spin_unlock", pthread_spin_unlock(&spinlock)) - 1;
      } else if (report("spin_trylock", pthread_spin_trylock(&spinlock)) == 0) {
        spinlock_owner = self;
      }
  }
}

/* Gives up all but the robust mutexes. */
static void let_go(int self) {
  for (struct Mutex* mutex = mutexes; mutex != mutexes + MUTEXES; ++mutex) {
    if (mutex->owner != self) continue;
    while (!mutex->robust && mutex->depth-- > 0) pthread_mutex_unlock(&mutex->real);
    mutex->owner = -1;
  }
  for (shares[self] += writer == self; shares[self] > 0; --shares[self])
    pthread_rwlock_unlock(&rwlock);
  if (writer == self) writer = -1;
  if (spinlock_owner == self) spinlock_owner = pthread_spin_unlock(&spinlock) - 1;
}

static void* take_turns(void* number) {
  const int self = (int)(long)number;
  for (sem_wait(&turn[self]); !is_to_end; sem_wait(&turn[self])) {
    fprintf(output, "thread %d\n", self);
    const int kind = below(8);
    if (kind < 3) use_mutex(self);
    if (kind == 3 || kind == 4) use_rwlock(self);
    if (kind == 5) use_semaphore();
    if (kind == 6) use_clock();
    if (kind == 7) use_own_state(self);
    sem_post(&turn_over);
  }
  let_go(self);
  if (below(2) != 0) pthread_exit(number);
  return number;
}

static void end_thread(int number) {
  is_to_end = 1;
  sem_post(&turn[number]);
  report("join", (int)(long)join(threads[number]));
  is_to_end = 0;
}

static void make_objects(void) {
  for (struct Mutex* mutex = mutexes; mutex != mutexes + MUTEXES; ++mutex) {
    mutex->type = below(3);
    mutex->robust = below(3) == 0;
    mutex->checks_owner = mutex->robust || mutex->type != PTHREAD_MUTEX_NORMAL;
    mutex->owner = -1;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, mutex->type);
    pthread_mutexattr_setrobust(&attributes, mutex->robust);
    pthread_mutex_init(&mutex->real, &attributes);
  }
  pthread_rwlockattr_t attributes;
  pthread_rwlockattr_init(&attributes);
  pthread_rwlockattr_setkind_np(&attributes, below(3));
  pthread_rwlock_init(&rwlock, &attributes);
  pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE);
  writer = spinlock_owner = -1;
  sem_init(&semaphore, 0, below(3) == 0 ? SEM_VALUE_MAX - 1 : below(2));
}

static void play(int seed) {
  state[0] = 0x330e;
  state[1] = (unsigned short)seed;
  state[2] = (unsigned short)(seed >> 16);
  report("seed", seed);
  make_objects();
  for (long number = 0; number < THREADS; ++number)
    threads[number] = start(take_turns, (void*)number);
  for (int call = 0; call < CALLS; ++call) {
    const long number = below(THREADS);
    if (below(20) == 0) {
      end_thread((int)number);
      threads[number] = start(take_turns, (void*)number);
    }
    sem_post(&turn[number]);
    sem_wait(&turn_over);
  }
  for (int number = 0; number < THREADS; ++number) end_thread(number);
}

int main(int count, char** words) {
  assert(count == 4);
  output = fopen(words[3], "w");
  pthread_setname_np(pthread_self(), "player");
  pthread_key_create(&key, NULL);
  sem_init(&turn_over, 0, 0);
  for (int number = 0; number < THREADS; ++number) sem_init(&turn[number], 0, 0);
  for (int seed = atoi(words[1]); seed < atoi(words[1]) + atoi(words[2]); ++seed) play(seed);
  return fclose(output);
}
