#pragma once

#include <filesystem>
#include <functional>
#include <heddle/check.hpp>

#include "format/trace.hpp"

namespace heddle::detail {

/// Eight hex digits.
std::string checksum_of(std::string_view text);

/// NAME-PROPERTY-TEST-FAILURE.trace, which is harmless whatever the trace's name holds. TEST is a
/// checksum of what was run, and FAILURE one of where and how it failed. So the name is the same
/// only when the same thing fails in the same way again.
std::filesystem::path trace_file_name(const Trace& trace);

/// Call it when a search has reported `failure`, and has saved `interim`, if not null, before
/// shrinking. Removes the traces that are of no more use.
void remove_outdated_traces(const Failure& failure, const Failure* interim);

/// Whether a trace whose origin is `saved` is one of `origin`.
bool is_trace_of(const Origin& saved, const Origin& origin);

/// The traces in `folder`, or below it, that have the kind and name of `origin`, without their
/// events. For each file that cannot be read, the reason is added to `problems`.
std::vector<Trace> traces_of(const Origin& origin, const std::filesystem::path& folder,
                             std::vector<std::string>& problems);

/// A warning for each trace of that `kind` in the regressions `folder` that is not `accounted_for`.
std::vector<Warning> unmatched_trace_warnings(
    const std::filesystem::path& folder, std::string_view kind,
    const std::function<bool(const Origin& saved)>& accounted_for);

/// Whether a trace of a check or of a program is one for another program than `program`, or for one
/// of its tests that `arguments` may have left out.
bool is_for_another_command(const Origin& saved, const std::filesystem::path& program,
                            const std::vector<std::string>& arguments);

}  // namespace heddle::detail
