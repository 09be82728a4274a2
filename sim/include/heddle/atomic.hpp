#pragma once

#include <fmt/format.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>
#include <optional>
#include <string_view>
#include <type_traits>

namespace heddle {
namespace detail {

/// Whether a number looks like an address, which differs from run to run.
constexpr bool is_address(auto number) { return (number >> 40) > 0 && (number >> 48) == 0; }

/// An operation on an atomic.
struct AtomicAccess {
  void* address = nullptr;
  std::size_t size = 0;
  Op op = Op::load;
  std::memory_order order = std::memory_order_seq_cst;
  std::memory_order failure_order = order;  ///< If it does not write.
  // For a compare-exchange.
  const void* expected = nullptr;
  bool (*equal)(const void*, const void*, std::size_t size) = nullptr;
  bool is_number = false;   ///< Its bytes hold no padding, and are no pointer.
  std::uint64_t found = 0;  ///< A digest of the value that it sees, for a search that learns.
};

/// The steps of an atomic, whatever its type. `heddle::Atomic` holds one, and for the atomics of
/// instrumented code there is one for each address.
class AtomicCore {
 public:
  constexpr explicit AtomicCore(const char* name) noexcept : object_("atomic", name) {}
  constexpr AtomicCore(const char* kind, std::uint64_t key) noexcept
      : object_(kind, nullptr, key) {}

  /// True if an operation of `heddle::Atomic` must then call `begin` and `end`.
  bool step(Op op);
  /// Under weak memory, it puts the value that the operation is to see at its address.
  void begin(AtomicAccess& access);
  void end(const AtomicAccess& access, bool wrote);
  /// Says that the step left the value as it was, which is how a spin is recognised.
  static void unchanged();
  /// Whether a weak compare-exchange that could succeed fails all the same.
  static bool fails_spuriously();
  /// Adds to the step's line in the journal. Call it only while `recording`.
  static void describe(std::string_view text);

  /// Waits for `wake`.
  void sleep();
  /// Takes a step that wakes up to `most` sleepers.
  void wake(std::uint32_t most);
  static constexpr std::uint32_t all = INT32_MAX;

  Object& object() { return object_; }

 private:
  TaskList sleepers_{};
  Object object_;
};

}  // namespace detail

/// Like `std::atomic_thread_fence`, for `Atomic` under weak memory and for instrumented atomics.
void fence(std::memory_order order);

/// Like `std::atomic`. Every operation is one step, and none is a cancellation point. Unless weak
/// memory is asked for, each is sequentially consistent whatever order is named.
template <class T>
class Atomic {
  static_assert(std::is_trivially_copyable_v<T>);
  using Order = std::memory_order;
  static constexpr Order seq_cst = std::memory_order_seq_cst;
  static constexpr bool integer = std::is_integral_v<T> && !std::is_same_v<T, bool>;
  static constexpr bool adds = integer || std::is_floating_point_v<T> || std::is_pointer_v<T>;

 public:
  using value_type = T;
  using difference_type = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;
  static constexpr bool is_always_lock_free = true;

  constexpr Atomic() noexcept : Atomic(T()) {}
  constexpr Atomic(T initial, const char* name = nullptr) noexcept : value_(initial), core_(name) {}

  [[nodiscard]] bool is_lock_free() const noexcept { return true; }

  T load(Order order = seq_cst) const {
    const Operation operation(*this, detail::Op::load, order, order);
    describe("-> {}", value_, value_);
    return value_;
  }
  operator T() const { return load(); }

  void store(T desired, Order order = seq_cst) {
    Operation operation(*this, detail::Op::store, order, order);
    describe("= {}", desired, desired);
    assign(desired);
    operation.wrote = true;
  }
  T operator=(T desired) {  // NOLINT(misc-unconventional-assign-operator): as in std::atomic
    store(desired);
    return desired;
  }

  T exchange(T desired, Order order = seq_cst) {
    return update(order, [&](T) { return desired; });
  }
  bool compare_exchange_strong(T& expected, T desired, Order order = seq_cst) {
    return compare_exchange(expected, desired, false, order, on_failure(order));
  }
  bool compare_exchange_strong(T& expected, T desired, Order success, Order failure) {
    return compare_exchange(expected, desired, false, success, failure);
  }
  /// The search chooses when this fails although the value is the expected one.
  bool compare_exchange_weak(T& expected, T desired, Order order = seq_cst) {
    return compare_exchange(expected, desired, true, order, on_failure(order));
  }
  bool compare_exchange_weak(T& expected, T desired, Order success, Order failure) {
    return compare_exchange(expected, desired, true, success, failure);
  }

  // clang-format off
  T fetch_add(difference_type n, Order order = seq_cst) requires adds { return update(order, [&](T v) { return plus(v, n); }); }
  T fetch_sub(difference_type n, Order order = seq_cst) requires adds { return update(order, [&](T v) { return minus(v, n); }); }
  T fetch_and(T n, Order order = seq_cst) requires integer { return update(order, [&](T v) { return T(v & n); }); }
  T fetch_or(T n, Order order = seq_cst) requires integer { return update(order, [&](T v) { return T(v | n); }); }
  T fetch_xor(T n, Order order = seq_cst) requires integer { return update(order, [&](T v) { return T(v ^ n); }); }

