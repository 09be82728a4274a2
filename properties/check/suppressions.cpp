#include "check/suppressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "format/files.hpp"
#include "format/input_error.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

/// Code that races by design. Boost.Lockfree's spsc_queue does not.
constexpr auto shipped = std::to_array<std::string_view>(
    {"boost/lockfree/queue.hpp", "boost/lockfree/stack.hpp", "boost/lockfree/detail/freelist.hpp",
     "bits/shared_ptr_atomic.h"});

/// Whether `pattern`, in which `*` stands for any text, occurs in `text`.
bool occurs(std::string_view pattern, std::string_view text) {
  while (!pattern.empty()) {
    const std::string_view piece = pattern.substr(0, pattern.find('*'));
    const std::size_t found = text.find(piece);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + piece.size());
    pattern.remove_prefix(std::min(pattern.size(), piece.size() + 1));
  }
  return true;
}

/// The same, with a `^` at the start or a `$` at the end tying it to that end of `text`.
bool occurs_anchored(std::string_view pattern, std::string_view text) {
  const bool at_start = pattern.starts_with('^');
  const bool at_end = pattern.ends_with('$');
  if (!at_start && !at_end) return false;
  if (at_start) pattern.remove_prefix(1);
  if (at_end) pattern.remove_suffix(1);
  if (at_start) {
    const std::string_view first = pattern.substr(0, pattern.find('*'));
    if (!text.starts_with(first)) return false;
    if (at_end && first.size() == pattern.size()) return text == first;
    text.remove_prefix(first.size());
    pattern.remove_prefix(first.size());
  }
  if (at_end) {
    const std::string_view last = pattern.substr(pattern.rfind('*') + 1);
    if (!text.ends_with(last)) return false;
    text.remove_suffix(last.size());
    pattern.remove_suffix(last.size());
  }
  return occurs(pattern, text);
}

/// A symbol's name as it stands in the source: without parameters, and without what compilers add
/// to their copies of a function and to static variables, as in `f.part.0` and `count.1`.
std::string_view bare_name(std::string_view name) {
  if (name.find('/') != std::string_view::npos) return name;
  name = name.substr(0, name.find(" [clone "));
  const std::size_t end = name.rfind(')');
  if (end == std::string_view::npos) return name.substr(0, name.find('.'));
  int depth = 0;
  for (std::size_t index = end + 1; index-- > 0;) {
    depth += name[index] == ')' ? 1 : name[index] == '(' ? -1 : 0;
    if (depth == 0)
      return name.find("::", end) == std::string_view::npos ? name.substr(0, index) : name;
  }
  return name;
}

std::string_view prefix_of(SuppressionKind kind) {
  constexpr auto prefixes =
      std::to_array<std::string_view>({"", " race_top:", " called_from_lib:"});
  return prefixes[static_cast<std::size_t>(kind)];
}

}  // namespace

std::vector<std::string> parse_suppressions(const std::string& text, std::string_view source) {
  // These are for reports that only ThreadSanitizer makes.
  constexpr auto others =
      std::to_array<std::string_view>({"deadlock", "mutex", "thread", "signal"});
  std::vector<std::string> suppressions;
  std::istringstream lines(text);
  std::size_t number = 0;
  for (std::string whole; std::getline(lines, whole);) {
    ++number;
    const std::string_view line = trimmed(whole);
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view kind = line.substr(0, line.find(':'));
    const std::string_view pattern = trimmed(line.substr(std::min(line.size(), kind.size() + 1)));
    if (!pattern.empty() && kind == "race") {
      suppressions.emplace_back(pattern);
    } else if (!pattern.empty() && (kind == "race_top" || kind == "called_from_lib")) {
      suppressions.push_back(fmt::format(" {}:{}", kind, pattern));
    } else if (pattern.empty() || std::ranges::count(others, kind) == 0) {
      throw InputError(fmt::format(
          "{}:{}: expected race:PATTERN, but found \"{}\"; the other kinds are race_top, "
          "called_from_lib, deadlock, mutex, thread and signal",
          source, number, line));
    }
  }
  return suppressions;
}

std::vector<std::string> read_suppressions(const std::string& path) {
  if (path.empty()) return {};
  return parse_suppressions(read_text_file(path, std::uint64_t{1} << 20), path);
}

bool is_suppressed(std::string_view name, SuppressionKind kind,
                   const std::vector<std::string>& suppressions) {
  return !name.empty() && std::ranges::any_of(suppressions, [&](std::string_view pattern) {
    if (!pattern.starts_with(prefix_of(kind))) return false;
    pattern.remove_prefix(prefix_of(kind).size());
    // `^` and `$` are also letters of names, such as `operator^` and Clang's `$_0`.
    return !pattern.starts_with(' ') && (occurs(pattern, name) || occurs_anchored(pattern, name) ||
                                         occurs_anchored(pattern, bare_name(name)));
  });
}

bool races_by_design(const SourceFrame& frame) {
  return std::ranges::any_of(shipped,
                             [&](std::string_view file) { return occurs(file, frame.file); });
}

}  // namespace heddle::detail
