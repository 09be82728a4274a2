// ThreadSanitizer's annotations. A case whose name begins with race_ has a data race all the same.
#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

void AnnotateBenignRaceSized(const char*, int, const volatile void*, long, const char*);
void AnnotateIgnoreReadsBegin(const char*, int);
void AnnotateIgnoreReadsEnd(const char*, int);
void AnnotateIgnoreSyncBegin(const char*, int);
void AnnotateIgnoreSyncEnd(const char*, int);
void AnnotateRWLockCreateStatic(const char*, int, void*);
int RunningOnValgrind(void);
size_t __sanitizer_get_current_allocated_bytes(void);
#define HERE __FILE__, __LINE__

_Alignas(8) volatile int counts[2];

static void* start(void* work) {
  ((void (*)(void))work)();
  return NULL;
}

static void together(void (*one)(void), void (*other)(void)) {
  pthread_t thread;
  pthread_create(&thread, NULL, start, (void*)one);
  other();
  pthread_join(thread, NULL);
}

static void count(void) { ++counts[0]; }

static void benign(void) {
  AnnotateBenignRaceSized(HERE, &counts[0], sizeof(int), "statistics");
  together(count, count);
}

static void race_beside_benign(void) {
  AnnotateBenignRaceSized(HERE, &counts[1], sizeof(int), "statistics");
  together(count, count);
}

static void peek(void) {
  AnnotateIgnoreReadsBegin(HERE);
  (void)counts[0];
  AnnotateIgnoreReadsEnd(HERE);
}
static void ignored_read(void) { together(count, peek); }

static void peek_and_count(void) {
  peek();
  count();
}
static void race_after_ignoring(void) { together(count, peek_and_count); }

static void count_under_ignored_mutex(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  AnnotateIgnoreSyncBegin(HERE);
  pthread_mutex_lock(&mutex);
  count();
  pthread_mutex_unlock(&mutex);
  AnnotateIgnoreSyncEnd(HERE);
}
static void race_ignored_mutex(void) {
  together(count_under_ignored_mutex, count_under_ignored_mutex);
}

static int word;
static unsigned lock_flags;

static int swap_unseen(int value) {
  __asm__ volatile("xchg %0,(%1)" : "+r"(value) : "r"(&word) : "memory");
  return value;
}

static void count_under_own_lock(void) {
  __tsan_mutex_pre_lock(&word, lock_flags);
  while (swap_unseen(1)) sched_yield();
  __tsan_mutex_post_lock(&word, lock_flags, 0);
  count();
  __tsan_mutex_pre_unlock(&word, lock_flags);
  swap_unseen(0);
  __tsan_mutex_post_unlock(&word, lock_flags);
}
static void own_lock(void) { together(count_under_own_lock, count_under_own_lock); }

static void race_under_read_lock(void) {
  lock_flags = __tsan_mutex_read_lock;
  own_lock();
}

static atomic_int flag;
static void publish(void) {
  count();
  __tsan_release(&flag);
  atomic_store_explicit(&flag, 1, memory_order_relaxed);
}
static void consume(void) {
  while (!atomic_load_explicit(&flag, memory_order_relaxed)) sched_yield();
  __tsan_acquire(&flag);
  count();
}
static void annotated_flag(void) { together(publish, consume); }

static ucontext_t fiber_context, caller_context;
static void *fiber, *caller;

static void run_fiber(void) {
  for (;;) {
    count();
    __tsan_switch_to_fiber(caller, 0);
    swapcontext(&fiber_context, &caller_context);
  }
}

static void make_fiber(void) {
  static char stack[1 << 18];
  getcontext(&fiber_context);
  fiber_context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber_context, run_fiber, 0);
  fiber = __tsan_create_fiber(0);
}

static void resume_with(unsigned flags) {
  __tsan_switch_to_fiber(fiber, flags);
  swapcontext(&caller_context, &fiber_context);
}

static void resume(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  caller = __tsan_get_current_fiber();
  count();
  resume_with(0);
  pthread_mutex_unlock(&mutex);
}

static void fiber_between_threads(void) {
  make_fiber();
  together(resume, resume);
  __tsan_destroy_fiber(fiber);
  assert(counts[0] == 4);
}

static void race_with_fiber(void) {
  caller = __tsan_get_current_fiber();
  make_fiber();
  count();
  resume_with(__tsan_switch_to_fiber_no_sync);
}

static void write_external(void) { __tsan_external_write(&word, NULL, NULL); }
static void race_on_external_object(void) { together(write_external, write_external); }

static void small_functions(void) {
  static char bytes[8];
  AnnotateRWLockCreateStatic(HERE, &word);
  __sanitizer_unaligned_store32(bytes + 1, 7);
  assert(__sanitizer_unaligned_load32(bytes + 1) == 7 && !RunningOnValgrind());
  const size_t before = __sanitizer_get_current_allocated_bytes();
  void* volatile block = malloc(1000);
  assert(__sanitizer_get_current_allocated_bytes() == before + 1000);
  free(block);
}

static const struct {
  const char* name;
  void (*run)(void);
} cases[] = {
    {"benign", benign},
    {"ignored_read", ignored_read},
    {"own_lock", own_lock},
    {"annotated_flag", annotated_flag},
    {"fiber_between_threads", fiber_between_threads},
    {"small_functions", small_functions},
    {"race_beside_benign", race_beside_benign},
    {"race_after_ignoring", race_after_ignoring},
    {"race_ignored_mutex", race_ignored_mutex},
    {"race_under_read_lock", race_under_read_lock},
    {"race_with_fiber", race_with_fiber},
    {"race_on_external_object", race_on_external_object},
};

int main(int count, char** words) {
  for (size_t index = 0; count == 2 && index < sizeof cases / sizeof *cases; ++index) {
    if (strcmp(cases[index].name, words[1]) != 0) continue;
    cases[index].run();
    return 0;
  }
  return 2;
}
