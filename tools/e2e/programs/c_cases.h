/* A C program made of named cases. Its argument says which one to run. */
#pragma once

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

struct Case {
  const char* name;
  void (*run)(void);
};

static inline int run_case(const struct Case* cases, int count, char** words) {
  assert(count == 2);
  for (; cases->name != NULL; ++cases) {
    if (strcmp(cases->name, words[1]) != 0) continue;
    cases->run();
    return 0;
  }
  return 2;
}

static inline pthread_t start(void* (*routine)(void*), void* argument) {
  pthread_t thread;
  assert(pthread_create(&thread, NULL, routine, argument) == 0);
  return thread;
}

static inline void* join(pthread_t thread) {
  void* result = NULL;
  assert(pthread_join(thread, &result) == 0);
  return result;
}

static inline long long nanoseconds_on(clockid_t clock) {
  struct timespec now;
  assert(clock_gettime(clock, &now) == 0);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline struct timespec after_milliseconds(clockid_t clock, long long span) {
  const long long time = nanoseconds_on(clock) + span * 1000000;
  return (struct timespec){time / 1000000000, time % 1000000000};
}
