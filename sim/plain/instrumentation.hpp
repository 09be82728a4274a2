// Which parts of the program were compiled without heddle's instrumentation.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "kernel/outcome.hpp"

namespace heddle::detail::plain {

/// The constructor of an instrumented file, which is at `address`, has run.
void note_instrumented_file(std::uintptr_t address);

/// Looks at the libraries that are loaded, because one is about to be unloaded.
void note_libraries_before_unloading(bool whole_program);

/// For the end of a run of a whole program, whose process alone knows what it has loaded. If
/// nothing in it was instrumented, the run loses its verdict.
void add_instrumentation_to(Outcome& outcome);

/// Takes over what a forked run has seen.
void learn_instrumentation_from(const Outcome& outcome);

/// The file names of the program's uninstrumented libraries, those that its runs have loaded too.
/// The C and C++ runtimes are left out, and so is what only heddle needs.
std::set<std::string> uninstrumented_modules(bool whole_program);

}  // namespace heddle::detail::plain
