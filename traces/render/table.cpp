#include "render/table.hpp"

#include <algorithm>

#include "render/words.hpp"

namespace heddle::detail {

std::string table_text(const std::vector<TableLine>& lines, std::size_t numbers) {
  constexpr std::size_t widest_column = 70;
  std::vector<std::size_t> widths;
  for (const TableLine& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t column = 0; column < line.size(); ++column) {
      if (const std::size_t width = width_of(line[column]); width <= widest_column)
        widths[column] = std::max(widths[column], width);
    }
  }
  std::string text;
  for (const TableLine& line : lines) {
    for (std::size_t column = 0; column < line.size(); ++column) {
      const std::string& cell = line[column];
      const std::string room(widths[column] - std::min(widths[column], width_of(cell)), ' ');
      text += "  " + (column < numbers ? room + cell : cell + room);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace heddle::detail
