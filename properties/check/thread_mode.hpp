#pragma once

#include <memory>

#include "kernel/thread_runtime.hpp"
#include "supervision/supervised_runner.hpp"

namespace heddle::detail {

/// The runtime for plain threads, or null in a program that is not instrumented. A program is
/// linked with one of two definitions: real_threads.cpp or simulated_threads.cpp.
std::unique_ptr<ThreadRuntime> make_thread_runtime(const RunMode& mode);
/// Whether the program is instrumented.
bool simulates_threads();

}  // namespace heddle::detail
