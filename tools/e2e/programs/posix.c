/* POSIX threads as glibc has them. Each case passes on real threads too, unless its name says how
 * it fails. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <linux/futex.h>
#include <locale.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "c_cases.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;
static int total;

static void unlock(void* lock) { assert(pthread_mutex_unlock(lock) == 0); }
static void count(void* unused) { ++total; }
static void* nothing(void* argument) { return argument; }

/* Exits and cancellation. */

static void* exit_while_locked(void* result) {
  pthread_mutex_lock(&mutex);
  pthread_cleanup_push(unlock, &mutex);
  pthread_cleanup_push(count, NULL);
  pthread_exit(result);
  pthread_cleanup_pop(0);
  pthread_cleanup_pop(0);
  return NULL;
}

static void exit_runs_cleanup(void) {
  for (int round = 1; round <= 2; ++round) {
    assert(join(start(exit_while_locked, &total)) == &total);
    assert(total == round);
  }
}

static void* join_main(void* main_thread) {
  assert(join(*(pthread_t*)main_thread) == &total && total == 2);
  return NULL;
}

static void main_exits(void) {
  static pthread_t self;
  self = pthread_self();
  pthread_key_t key;
  pthread_key_create(&key, count);
  pthread_setspecific(key, &key);
  start(join_main, &self);
  exit_while_locked(&total);
}

static void* block_for_ever(void* way) {
  pthread_mutex_lock(&checked);
  pthread_cleanup_push(unlock, &checked);
  while (1) {
    if (strcmp(way, "a condition") == 0) pthread_cond_wait(&condition, &checked);
    if (strcmp(way, "semaphore") == 0) sem_wait(&semaphore);
    if (strcmp(way, "sleep") == 0) sleep(1000);
    if (strcmp(way, "poll") == 0) poll(NULL, 0, 1000000);
    if (strcmp(way, "test") == 0) pthread_testcancel();
  }
  pthread_cleanup_pop(0);
  return NULL;
}

static void cancel_at_each_point(void) {
  char* ways[] = {"a condition", "semaphore", "sleep", "poll", "test"};
  const long long began = nanoseconds_on(CLOCK_MONOTONIC);
  sem_init(&semaphore, 0, 0);
  for (int way = 0; way < 5; ++way) {
    const pthread_t thread = start(block_for_ever, ways[way]);
    assert(pthread_cancel(thread) == 0 && join(thread) == PTHREAD_CANCELED);
    assert(pthread_mutex_trylock(&checked) == 0);
    unlock(&checked);
  }
  assert(nanoseconds_on(CLOCK_MONOTONIC) - began < 100000000000);
}

static void* join_other(void* other) { return join(*(pthread_t*)other); }

static void cancel_a_joiner(void) {
  pthread_t sleeper = start(block_for_ever, "sleep");
  const pthread_t joiner = start(join_other, &sleeper);
  pthread_cancel(joiner);
  assert(join(joiner) == PTHREAD_CANCELED);
  pthread_cancel(sleeper);
  assert(join(sleeper) == PTHREAD_CANCELED);
}

static void* await_total(void* unused) {
  pthread_mutex_lock(&mutex);
  pthread_cleanup_push(unlock, &mutex);
  while (total == 0) pthread_cond_wait(&condition, &mutex);
  pthread_cleanup_pop(1);
  return NULL;
}

static void cancelled_waiter_leaves_the_signal(void) {
  const pthread_t cancelled = start(await_total, NULL);
  const pthread_t other = start(await_total, NULL);
  pthread_cancel(cancelled);
  pthread_mutex_lock(&mutex);
  total = 1;
  pthread_cond_signal(&condition);
  unlock(&mutex);
  join(cancelled);
  join(other);
}

static void* finish_first(void* unused) {
  int old = -1;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old);
  assert(old == PTHREAD_CANCEL_ENABLE);
  sem_wait(&semaphore);
  total = 1;
  pthread_setcancelstate(old, NULL);
  total = 2;
  pthread_testcancel();
  total = 3;
  return NULL;
}

static void cancel_while_disabled(void) {
  sem_init(&semaphore, 0, 0);
  const pthread_t thread = start(finish_first, NULL);
  pthread_cancel(thread);
  sem_post(&semaphore);
  assert(join(thread) == PTHREAD_CANCELED && total == 2);
}

static void* lock_asynchronously(void* unused) {
  pthread_cleanup_push(count, NULL);
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  pthread_mutex_lock(&mutex);
  pthread_cleanup_pop(0);
  return NULL;
}

static void cancel_asynchronously(void) {
  pthread_mutex_lock(&mutex);
  const pthread_t thread = start(lock_asynchronously, NULL);
  pthread_cancel(thread);
  assert(join(thread) == PTHREAD_CANCELED && total == 1);
}

