#include <heddle/detail/show.hpp>

#include "base/duration_text.hpp"
#include "kernel/execution.hpp"

namespace heddle::detail {

std::string shown(Show show, const void* value) {
  constexpr std::size_t longest = 200;
  Execution& run = *current_run;
  std::string text;
  // A value may hold addresses, so a journal that is only compared with another goes without.
  if (!run.reporting()) return text;
  run.watches.glance([&] { run.journal->inspect([&] { text = show(value); }); });
  if (text.size() <= longest) return text;
  std::size_t end = longest;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
  return text.substr(0, end) + "...";
}

void show_in_step(Show show, const void* value) {
  if (const std::string text = shown(show, value); !text.empty())
    current_run->journal->current_step().text += ": " + text;
}

std::string show_nanoseconds(std::int64_t count) { return duration_text(count); }

}  // namespace heddle::detail
