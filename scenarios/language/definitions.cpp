#include "language/definitions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "language/fields.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t max_written_out_steps = 500'000;
constexpr std::size_t max_written_out_depth = 48;

}  // namespace

void Definitions::read(const Node& map) {
  if (map.is_blank() || !require_map(map, "names, each with its list of steps", diagnostics_))
    return;
  for (const Node::Entry& entry : map.entries) {
    if (indices_.try_emplace(folded(entry.key.text), definitions_.size()).second) {
      definitions_.push_back({entry.key.text, &entry});
    } else if (!entry.merged) {
      diagnostics_.error(
          entry.key.at,
          fmt::format("duplicate key \"{}\": letter case makes no difference", entry.key.text));
    }
  }
}

void Definitions::enter_step() {
  ++size_;
  deepest_ = std::max(deepest_, ++depth_);
}

bool Definitions::is_within_limits(Position at) {
  if (!over_limit_ && (size_ > max_written_out_steps || deepest_ > max_written_out_depth)) {
    over_limit_ = true;
    diagnostics_.error(
        at, fmt::format("with every \"do\" written out, this is over the limit of {}",
                        size_ > max_written_out_steps
                            ? fmt::format("{} steps", max_written_out_steps)
                            : fmt::format("{} steps inside each other", max_written_out_depth)));
  }
  return !over_limit_;
}

std::shared_ptr<const Steps> Definitions::steps_of(const Node& name,
                                                   ExpressionCompiler::Nesting nesting,
                                                   const Compile& compile) {
  const auto index = indices_.find(folded(name.text));
  if (index == indices_.end()) {
    diagnostics_.error(
        name.at,
        fmt::format("\"define\" has no \"{}\"{}", name.text,
                    definitions_.empty() ? "" : suggestion(name.text, names_of(definitions_))));
    return nullptr;
  }
  Definition& definition = definitions_[index->second];
  if (const auto first = std::ranges::find(open_, definition.name); first != open_.end()) {
    diagnostics_.error(name.at,
                       fmt::format("these steps go round in a circle: {} does {}",
                                   fmt::join(first, open_.end(), " does "), definition.name));
    return nullptr;
  }
  if (!is_within_limits(name.at)) return nullptr;
  Compiled& compiled = definition.compiled[nesting.repeats != 0];
  if (compiled.steps == nullptr) {
    const std::size_t size = size_;
    const std::size_t deepest = std::exchange(deepest_, depth_);
    open_.push_back(definition.name);
    compiled.steps = std::make_shared<const Steps>(compile(definition.entry->value));
    open_.pop_back();
    compiled.size = std::exchange(size_, size) - size;
    compiled.depth = std::exchange(deepest_, deepest) - depth_;
  }
  size_ += compiled.size;
  deepest_ = std::max(deepest_, depth_ + compiled.depth);
  return is_within_limits(name.at) ? compiled.steps : nullptr;
}

std::vector<const Node::Entry*> Definitions::unused() const {
  std::vector<const Node::Entry*> entries;
  for (const Definition& definition : definitions_) {
    if (definition.compiled.empty()) entries.push_back(definition.entry);
  }
  return entries;
}

}  // namespace heddle::detail
