#include "record/framework_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <initializer_list>

#include "render/words.hpp"

namespace heddle::detail {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Reads "FILE:LINE" + `mark` + the message. That ends at the first of `ends`.
std::optional<FrameworkFailure> entry_marked(std::string_view output, std::string_view mark,
                                             std::initializer_list<std::string_view> ends) {
  constexpr std::size_t longest_message = 2000;
  for (std::size_t at = output.find(mark); at != std::string_view::npos;
       at = output.find(mark, at + 1)) {
    std::string_view place = output.substr(0, at);
    place.remove_prefix(place.rfind('\n') + 1);
    FrameworkFailure entry;
    // GoogleTest's words for an exception or a mock that it cannot place.
    if (!place.ends_with("unknown file")) {
      const std::size_t colon = place.rfind(':');
      const auto [end, error] =
          std::from_chars(place.begin() + (colon + 1), place.end(), entry.line);
      if (colon == std::string_view::npos || error != std::errc() || end != place.end()) continue;
      entry.file = place.substr(0, colon);
    }
    // With the line break that an end may begin with.
    std::string_view text = output.substr(at + mark.size() - 1, longest_message);
    for (const std::string_view end : ends) text = text.substr(0, text.find(end));
    // Without the first line of the next entry.
    if (const std::size_t next = text.find(mark); next != std::string_view::npos)
      text = text.substr(0, text.rfind('\n', next));
    text.remove_prefix(std::min(text.find_first_not_of(" \n"), text.size()));
    entry.message = text.substr(0, text.find_last_not_of(" \n") + 1);
    return entry;
  }
  return std::nullopt;
}

}  // namespace

std::optional<FrameworkFailure> first_failure_in(std::string_view output, Framework framework) {
  switch (framework) {
    case Framework::gtest:
      return entry_marked(output, ": Failure\n", {"\n[  ", "\nStack trace:"});
    case Framework::catch2:
    case Framework::catch2_v3:
      return entry_marked(output, ": FAILED:\n", {"\n\n"});
    case Framework::doctest: {
      const std::string_view fatal = ": FATAL ERROR: ";
      const std::string_view usual = ": ERROR: ";
      return entry_marked(output, output.find(fatal) < output.find(usual) ? fatal : usual,
                          {"\n\n"});
    }
    default:
      return std::nullopt;
  }
}

bool ran_no_test(std::string_view output, Framework framework) {
  if (framework == Framework::gtest) return contains(output, "[==========] 0 tests from 0 test ");
  if (framework == Framework::doctest) {
    const std::string_view mark = "\n[doctest] test cases:";
    const std::size_t at = output.rfind(mark);
    return at != std::string_view::npos &&
           trimmed(output.substr(at + mark.size())).starts_with("0 |");
  }
  return framework != Framework::none && contains(output, "=\nNo tests ran\n");
}

std::optional<std::string> reason_for_skip(std::string_view output, Framework framework) {
  std::optional<FrameworkFailure> entry;
  if (framework == Framework::gtest && contains(output, "\n[  SKIPPED ] ")) {
    entry = entry_marked(output, ": Skipped\n", {"\n[  "});
  } else if (framework == Framework::catch2_v3 && contains(output, "\ntest cases: 1 | 1 skipped")) {
    entry = entry_marked(output, ": SKIPPED:\n", {"\n\n"});
    const std::string_view preamble = "explicitly with message:\n";
    if (entry && entry->message.starts_with(preamble)) entry->message.erase(0, preamble.size());
  } else {
    return std::nullopt;
  }
  return entry && !entry->message.empty() ? std::string(trimmed(entry->message))
                                          : "the test skips itself";
}

std::string headline_of(const FrameworkFailure& failure) {
  if (failure.file.empty()) return failure.message;
  return fmt::format("{}:{}: {}", std::filesystem::path(failure.file).filename().string(),
                     failure.line, failure.message);
}

}  // namespace heddle::detail