static void* read_asynchronously(void* lock) {
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  pthread_rwlock_rdlock(lock);
  abort();
}

static void uncontrolled_asynchronous_cancel(void) {
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  pthread_rwlock_wrlock(&lock);
  const pthread_t thread = start(read_asynchronously, &lock);
  usleep(500000);
  pthread_cancel(thread);
  assert(join(thread) == PTHREAD_CANCELED);
}

static void* sleep_while_locked(void* unused) {
  pthread_mutex_lock(&mutex);
  usleep(1);
  pthread_mutex_unlock(&mutex);
  return NULL;
}

static void deadlock_after_careless_cancel(void) {
  const pthread_t thread = start(sleep_while_locked, NULL);
  pthread_cancel(thread);
  join(thread);
  pthread_mutex_lock(&mutex);
}

/* Locks. */

static void* only_lock(void* lock) {
  pthread_mutex_lock(lock);
  total = 1;
  return NULL;
}

static void robust(void) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&mutex, &attributes);
  pthread_detach(start(only_lock, &mutex));
  while (pthread_mutex_lock(&mutex) != EOWNERDEAD) {
    unlock(&mutex);
    usleep(1000);
  }
  assert(total == 1 && pthread_mutex_consistent(&mutex) == 0);
  unlock(&mutex);
  join(start(only_lock, &mutex));
  assert(pthread_mutex_lock(&mutex) == EOWNERDEAD);
  unlock(&mutex);
  assert(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
}

static void* announce(void* lock) {
  pthread_mutex_lock(lock);
  total = 1;
  pthread_cond_signal(&condition);
  unlock(lock);
  return NULL;
}

static void wait_on_recursive_mutex(void) {
  pthread_mutex_lock(&recursive);
  const pthread_t thread = start(announce, &recursive);
  while (total == 0) pthread_cond_wait(&condition, &recursive);
  unlock(&recursive);
  join(thread);
}

static void deadlock_by_waiting_on_mutex_held_twice(void) {
  pthread_mutex_lock(&recursive);
  wait_on_recursive_mutex();
}

static void* write_once(void* lock) {
  pthread_rwlock_wrlock(lock);
  pthread_rwlock_unlock(lock);
  return NULL;
}

static void read_twice(pthread_rwlock_t* lock) {
  pthread_rwlock_rdlock(lock);
  const pthread_t writer = start(write_once, lock);
  usleep(200000);
  pthread_rwlock_rdlock(lock);
  pthread_rwlock_unlock(lock);
  pthread_rwlock_unlock(lock);
  join(writer);
}

static void reader_passes_waiting_writer(void) {
  read_twice(&(pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER);
}

static void deadlock_behind_preferred_writer(void) {
  read_twice(&(pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP);
}

static void* lock_once(void* lock) {
  pthread_mutex_lock(lock);
  unlock(lock);
  return NULL;
}

static void data_race_with_initialisation(void) {
  const pthread_t thread = start(lock_once, &mutex);
  pthread_mutex_init(&mutex, NULL);
  join(thread);
}

static void data_race_with_freeing(void) {
  pthread_mutex_t* lock = calloc(1, sizeof *lock);
  const pthread_t thread = start(lock_once, lock);
  sleep(1);
  free(lock);
  join(thread);
}

static void error_codes(void) {
  pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
  struct timespec bad = {time(NULL), 1500000000};
  assert(pthread_mutex_unlock(&recursive) == EPERM);
  assert(pthread_cond_wait(&condition, &checked) == EPERM);
  pthread_rwlock_wrlock(&rwlock);
  assert(pthread_rwlock_rdlock(&rwlock) == EDEADLK);
  pthread_mutex_lock(&checked);
  assert(pthread_cond_timedwait(&condition, &checked, &bad) == EINVAL);
  assert(pthread_mutex_destroy(&checked) == EBUSY);
  sem_init(&semaphore, 0, 0);
  assert(sem_timedwait(&semaphore, &bad) == -1 && errno == EINVAL);
  sem_init(&semaphore, 0, SEM_VALUE_MAX);
  assert(sem_post(&semaphore) == -1 && errno == EOVERFLOW);
  assert(clock_gettime(12345, &bad) == -1 && errno == EINVAL);
  assert(pthread_join(pthread_self(), NULL) == EDEADLK);
  assert(pthread_kill(pthread_self(), 0) == 0);
  assert(pthread_detach(pthread_self()) == 0);
}

static void* put_x(void* stream) {
  fprintf(stream, "%s%d", "x", 1);
  return NULL;
}

static void locked_stream(void) {
  char* text = NULL;
  size_t size = 0;
  FILE* stream = open_memstream(&text, &size);
  const pthread_t thread = start(put_x, stream);
  flockfile(stream);
  fputs("a", stream);
  usleep(1000);
  fputs("b", stream);
  funlockfile(stream);
  join(thread);
  fclose(stream);
  assert(strstr(text, "ab") != NULL);
}

/* Futexes. */

static atomic_uint word, other_word;

static void* await_bit(void* bit_as_pointer) {
  const unsigned bit = (unsigned long)bit_as_pointer;
  for (unsigned seen = word; (seen & bit) == 0; seen = word)
    syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, seen, NULL, NULL, bit);
  return NULL;
}

static void futex_bitsets(void) {
  const pthread_t threads[] = {start(await_bit, (void*)1), start(await_bit, (void*)2)};
  usleep(1000);
  for (unsigned bit = 2; bit != 0; --bit) {
    word |= bit;
    syscall(SYS_futex, &word, FUTEX_WAKE_BITSET_PRIVATE, 1, NULL, NULL, bit);
    join(threads[bit - 1]);
  }
}

static void futex_requeue(void) {
  const pthread_t thread = start(await_bit, (void*)1);
  assert(syscall(SYS_futex, &word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 1, &other_word, 7) == -1 &&
         errno == EAGAIN);
  while (syscall(SYS_futex, &word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 1, &other_word, 0) == 0)
    usleep(1000);
  word = 1;
  assert(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1) == 0);
  assert(syscall(SYS_futex, &word, FUTEX_WAKE_OP_PRIVATE, 1, 1, &other_word,
                 FUTEX_OP(FUTEX_OP_ADD, -3, FUTEX_OP_CMP_EQ, 0)) == 1);
  assert(other_word == -3U);
  join(thread);
}

