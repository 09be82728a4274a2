/* Calls copy() on two threads: one after the other, or with any argument, at once. */
#include <pthread.h>
#include <stddef.h>

const char* copy(const char* text, size_t size);

static void* work(void* size) {
  copy("some text", *(size_t*)size);
  return NULL;
}

int main(int count, char** words) {
  pthread_t thread;
  size_t size = 9;
  (void)words;
  pthread_create(&thread, NULL, work, &size);
  if (count > 1) work(&size);
  pthread_join(thread, NULL);
  work(&size);
  return 0;
}
