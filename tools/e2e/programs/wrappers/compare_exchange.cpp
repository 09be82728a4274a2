// Uses of the compare-exchange builtins that a macro could break. With no argument, each must do as
// it says. With a size, it exits with 1 once a weak one of that size has failed for no reason.
#undef NDEBUG
#include <atomic>
#include <cassert>
#include <cstdlib>

constexpr int order = __ATOMIC_SEQ_CST;

template <int first, int second>
constexpr int sum() {
  return first + second;
}

template <class T, class = decltype(__atomic_compare_exchange_n(
                       static_cast<T*>(nullptr), static_cast<T*>(nullptr), T(), false, 5, 5))>
constexpr bool accepts(T* /*unused*/) {
  return true;
}

template <class... Arguments>
bool forward_all(Arguments... arguments) {
  return __atomic_compare_exchange(arguments..., false, order, order);
}

int word;
int expected;
bool at_start = __atomic_compare_exchange_n(&word, &expected, 1, false, order, order);
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunevaluated-expression"
#endif
static_assert(sizeof(__atomic_compare_exchange_n(&word, &expected, 1, true, order, order)) == 1,
              "");
static_assert(noexcept(__atomic_compare_exchange(&word, &expected, &word, true, order, order)), "");
static_assert(accepts(&word), "");

template <class T>
auto exchange(T* at, T* old, T next)
    -> decltype(__atomic_compare_exchange_n(at, old, next, false, order, order)) {
  return __atomic_compare_exchange_n(at, old, next, false, order, order);
}

struct Defaults {
  int own = 0;
  int old = 0;
  bool changed = __atomic_compare_exchange_n(&own, &old, 7, false, order, order);
};

constexpr int unless_negative(int value) {
  return value >= 0 ? value : __atomic_compare_exchange_n(&word, &expected, 1, true, order, order);
}
static_assert(unless_negative(3) == 3, "");

template <int size>
struct Bytes {
  char each[size];
};

template <class T>
int fails_for_no_reason() {
  std::atomic<T> value{T{}};
  T seen{};
  return value.compare_exchange_weak(seen, T{}) ? 0 : 1;
}

int main(int count, char** words) {
  if (count > 1) {
    const int size = std::atoi(words[1]);
    if (size == 4) return fails_for_no_reason<int>();
    return size == 8 ? fails_for_no_reason<Bytes<8>>() : fails_for_no_reason<Bytes<24>>();
  }
  assert(at_start && Defaults().changed);
  expected = 1;
  const bool with_comma =
      ::__atomic_compare_exchange_n(&word, &expected, sum<1, 2>(), false, order, order);
  assert(with_comma && word == 3);
  int next = 4;
  assert(!forward_all(&word, &expected, &next) && expected == 3);

  void* volatile pointer = &word;
  void* old = &word;
  while (!__atomic_compare_exchange_n(&pointer, &old, nullptr, true, order, order)) {
  }
  assert(pointer == nullptr);

  int evaluations = 0;
  const auto counted = [&](int* address) { return ++evaluations, address; };
  __atomic_compare_exchange(counted(&word), counted(&expected), counted(&next), true, order, order);
  assert(evaluations == 3);
}