/* C11. */

static mtx_t c11_mutex;
static cnd_t c11_condition;
static tss_t c11_key;
static once_flag c11_once = ONCE_FLAG_INIT;
static atomic_int destroyed;

static void make_mutex(void) { mtx_init(&c11_mutex, mtx_timed); }
static void note_destruction(void* unused) { ++destroyed; }

static int c11_work(void* exits) {
  call_once(&c11_once, make_mutex);
  tss_set(c11_key, &c11_key);
  thrd_yield();
  thrd_sleep(&(struct timespec){0, 1000}, NULL);
  mtx_lock(&c11_mutex);
  ++total;
  cnd_broadcast(&c11_condition);
  while (total < 2) cnd_wait(&c11_condition, &c11_mutex);
  mtx_unlock(&c11_mutex);
  if (exits != NULL) thrd_exit(-2);
  return -1;
}

static void c11_threads(void) {
  thrd_t threads[2];
  cnd_init(&c11_condition);
  tss_create(&c11_key, note_destruction);
  for (long index = 0; index < 2; ++index)
    assert(thrd_create(&threads[index], c11_work, (void*)index) == thrd_success);
  for (int index = 0, result = 0; index < 2; ++index)
    assert(thrd_join(threads[index], &result) == thrd_success && result == -1 - index);
  assert(destroyed == 2 && mtx_trylock(&c11_mutex) == thrd_success &&
         mtx_trylock(&c11_mutex) == thrd_busy);
  const struct timespec soon = after_milliseconds(CLOCK_REALTIME, 1);
  while (cnd_timedwait(&c11_condition, &c11_mutex, &soon) != thrd_timedout) {
  }
}

/* What each thread has for its own. */

static int is_blocked(int number) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  return sigismember(&mask, number);
}

static void block(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static int has_name(const char* expected) {
  char name[16];
  return pthread_getname_np(pthread_self(), name, sizeof name) == 0 && strcmp(name, expected) == 0;
}

static void* change_own_state(void* unused) {
  assert(is_blocked(SIGUSR2) && !is_blocked(SIGPIPE) && has_name("boss") && gettid() != getpid());
  assert(uselocale(NULL) == LC_GLOBAL_LOCALE && fegetround() == FE_UPWARD && errno == 0);
  block(SIGPIPE);
  prctl(PR_SET_NAME, "a name that is too long");
  assert(has_name("a name that is "));
  uselocale(newlocale(LC_ALL_MASK, "C.UTF-8", NULL));
  fesetround(FE_DOWNWARD);
  errno = EIO;
  return NULL;
}

static void own_state(void) {
  block(SIGUSR2);
  fesetround(FE_UPWARD);
  assert(pthread_setname_np(pthread_self(), "a name that is too long") == ERANGE);
  pthread_setname_np(pthread_self(), "boss");
  for (int round = 0; round < 2; ++round) join(start(change_own_state, NULL));
  assert(!is_blocked(SIGPIPE) && has_name("boss") && gettid() == getpid() &&
         fegetround() == FE_UPWARD);
}

static void blocked_signal_stays_pending(void) {
  int ends[2];
  assert(pipe(ends) == 0);
  close(ends[0]);
  block(SIGPIPE);
  sched_yield();
  assert(write(ends[1], "x", 1) == -1 && errno == EPIPE);
}

static void* count_first_call(void* function) {
  assert(((int (*)(void))function)() == 41);
  return NULL;
}

static void loaded_thread_locals(void) {
  void* function = dlsym(dlopen("./libcalls.so", RTLD_NOW), "count_call");
  for (int round = 0; round < 2; ++round) join(start(count_first_call, function));
}

static int recurse(int depth) {
  volatile char frame[4096];
  frame[0] = 1;
  return depth != 0 ? recurse(depth - 1) + frame[0] : 0;
}

static void* fill_stack(void* expected_size) {
  pthread_attr_t attributes;
  char* lowest = NULL;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, (void**)&lowest, &size);
  assert(size >= (size_t)expected_size && (char*)&size >= lowest && (char*)&size < lowest + size);
  recurse((int)((size_t)expected_size / 4096 / 2));
  return lowest;
}