  T operator+=(difference_type n) requires adds { return plus(fetch_add(n), n); }
  T operator-=(difference_type n) requires adds { return minus(fetch_sub(n), n); }
  T operator&=(T n) requires integer { return T(fetch_and(n) & n); }
  T operator|=(T n) requires integer { return T(fetch_or(n) | n); }
  T operator^=(T n) requires integer { return T(fetch_xor(n) ^ n); }
  T operator++() requires adds { return *this += 1; }
  T operator--() requires adds { return *this -= 1; }
  T operator++(int) requires adds { return fetch_add(1); }
  T operator--(int) requires adds { return fetch_sub(1); }
  // clang-format on

  void wait(T old, Order order = seq_cst) const {
    const auto is_old = [&] {
      const Operation operation(*this, detail::Op::watch, order, order);
      return same(value_, old);
    };
    while (is_old()) core_.sleep();
  }
  void notify_one() { core_.wake(1); }
  void notify_all() { core_.wake(detail::AtomicCore::all); }

 private:
  /// Takes the step. While it lives, `value_` is what the operation sees.
  class Operation {
   public:
    Operation(const Atomic& atomic, detail::Op op, Order order, Order failure,
              const T* expected = nullptr)
        : core_(atomic.core_) {
      if (!core_.step(op)) [[likely]]
        return;
      constexpr bool is_number =
          std::has_unique_object_representations_v<T> && !std::is_pointer_v<T>;
      core_.begin(access_.emplace(detail::AtomicAccess{&atomic.value_, sizeof(T), op, order,
                                                       failure, expected, same_bytes, is_number}));
    }
    Operation(const Operation&) = delete;
    Operation& operator=(const Operation&) = delete;
    ~Operation() {
      if (access_) [[unlikely]]
        core_.end(*access_, wrote);
    }

    bool wrote = false;

   private:
    detail::AtomicCore& core_;
    std::optional<detail::AtomicAccess> access_;
  };

  static Order on_failure(Order order) {
    return order == std::memory_order_acq_rel   ? std::memory_order_acquire
           : order == std::memory_order_release ? std::memory_order_relaxed
                                                : order;
  }
  static bool same_bytes(const void* stored, const void* expected, std::size_t /*size*/) {
    T value = *static_cast<const T*>(expected);
    std::memcpy(static_cast<void*>(&value), stored, sizeof(T));  // NOLINT(bugprone-sizeof-*)
    return same(value, *static_cast<const T*>(expected));
  }
  static bool same(T left, T right) {
#if __has_builtin(__builtin_clear_padding)
    __builtin_clear_padding(&left);
    __builtin_clear_padding(&right);
#endif
    // Atomics compare bytes, not values.
    return std::memcmp(&left, &right, sizeof(T)) == 0;  // NOLINT(bugprone-*)
  }
  // Integers wrap, signed ones too.
  static T plus(T value, difference_type amount) {
    if constexpr (integer) {
      __builtin_add_overflow(value, amount, &value);
      return value;
    } else {
      return value + amount;
    }
  }
  static T minus(T value, difference_type amount) {
    if constexpr (integer) {
      __builtin_sub_overflow(value, amount, &value);
      return value;
    } else {
      return value - amount;
    }
  }
  static void describe(std::string_view format, const T& first, const T& second) {
    if constexpr (std::is_arithmetic_v<T>) {
      if (!detail::recording()) return;
      using Shown = std::conditional_t<std::is_same_v<T, bool>, bool, decltype(+first)>;
      const Shown from = first;  // NOLINT(bugprone-signed-char-misuse)
      const Shown to = second;   // NOLINT(bugprone-signed-char-misuse)
      if constexpr (integer && sizeof(T) == sizeof(void*)) {
        if (detail::is_address(from) || detail::is_address(to)) return;
      }
      detail::AtomicCore::describe(fmt::vformat(format, fmt::make_format_args(from, to)));
    }
  }

  void assign(T desired) {
    if (same(value_, desired)) detail::AtomicCore::unchanged();
    value_ = desired;
  }
  template <class Change>
  T update(Order order, Change change) {
    Operation operation(*this, detail::Op::update, order, order);
    const T before = value_;
    assign(change(before));
    describe("from {} to {}", before, value_);
    operation.wrote = true;
    return before;
  }
  bool compare_exchange(T& expected, T desired, bool weak, Order success, Order failure) {
    Operation operation(*this, detail::Op::update, success, failure, &expected);
    const T seen = value_;
    operation.wrote = same(seen, expected) && !(weak && detail::AtomicCore::fails_spuriously());
    assign(operation.wrote ? desired : seen);
    describe("from {} to {}", seen, value_);
    if (!operation.wrote) expected = seen;
    return operation.wrote;
  }

  mutable T value_;
  mutable detail::AtomicCore core_;
};

}  // namespace heddle
