// What -fsanitize=thread calls for atomics and fences, and libatomic's functions for odd sizes.
#include <cstring>

#include "base/real_lock.hpp"
#include "memory/instrumented_atomic.hpp"
#include "plain/real.hpp"
#include "plain/thread.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

__extension__ using Wide = unsigned __int128;

/// Outside a run, for sizes that the processor cannot do in one instruction.
RealLock wide_lock;

bool are_equal(const void* one, const void* other, std::size_t size) {
  return std::memcmp(one, other, size) == 0;
}

/// Does `work` to `size` bytes as one operation. It returns whether it wrote.
template <class Work>
void on_bytes(const volatile void* address, std::size_t size, Op op, int order, int failure_order,
              std::uintptr_t pc, Work work, const void* expected = nullptr) {
  const Call call;
  if (!call) {
    const std::lock_guard lock(wide_lock);
    work();
    return;
  }
  AtomicOperation operation(call->memory, *call,
                            {const_cast<void*>(address), size, op, order_of(order),
                             order_of(failure_order), expected, are_equal},
                            pc);
  operation.finish(work());
}

/// Replaces the value with `change(value)`, if that gives one, and returns the old value.
template <class T, class Change>
T modify(volatile T* address, Op op, int order, int failure_order, std::uintptr_t pc, Change change,
         const T* expected = nullptr) {
  T before{};
  if constexpr (sizeof(T) <= sizeof(void*)) {
    if (!Call()) {
      before = __atomic_load_n(address, __ATOMIC_SEQ_CST);
      for (std::optional<T> after = change(before);
           after && !__atomic_compare_exchange_n(address, &before, *after, false, __ATOMIC_SEQ_CST,
                                                 __ATOMIC_SEQ_CST);
           after = change(before)) {
      }
      return before;
    }
  }
  on_bytes(
      address, sizeof(T), op, order, failure_order, pc,
      [&] {
        before = *address;
        const std::optional<T> after = change(before);
        if (after) *address = *after;
        return after.has_value();
      },
      expected);
  return before;
}

template <class T>
bool compare_exchange(volatile T* address, T* expected, T desired, int order, int failure_order,
                      std::uintptr_t pc) {
  const T wanted = *expected;
  const T seen = modify(
      address, Op::update, order, failure_order, pc,
      [&](T value) { return value == wanted ? std::optional(desired) : std::nullopt; }, &wanted);
  if (seen != wanted) *expected = seen;
  return seen == wanted;
}

bool weak_exchange_fails(const volatile void* address, const volatile void* expected,
                         std::size_t size) {
  const Call call;
  return call &&
         std::memcmp(const_cast<const void*>(address), const_cast<const void*>(expected), size) ==
             0 &&
         compare_exchange_fails_spuriously(call->memory, address);
}

bool exchange_bytes_if_equal(std::size_t size, void* address, void* expected, const void* desired,
                             int order, int failure, std::uintptr_t pc) {
  bool equal = false;
  on_bytes(
      address, size, Op::update, order, failure, pc,
      [&] {
        equal = std::memcmp(address, expected, size) == 0;
        std::memcpy(equal ? address : expected, equal ? desired : address, size);
        return equal;
      },
      expected);
  return equal;
}

/// A weak compare-exchange of a size that the compiler has not chosen a hook for.
bool weak_exchange_of_any_size(std::size_t size, void* address, void* expected, const void* desired,
                               int order, int failure, std::uintptr_t pc) {
  if (weak_exchange_fails(address, expected, size)) return false;
  const auto exchange_as = [&]<class T>(T value) {
    std::memcpy(&value, desired, sizeof value);
    return compare_exchange(static_cast<T*>(address), static_cast<T*>(expected), value, order,
                            failure, pc);
  };
  if (size == 1) return exchange_as(std::uint8_t{});
  if (size == 2) return exchange_as(std::uint16_t{});
  if (size == 4) return exchange_as(std::uint32_t{});
  if (size == 8) return exchange_as(std::uint64_t{});
  return exchange_bytes_if_equal(size, address, expected, desired, order, failure, pc);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_UPDATE(bits, T, name, expression)                                              \
  T __tsan_atomic##bits##_##name(volatile T* address, T operand, int order) {                 \
    return modify(                                                                            \
        address, Op::update, order, order, HEDDLE_CALLER,                                     \
        [&]([[maybe_unused]] T value) { return std::optional(static_cast<T>(expression)); }); \
  }