static void stack_attributes(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  fill_stack(NULL);
  for (size_t size = 1 << 18; size <= 1 << 26; size <<= 4) {
    pthread_attr_setstacksize(&attributes, size / 2);
    assert(pthread_create(&thread, &attributes, fill_stack, (void*)(size / 2)) == 0);
    join(thread);
  }
  void* memory = aligned_alloc(4096, 1 << 20);
  pthread_attr_setstack(&attributes, memory, 1 << 20);
  assert(pthread_create(&thread, &attributes, fill_stack, (void*)(1 << 20)) == 0 &&
         join(thread) == memory);
  free(memory);
}

/* Time. */

static void* burn(void* unused) {
  while (nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) < 30000000) {
  }
  return NULL;
}

static void processor_time(void) {
  const clock_t began = clock();
  usleep(200000);
  assert(clock() - began < CLOCKS_PER_SEC / 10);
  clockid_t own;
  assert(pthread_getcpuclockid(pthread_self(), &own) == 0);
  const long long before = nanoseconds_on(own);
  join(start(burn, NULL));
  assert(clock() - began >= CLOCKS_PER_SEC / 40 && nanoseconds_on(own) - before < 20000000);
}

static void join_by_monotonic_clock(void) {
  const struct timespec end = after_milliseconds(CLOCK_MONOTONIC, 5000);
  assert(pthread_clockjoin_np(start(nothing, NULL), NULL, CLOCK_MONOTONIC, &end) == 0);
}

static void select_as_sleep(void) {
  const long long began = nanoseconds_on(CLOCK_MONOTONIC);
  struct timeval span = {0, 1000001};
  fd_set none;
  FD_ZERO(&none);
  assert(select(1, &none, NULL, NULL, &span) == 0 && span.tv_sec == 0 && span.tv_usec == 0);
  assert(nanoseconds_on(CLOCK_MONOTONIC) - began >= 1000001000);
}

int main(int count, char** words) {
  const struct Case cases[] = {
      {"exit_runs_cleanup", exit_runs_cleanup},
      {"main_exits", main_exits},
      {"cancel_at_each_point", cancel_at_each_point},
      {"cancel_a_joiner", cancel_a_joiner},
      {"cancelled_waiter_leaves_the_signal", cancelled_waiter_leaves_the_signal},
      {"cancel_while_disabled", cancel_while_disabled},
      {"cancel_asynchronously", cancel_asynchronously},
      {"uncontrolled_asynchronous_cancel", uncontrolled_asynchronous_cancel},
      {"deadlock_after_careless_cancel", deadlock_after_careless_cancel},
      {"robust", robust},
      {"wait_on_recursive_mutex", wait_on_recursive_mutex},
      {"deadlock_by_waiting_on_mutex_held_twice", deadlock_by_waiting_on_mutex_held_twice},
      {"reader_passes_waiting_writer", reader_passes_waiting_writer},
      {"deadlock_behind_preferred_writer", deadlock_behind_preferred_writer},
      {"data_race_with_initialisation", data_race_with_initialisation},
      {"data_race_with_freeing", data_race_with_freeing},
      {"error_codes", error_codes},
      {"locked_stream", locked_stream},
      {"futex_bitsets", futex_bitsets},
      {"futex_requeue", futex_requeue},
      {"c11_threads", c11_threads},
      {"own_state", own_state},
      {"blocked_signal_stays_pending", blocked_signal_stays_pending},
      {"loaded_thread_locals", loaded_thread_locals},
      {"stack_attributes", stack_attributes},
      {"processor_time", processor_time},
      {"join_by_monotonic_clock", join_by_monotonic_clock},
      {"select_as_sleep", select_as_sleep},
      {NULL, NULL}};
  return run_case(cases, count, words);
}
