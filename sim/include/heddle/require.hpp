// What a test says about a run.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <heddle/detail/object.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace heddle {
namespace detail {

void violate(std::string_view property, std::string message);
void add_note(std::string text);

}  // namespace detail

/// Fails the run, under the name `property`, unless `condition` holds. It returns from a failure
/// only when a scenario has left that property out.
template <class... Args>
void require(bool condition, std::string_view property, fmt::format_string<Args...> format,
             Args&&... args) {
  if (!condition) [[unlikely]] {
    detail::violate(property, fmt::format(format, std::forward<Args>(args)...));
  }
}

inline void require(bool condition, std::string_view property) {
  require(condition, property, "does not hold");
}

/// Adds a line to the story of a failing run. It is formatted only for that run.
template <class... Args>
void note(fmt::format_string<Args...> format, Args&&... args) {
  if (detail::recording()) detail::add_note(fmt::format(format, std::forward<Args>(args)...));
}

/// Adds a point to a curve on the page of a failing run, with a line at `limit` if one is given.
void plot(std::string_view name, double value, std::optional<double> limit = {});

/// Names a situation that some runs should reach. The report counts the runs in which `condition`
/// was true at least once, and points out a situation that none reached.
void sometimes(bool condition, std::string_view situation);

enum class When {
  every_step,  ///< Between any two steps.
  idle,  ///< When no task can run: before time moves, `settle` returns or a deadlock is named.
};

/// Runs a check for as long as it lives. Inside the check, atomics and locks take no steps. A
/// failure is ignored if the check passed through a lock that some task holds.
class Watch {
 public:
  Watch(When when, std::function<void()> check);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

 private:
  std::function<void()> check_;
};

}  // namespace heddle
