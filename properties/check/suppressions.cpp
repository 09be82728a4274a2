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

}  // namespace

std::vector<std::string> read_suppressions(const std::string& path) {
  std::vector<std::string> patterns;
  if (path.empty()) return patterns;
  std::istringstream lines(read_text_file(path, std::uint64_t{1} << 20));
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line = std::string(trimmed(line));
    if (line.empty() || line.starts_with('#')) continue;
    patterns.emplace_back(line.starts_with("race:") ? trimmed(std::string_view(line).substr(5))
                                                    : "");
    if (patterns.back().empty())
      throw InputError(
          fmt::format("{}:{}: expected race:PATTERN, but found \"{}\"", path, number, line));
  }
  return patterns;
}

bool is_suppressed(const SourceFrame& frame, const std::vector<std::string>& patterns) {
  const auto matches = [&](std::string_view pattern) {
    return occurs(pattern, frame.function) || occurs(pattern, frame.file);
  };
  return !frame.is_heddles() &&
         (std::ranges::any_of(shipped, matches) || std::ranges::any_of(patterns, matches));
}

}  // namespace heddle::detail
