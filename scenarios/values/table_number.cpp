#include "values/table_number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "values/spelling.hpp"

namespace heddle::detail {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// Runs of digits, and the marks between them.
struct Groups {
  std::vector<std::string_view> runs;
  std::vector<std::string_view> marks;
  std::string_view rest;
};

Groups split(std::string_view text) {
  constexpr auto marks =
      std::to_array<std::string_view>({".", ",", " ", "'", "\u2019", "\u00a0", "\u202f"});
  Groups groups;
  while (true) {
    groups.runs.push_back(text.substr(0, text.find_first_not_of(decimal_digits)));
    text.remove_prefix(groups.runs.back().size());
    const auto* mark = std::ranges::find_if(marks, [&](std::string_view it) {
      return text.starts_with(it) && text.substr(it.size()).find_first_of(decimal_digits) == 0;
    });
    if (mark == marks.end()) break;
    groups.marks.push_back(*mark);
    text.remove_prefix(mark->size());
  }
  groups.rest = text;
  return groups;
}

/// Whether the first `count` marks stand between thousands.
bool groups_thousands(const Groups& groups, std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    if (groups.marks[index] != groups.marks[0] || groups.runs[index + 1].size() != 3) return false;
  }
  return count == 0 || (groups.runs[0].size() <= 3 && !groups.runs[0].starts_with('0'));
}

}  // namespace

std::string with_plain_number(const std::string& cell, char separator) {
  const std::size_t sign = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
  const Groups groups = split(std::string_view(cell).substr(sign));
  if (groups.runs[0].empty() || groups.marks.empty()) return cell;

  const std::size_t count = groups.marks.size();
  const std::string_view last = groups.marks.back();
  const bool fraction = (last == "." || last == ",") && (count == 1 || groups.marks[0] != last);
  if (!groups_thousands(groups, fraction ? count - 1 : count)) return cell;
  // Spreadsheets that write semicolons do so because their decimal mark is the comma.
  if (fraction && groups_thousands(groups, count) && last != (separator == ';' ? "," : ".")) {
    const std::string_view fraction_mark = separator == ';' ? "," : ".";
    throw BadValue(fmt::format(
        "\"{0}\" is ambiguous: \"{1}\" may be a decimal mark or stand between thousands; write "
        "{2}{3}{4} or {2}{4}",
        cell, last, groups.runs[0], fraction_mark, groups.runs[1]));
  }
  std::string plain = cell.substr(0, sign);
  for (std::size_t index = 0; index <= count; ++index)
    (plain += fraction && index == count ? "." : "") += groups.runs[index];
  return plain += groups.rest;
}

}  // namespace heddle::detail
