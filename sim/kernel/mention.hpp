#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::detail {

/// A place in the code that a text speaks of. If its source line is known, that belongs at
/// `offset`.
struct Mention {
  /// What goes before the line: " at ", or ", taken at ".
  enum Lead : std::uint8_t { at, taken };

  std::size_t offset = 0;
  std::uint32_t backtrace = 0;  ///< An index into the journal's backtraces.
  Lead lead = at;
};

}  // namespace heddle::detail
