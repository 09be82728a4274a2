#pragma once

#include <fmt/format.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>
#include <string_view>
#include <type_traits>

namespace heddle {
namespace detail {

/// The steps of an atomic, whatever its type. `heddle::Atomic` holds one, and for the atomics of
/// instrumented code there is one for each address.
class AtomicCore {
 public:
  constexpr explicit AtomicCore(const char* name) noexcept : object_("atomic", name) {}
  constexpr AtomicCore(const char* kind, std::uint64_t key) noexcept
      : object_(kind, nullptr, key) {}

  void step(Op op);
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

/// Like `std::atomic`. Every operation is one step, and sequentially consistent whatever order is
/// named. None is a cancellation point.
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

  T load(Order = seq_cst) const {
    core_.step(detail::Op::load);
    describe("-> {}", value_, value_);
    return value_;
  }
  operator T() const { return load(); }

  void store(T desired, Order = seq_cst) {
    core_.step(detail::Op::store);
    describe("= {}", desired, desired);
    assign(desired);
  }
  T operator=(T desired) {  // NOLINT(misc-unconventional-assign-operator): as in std::atomic
    store(desired);
    return desired;
  }

  T exchange(T desired, Order = seq_cst) {
    return update([&](T) { return desired; });
  }
  bool compare_exchange_strong(T& expected, T desired, Order = seq_cst, Order = seq_cst) {
    return compare_exchange(expected, desired, false);
  }
  /// The search chooses when this fails although the value is the expected one.
  bool compare_exchange_weak(T& expected, T desired, Order = seq_cst, Order = seq_cst) {
    return compare_exchange(expected, desired, true);
  }

  // clang-format off
  T fetch_add(difference_type n, Order = seq_cst) requires adds { return update([&](T v) { return plus(v, n); }); }
  T fetch_sub(difference_type n, Order = seq_cst) requires adds { return update([&](T v) { return minus(v, n); }); }
  T fetch_and(T n, Order = seq_cst) requires integer { return update([&](T v) { return T(v & n); }); }
  T fetch_or(T n, Order = seq_cst) requires integer { return update([&](T v) { return T(v | n); }); }
  T fetch_xor(T n, Order = seq_cst) requires integer { return update([&](T v) { return T(v ^ n); }); }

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

  void wait(T old, Order = seq_cst) const {
    for (core_.step(detail::Op::watch); same(value_, old); core_.step(detail::Op::watch)) {
      core_.sleep();
    }
  }
  void notify_one() { core_.wake(1); }
  void notify_all() { core_.wake(detail::AtomicCore::all); }

 private:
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
  static bool is_address(auto number) { return (number >> 40) > 0 && (number >> 48) == 0; }
  static void describe(std::string_view format, const T& first, const T& second) {
    if constexpr (std::is_arithmetic_v<T>) {
      if (!detail::recording()) return;
      using Shown = std::conditional_t<std::is_same_v<T, bool>, bool, decltype(+first)>;
      const Shown from = first;  // NOLINT(bugprone-signed-char-misuse)
      const Shown to = second;   // NOLINT(bugprone-signed-char-misuse)
      if constexpr (integer && sizeof(T) == sizeof(void*)) {
        // It may be an address, which differs from run to run.
        if (is_address(from) || is_address(to)) return;
      }
      detail::AtomicCore::describe(fmt::vformat(format, fmt::make_format_args(from, to)));
    }
  }

  void assign(T desired) {
    if (same(value_, desired)) detail::AtomicCore::unchanged();
    value_ = desired;
  }
  template <class Change>
  T update(Change change) {
    core_.step(detail::Op::update);
    const T before = value_;
    assign(change(before));
    describe("from {} to {}", before, value_);
    return before;
  }
  bool compare_exchange(T& expected, T desired, bool weak) {
    bool swapped = false;
    const T seen = update([&](T value) {
      swapped = same(value, expected) && !(weak && detail::AtomicCore::fails_spuriously());
      return swapped ? desired : value;
    });
    if (!swapped) expected = seen;
    return swapped;
  }

  T value_;
  mutable detail::AtomicCore core_;
};

}  // namespace heddle
