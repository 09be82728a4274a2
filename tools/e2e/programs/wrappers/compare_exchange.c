/* As compare_exchange.cpp, in C. */
#undef NDEBUG
#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

#define ORDERS __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST

struct pair {
  int first, second;
};
struct bytes {
  char each[24];
};

int word, expected, next;
enum { size = sizeof(__atomic_compare_exchange_n(&word, &expected, next, 1, ORDERS)) };
__typeof__(__atomic_compare_exchange(&word, &expected, &next, 1, ORDERS)) result;
_Static_assert(size == 1 && sizeof result == 1, "the result is a _Bool");

static int evaluations;
static int* counted(int* address) {
  ++evaluations;
  return address;
}

static int fails_for_no_reason(int bytes) {
  static _Atomic struct pair pair;
  static struct pair no_pair;
  static struct bytes large, same;
  if (bytes == 4) return !__atomic_compare_exchange_n(&word, &expected, 1, 1, ORDERS);
  if (bytes == 8) return !atomic_compare_exchange_weak(&pair, &no_pair, no_pair);
  return !__atomic_compare_exchange(&large, &same, &same, 1, ORDERS);
}

int main(int count, char** words) {
  if (count > 1) return fails_for_no_reason(atoi(words[1]));

  _Alignas(8) struct pair pair = {0, 0}, old_pair = {0, 0};
  while (!__atomic_compare_exchange(&pair, &old_pair, &(struct pair){1, 2}, 1, ORDERS)) continue;
  assert(pair.second == 2);

  void* volatile pointer = &word;
  void* old = &word;
  while (!__atomic_compare_exchange_n(&pointer, (void*)&old, NULL, 1, ORDERS)) continue;
  assert(pointer == NULL);

  volatile _Atomic short small = -1;
  short old_small = 0;
  while (!atomic_compare_exchange_weak(&small, &old_small, old_small - 1)) continue;
  assert(small == -2);

  __atomic_compare_exchange_n(counted(&word), counted(&expected), *counted(&next), 1, ORDERS);
  assert(evaluations == 3);
  return 0;
}
