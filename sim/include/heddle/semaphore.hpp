#pragma once

#include <cstddef>
#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>

namespace heddle {

/// Like `std::counting_semaphore`. The members that can wait are cancellation points.
class Semaphore {
 public:
  constexpr explicit Semaphore(std::ptrdiff_t permits, const char* name = nullptr) noexcept
      : permits_(permits), available_{.open = permits > 0}, object_("semaphore", name) {}

  static constexpr std::ptrdiff_t max() noexcept { return PTRDIFF_MAX; }

  void acquire() { try_acquire_until({}); }
  bool try_acquire();
  bool try_acquire_until(detail::Deadline when);
  bool try_acquire_for(detail::Timeout span) { return try_acquire_until(detail::Deadline(span)); }
  void release(std::ptrdiff_t permits = 1);

 private:
  bool take(detail::Op op, detail::Nanos deadline);

  std::ptrdiff_t permits_;
  detail::Gate available_;
  detail::Object object_;
};

}  // namespace heddle
