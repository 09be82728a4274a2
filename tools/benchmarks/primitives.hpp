#pragma once

#include <heddle/condition_variable.hpp>
#include <heddle/task.hpp>

#include "benchmarks/workloads.hpp"

namespace heddle::bench {

struct Primitives {
  using Mutex = heddle::Mutex;
  using Condition = ConditionVariable;
  using Clock = heddle::Clock;
  template <class Function>
  static Task start(Function function) {
    return spawn("task", function);
  }
  static void sleep(std::chrono::milliseconds span) { sleep_for(span); }
};

}  // namespace heddle::bench