#define HEDDLE_ATOMICS(bits, T)                                                                   \
  T __tsan_atomic##bits##_load(volatile T* address, int order) {                                  \
    return modify(address, Op::load, order, order, HEDDLE_CALLER,                                 \
                  [](T) { return std::optional<T>(); });                                          \
  }                                                                                               \
  void __tsan_atomic##bits##_store(volatile T* address, T desired, int order) {                   \
    modify(address, Op::store, order, order, HEDDLE_CALLER,                                       \
           [&](T) { return std::optional(desired); });                                            \
  }                                                                                               \
  HEDDLE_UPDATE(bits, T, exchange, operand)                                                       \
  HEDDLE_UPDATE(bits, T, fetch_add, value + operand)                                              \
  HEDDLE_UPDATE(bits, T, fetch_sub, value - operand)                                              \
  HEDDLE_UPDATE(bits, T, fetch_and, value& operand)                                               \
  HEDDLE_UPDATE(bits, T, fetch_or, value | operand)                                               \
  HEDDLE_UPDATE(bits, T, fetch_xor, value ^ operand)                                              \
  HEDDLE_UPDATE(bits, T, fetch_nand, ~(value & operand))                                          \
  bool __tsan_atomic##bits##_compare_exchange_strong(volatile T* address, T* expected, T desired, \
                                                     int order, int failure) {                    \
    return compare_exchange(address, expected, desired, order, failure, HEDDLE_CALLER);           \
  }                                                                                               \
  bool __tsan_atomic##bits##_compare_exchange_weak(volatile T* address, T* expected, T desired,   \
                                                   int order, int failure) {                      \
    return !weak_exchange_fails(address, expected, sizeof(T)) &&                                  \
           compare_exchange(address, expected, desired, order, failure, HEDDLE_CALLER);           \
  }                                                                                               \
  T __tsan_atomic##bits##_compare_exchange_val(volatile T* address, T expected, T desired,        \
                                               int order, int failure) {                          \
    compare_exchange(address, &expected, desired, order, failure, HEDDLE_CALLER);                 \
    return expected;                                                                              \
  }

extern "C" {

HEDDLE_ATOMICS(8, std::uint8_t)
HEDDLE_ATOMICS(16, std::uint16_t)
HEDDLE_ATOMICS(32, std::uint32_t)
HEDDLE_ATOMICS(64, std::uint64_t)
HEDDLE_ATOMICS(128, Wide)

// prelude.h calls these three, because Clang has one hook for weak and strong compare-exchanges.
int __heddle_fails_spuriously(const volatile void* address, const volatile void* expected,
                              std::size_t size) {
  return weak_exchange_fails(address, expected, size);
}

bool __heddle_exchange_weakly(std::size_t size, void* address, void* expected, const void* desired,
                              int order, int failure) {
  return weak_exchange_of_any_size(size, address, expected, desired, order, failure, HEDDLE_CALLER);
}

bool __heddle_exchange_value_weakly(Wide desired, std::size_t size, void* address, void* expected,
                                    int order, int failure) {
  return weak_exchange_of_any_size(size, address, expected, &desired, order, failure,
                                   HEDDLE_CALLER);
}

void __tsan_atomic_thread_fence(int order) {
  const Call call;
  call ? call->memory.weak.fence(*call, order_of(order))
       : std::atomic_thread_fence(std::memory_order_seq_cst);
}

void __tsan_atomic_signal_fence(int /*order*/) {}

// The compiler knows these names as builtins, so they are given by label.
void load_bytes(std::size_t size, void* address, void* result, int order) asm("__atomic_load");
void store_bytes(std::size_t size, void* address, void* desired, int order) asm("__atomic_store");
void exchange_bytes(std::size_t size, void* address, void* desired, void* result,
                    int order) asm("__atomic_exchange");
bool compare_exchange_bytes(std::size_t size, void* address, void* expected, void* desired,
                            int order, int failure) asm("__atomic_compare_exchange");

void load_bytes(std::size_t size, void* address, void* result, int order) {
  on_bytes(address, size, Op::load, order, order, HEDDLE_CALLER,
           [&] { return std::memcpy(result, address, size) == nullptr; });
}

void store_bytes(std::size_t size, void* address, void* desired, int order) {
  on_bytes(address, size, Op::store, order, order, HEDDLE_CALLER,
           [&] { return std::memcpy(address, desired, size) != nullptr; });
}

void exchange_bytes(std::size_t size, void* address, void* desired, void* result, int order) {
  on_bytes(address, size, Op::update, order, order, HEDDLE_CALLER, [&] {
    // `desired` and `result` may be the same.
    for (std::size_t index = 0; index < size; ++index) {
      static_cast<char*>(result)[index] = std::exchange(static_cast<char*>(address)[index],
                                                        char{static_cast<char*>(desired)[index]});
    }
    return true;
  });
}

bool compare_exchange_bytes(std::size_t size, void* address, void* expected, void* desired,
                            int order, int failure) {
  // libatomic has no parameter for it, so prelude.h marks a weak one with this bit.
  constexpr int weak = 0x8000;
  if ((order & weak) != 0 && weak_exchange_fails(address, expected, size)) return false;
  return exchange_bytes_if_equal(size, address, expected, desired, order, failure, HEDDLE_CALLER);
}

}  // extern "C"
// NOLINTEND(bugprone-macro-parentheses)
