#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reader/diagnostics.hpp"

namespace heddle::detail {

inline constexpr std::size_t max_rows = 100'000;

struct TableCell {
  std::string text;
  Position at;
};

struct Table {
  char separator = ',';
  std::vector<TableCell> header;
  std::vector<std::vector<TableCell>> rows;  ///< Each as long as the header.
};

/// Finds the separator and the header by the columns that are `wanted`, as `folded` spells them,
/// and leaves out titles and empty rows. Gives nothing if there are errors.
std::optional<Table> read_csv(const Source& source, const std::set<std::string>& wanted,
                              Diagnostics& diagnostics);

}  // namespace heddle::detail
