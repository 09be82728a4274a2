#include "plain/disk/losses.hpp"

#include <array>

#include "kernel/choosing.hpp"

namespace heddle::detail::plain::disk {

Cause Cause::now() {
  const Execution& run = this_thread->run;
  return {run.boot->steps_before + run.steps(),
          run.journal != nullptr ? run.journal->backtrace_of(this_thread->task) : 0};
}

LossPattern::LossPattern(Rng& rng) : keeps_length(rng.one_in(2)), seed_(rng.next()) {
  using enum Shape;
  constexpr std::array shapes{nothing, everything, tail, tail, one, one, scattered, scattered};
  shape_ = shapes[rng.below(shapes.size())];
}

bool LossPattern::loses(std::uint64_t change, std::uint64_t changes, std::uint64_t part,
                        std::uint64_t parts) const {
  Rng rng(seed_);
  const std::uint64_t pivot = rng.one_in(3) ? changes - 1 : rng.below(changes);
  switch (shape_) {
    case Shape::nothing:
    case Shape::everything:
      return shape_ == Shape::everything;
    case Shape::tail:
    case Shape::one:
      return change == pivot ? tears(change, part, parts) : change > pivot && shape_ == Shape::tail;
    default:
      return derive(seed_, change) % 8 <= rng.below(7) && tears(change, part, parts);
  }
}

// A change is lost whole, from some part on, up to some part, in one part, or here and there.
bool LossPattern::tears(std::uint64_t change, std::uint64_t part, std::uint64_t parts) const {
  const std::uint64_t seed = derive(~seed_, change);
  Rng rng(seed);
  const std::uint64_t pivot = rng.below(parts);
  const std::array ways{true,          true,          part >= pivot,
                        part <= pivot, part == pivot, part == pivot || derive(seed, part) % 2 == 0};
  return ways[rng.below(ways.size())];
}

std::uint64_t choose_loss(FaultId fault, std::uint64_t drawn, std::uint64_t bound) {
  return bound != 0 ? choose_fault(this_thread->run, {fault, std::nullopt, drawn}, bound) : 0;
}

}  // namespace heddle::detail::plain::disk
