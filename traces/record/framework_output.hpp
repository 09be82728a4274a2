// Reading what a test framework has printed with its default reporter.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernel/rules.hpp"

namespace heddle::detail {

struct FrameworkFailure {
  std::string file;  ///< "" if the framework does not know.
  int line = 0;
  std::string message;
};

std::optional<FrameworkFailure> first_failure_in(std::string_view output, Framework framework);

/// Whether the framework says that it has run no test.
bool ran_no_test(std::string_view output, Framework framework);

/// Has a value if the framework says that a test has skipped itself.
std::optional<std::string> reason_for_skip(std::string_view output, Framework framework);

/// "queue_test.cpp:12: the message"
std::string headline_of(const FrameworkFailure& failure);

}  // namespace heddle::detail
