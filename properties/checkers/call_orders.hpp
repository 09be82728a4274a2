// Lowe's just-in-time linearization: a call is placed in the order only once it, or a call that
// overlaps it, has returned.
#pragma once

#include <algorithm>
#include <heddle/linearizable.hpp>
#include <map>
#include <optional>

namespace heddle::detail {

/// The orders in which the calls so far may have taken effect.
class CallOrders {
 public:
  static constexpr std::size_t most_orders = 20'000;

  struct Call {
    Linearizer::Effect effect;
    Linearizer::Equal same_result;
    bool is_unknown = false;  ///< It will never return.
  };

  CallOrders(std::any initial, Linearizer::Equal same_model)
      : same_model_(same_model), worlds_{{std::move(initial)}} {}

  void begin(std::uint64_t id, Call call) { open_[id] = std::move(call); }
  /// Puts the call in every place that it can have. False if that makes over `most_orders`.
  [[nodiscard]] bool place(std::uint64_t id);
  /// After `place`: keeps the orders in which the call has this result. If there is none, it keeps
  /// all that have the call, and gives the result of one.
  std::optional<std::any> demand(std::uint64_t id, const std::any& result);
  /// After `place`: the call is over.
  void forget(std::uint64_t id);
  /// The call will never return, and may take effect at any time.
  void leave_open(std::uint64_t id);

 private:
  /// One order, and the state that it leaves.
  struct World {
    [[nodiscard]] bool includes(std::uint64_t call) const {
      return results.contains(call) || std::ranges::binary_search(unknowns, call);
    }
    void add_unknown(std::uint64_t call) {
      unknowns.insert(std::ranges::upper_bound(unknowns, call), call);
    }

    std::any model;
    std::map<std::uint64_t, std::any> results{};  ///< Of the open calls that it includes.
    std::vector<std::uint64_t> unknowns{};        ///< The same for those that are unknown. Sorted.
  };

  void add(World world);
  void merge_worlds();

  Linearizer::Equal same_model_;
  std::vector<World> worlds_;
  std::map<std::uint64_t, Call> open_;
};

}  // namespace heddle::detail
