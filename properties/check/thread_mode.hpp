#pragma once

#include <memory>
#include <set>
#include <string>

#include "kernel/thread_runtime.hpp"
#include "supervision/supervised_runner.hpp"

namespace heddle::detail {

/// The runtime for plain threads, or null in a program that is not instrumented. A program is
/// linked with one of two definitions: real_threads.cpp or simulated_threads.cpp.
std::unique_ptr<ThreadRuntime> make_thread_runtime(const RunMode& mode);
/// Whether the program is instrumented.
bool simulates_threads();
/// The names of the parts of an instrumented program that were built without instrumentation, as
/// far as its runs have shown. For such a program, uninstrumented_parts.cpp has the definition.
std::set<std::string> uninstrumented_parts(bool whole_program);

}  // namespace heddle::detail
