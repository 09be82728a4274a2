#pragma once

#include <utility>

namespace heddle {

/// Calls a function when its scope ends, also by an exception or a cancellation. If that function
/// waits, it needs a `Shield`, like any destructor.
template <class Function>
class OnExit {
 public:
  [[nodiscard]] explicit OnExit(Function function) : function_(std::move(function)) {}
  OnExit(const OnExit&) = delete;
  OnExit& operator=(const OnExit&) = delete;
  ~OnExit() { function_(); }

 private:
  Function function_;
};

}  // namespace heddle
