#pragma once

#include <cstdint>
#include <vector>

#include "base/rng.hpp"
#include "kernel/outcome.hpp"
#include "strategies/plan.hpp"

namespace heddle::detail {

/// A failing run, in a form in which faults can be taken out and moved. Unlike a plan it has the
/// picks in the order of the run, and they still find their task when a restart comes or goes.
class FaultScript {
 public:
  explicit FaultScript(const Outcome& failure);

  [[nodiscard]] Plan plan() const;
  /// The faults that strike, in order.
  [[nodiscard]] std::vector<Pick> strikes() const;
  /// Losses of what was not durable are left out: the moment of the power loss decides those.
  [[nodiscard]] std::size_t count_opportunities() const;

  /// Takes out `count` strikes, from number `first`. With `closes_gap`, the later ones come sooner
  /// by the stretch in which those struck, as befits faults that only held the run up.
  void cut(std::size_t first, std::size_t count, bool closes_gap);
  /// Takes out every strike of the same fault as `strike`.
  void cut_all_like(const Pick& strike);
  /// Makes a few random changes, which add no fault. Some fault must strike.
  void vary(Rng& rng);

 private:
  struct Line : Pick {
    std::uint64_t bound = 0;
  };

  template <class Test>
  [[nodiscard]] std::vector<std::size_t> lines_where(Test test) const;
  /// The line after a strike and its details.
  [[nodiscard]] std::size_t end_of_strike(std::size_t line) const;
  /// Drops `eighths` in 8 of the opportunities that each task passes up between these lines.
  void hasten(std::size_t begin, std::size_t end, std::uint64_t eighths);

  void cut_some(Rng& rng);
  void shift_later_strikes(Rng& rng);
  void move_strike(Rng& rng);
  void replace_strike(Rng& rng);
  void change_strength(Rng& rng);
  void change_input(Rng& rng);

  std::vector<Turn> turns_;
  std::vector<Line> lines_;
};

}  // namespace heddle::detail
