/* Counts calls of functions that heddle replaces too, and passes them on. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

void* __libc_malloc(size_t size);

atomic_int threads, blocks;

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) {
  __typeof__(pthread_create)* next = dlsym(RTLD_NEXT, "pthread_create");
  ++threads;
  return next(thread, attributes, routine, argument);
}

void* malloc(size_t size) {
  atomic_fetch_add_explicit(&blocks, 1, memory_order_relaxed);
  return __libc_malloc(size);
}
