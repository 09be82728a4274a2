// One race, whose two accesses have different callers. The worker's always comes first.
#include <pthread.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

int hits;

#ifdef OWN_SUPPRESSIONS
const char* __tsan_default_suppressions(void) { return OWN_SUPPRESSIONS; }
#endif

KEPT void bump(void) { ++hits; }
KEPT void early_caller(void) { bump(); }
KEPT void late_caller(void) { bump(); }

static void* work(void* argument) {
  early_caller();
  return argument;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  sleep(1);
  late_caller();
  return pthread_join(thread, NULL);
}
