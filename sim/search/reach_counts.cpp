#include "search/reach_counts.hpp"

namespace heddle::detail {
namespace {

void add_error(std::map<std::string, std::uint64_t>& errors, const std::string& text,
               std::uint64_t runs) {
  errors[text] += runs;
  if (errors.size() > ReachCounts::most_errors) errors.erase(std::prev(errors.end()));
}

void add_ranges(std::vector<Span>& ranges, const std::vector<Span>& more) {
  if (ranges.size() < more.size()) ranges.resize(more.size());
  for (std::size_t index = 0; index < more.size(); ++index) ranges[index].add(more[index]);
}

}  // namespace

void ReachCounts::add(const Reach& run) {
  for (const std::size_t mark : run.marks) {
    if (mark >= marks.size()) marks.resize(mark + 1);
    ++marks[mark];
  }
  for (const auto& [mark, text] : run.errors) add_error(errors[mark], text, 1);
  add_ranges(ranges, run.ranges);
  for (const Situation& fault : run.faults) faults[fault.name] += fault.reached ? 1 : 0;
}

void ReachCounts::add(const ReachCounts& other) {
  if (marks.size() < other.marks.size()) marks.resize(other.marks.size());
  for (std::size_t mark = 0; mark < other.marks.size(); ++mark) marks[mark] += other.marks[mark];
  for (const auto& [mark, texts] : other.errors) {
    for (const auto& [text, runs] : texts) add_error(errors[mark], text, runs);
  }
  add_ranges(ranges, other.ranges);
  for (const auto& [name, runs] : other.faults) faults[name] += runs;
}

}  // namespace heddle::detail
