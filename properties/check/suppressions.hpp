// Suppressions, as ThreadSanitizer reads them. Rules and traces keep each as a string: the pattern
// alone for `race`, and else a space, the kind, a colon and the pattern.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "record/symbolizer.hpp"

namespace heddle::detail {

enum class SuppressionKind : std::uint8_t { race, race_top, called_from_lib };

/// Those in `text` that bear on data races. `source` names it in errors. Throws `InputError`.
std::vector<std::string> parse_suppressions(const std::string& text, std::string_view source);

/// The same for a file; none for an empty path.
std::vector<std::string> read_suppressions(const std::string& path);

/// Whether one of this kind matches the name of a function, a variable, a file or a module.
bool is_suppressed(std::string_view name, SuppressionKind kind,
                   const std::vector<std::string>& suppressions);

/// Whether the frame belongs to a library that races by design.
bool races_by_design(const SourceFrame& frame);

}  // namespace heddle::detail
