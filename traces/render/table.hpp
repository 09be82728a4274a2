#pragma once

#include <string>
#include <vector>

namespace heddle::detail {

using TableLine = std::vector<std::string>;

/// Lines up the cells, indented by two spaces. The first `numbers` columns are aligned right. A
/// very wide cell pushes on the rest of its own line, and leaves the others alone.
std::string table_text(const std::vector<TableLine>& lines, std::size_t numbers);

}  // namespace heddle::detail
