// Small programs over two atomics, and a brute-force enumeration of their outcomes by the axioms of
// RC11 (Lahav et al., 2017). It shares no code with the simulation.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace heddle::litmus {

using Order = std::memory_order;
using enum std::memory_order;

enum class Code : std::uint8_t { load, store, exchange, compare_exchange, fence };

struct Instruction {
  Code code = Code::load;
  std::size_t location = 0;
  Order order = seq_cst;
  int value = 0;
  int expected = 0;
  Order failure = relaxed;
};

using Program = std::vector<std::vector<Instruction>>;
/// What each instruction read, in order, or 0 if it reads nothing, and then the two last values.
using Result = std::vector<int>;

inline std::string text_of(const Program& program) {
  constexpr std::array codes{"load", "store", "exchange", "compare_exchange", "fence"};
  constexpr std::array orders{"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
  std::string text;
  for (const auto& thread : program) {
    for (const Instruction& each : thread) {
      text += std::string(codes[static_cast<std::size_t>(each.code)]) + '(' + "xy"[each.location] +
              ", " + std::to_string(each.expected) + "->" + std::to_string(each.value) + ", " +
              orders[static_cast<std::size_t>(each.order)] + '/' +
              orders[static_cast<std::size_t>(each.failure)] + ") ";
    }
    text += '\n';
  }
  return text;
}

/// The orders that an instruction may have, from the weakest to the strongest.
inline std::vector<Order> orders_for(Code code) {
  if (code == Code::load) return {relaxed, acquire, seq_cst};
  if (code == Code::store) return {relaxed, release, seq_cst};
  if (code == Code::fence) return {acquire, release, acq_rel, seq_cst, seq_cst};
  return {relaxed, acquire, release, acq_rel, seq_cst};
}

/// Every store has a value of its own, so a result says what was read from.
inline Program generate(std::mt19937& rng, std::size_t most_accesses) {
  constexpr std::array codes{Code::load,  Code::load,  Code::load,     Code::store,
                             Code::store, Code::store, Code::exchange, Code::compare_exchange};
  const auto any_order = [&](Code code) {
    const std::vector<Order> orders = orders_for(code);
    return orders[rng() % orders.size()];
  };
  Program program(2 + rng() % (most_accesses / 2));
  int values = 0;
  std::size_t left = most_accesses;
  for (std::size_t thread = 0; thread < program.size(); ++thread) {
    std::size_t location = rng() % 2;
    const std::size_t length =
        std::min<std::size_t>(2 + rng() % 2, left - (program.size() - 1 - thread));
    left -= length;
    for (std::size_t index = 0; index < length; ++index) {
      if (index != 0 && rng() % 3 == 0)
        program[thread].push_back({.code = Code::fence, .order = any_order(Code::fence)});
      const Code code = codes[rng() % codes.size()];
      program[thread].push_back({code, location, any_order(code), code != Code::load ? ++values : 0,
                                 static_cast<int>(rng() % 3), any_order(Code::load)});
      location ^= rng() % 4 != 0 ? 1 : 0;
    }
  }
  return program;
}

/// Carries out one instruction, and gives what it has read.
template <class Atomic, class Fence>
int carry_out(const Instruction& it, std::array<Atomic, 2>& atomics, Fence fence) {
  Atomic& atomic = atomics[it.location];
  int seen = it.expected;
  switch (it.code) {
    case Code::load:
      return atomic.load(it.order);
    case Code::exchange:
      return atomic.exchange(it.value, it.order);
    case Code::compare_exchange:
      atomic.compare_exchange_strong(seen, it.value, it.order, it.failure);
      return seen;
    case Code::store:
      atomic.store(it.value, it.order);
      return 0;
    default:
      fence(it.order);
      return 0;
  }
}

/// A relation between up to 16 events.
class Relation {
 public:
  using Set = std::uint16_t;

  static Relation identity_on(Set events) {
    Relation result;
    for (std::size_t event = 0; event < size; ++event)
      result.rows_[event] = static_cast<Set>(events & 1U << event);
    return result;
  }
  void add(std::size_t from, std::size_t to) { rows_[from] |= static_cast<Set>(1U << to); }

  friend Relation operator|(Relation left, const Relation& right) {
    for (std::size_t from = 0; from < size; ++from) left.rows_[from] |= right.rows_[from];
    return left;
  }
  friend Relation operator-(Relation left, const Relation& right) {
    for (std::size_t from = 0; from < size; ++from)
      left.rows_[from] &= static_cast<Set>(~right.rows_[from]);
    return left;
  }
  /// One and then the other.
  friend Relation operator*(const Relation& left, const Relation& right) {
    Relation result;
    for (std::size_t from = 0; from < size; ++from) {
      for (Set via = left.rows_[from]; via != 0; via &= static_cast<Set>(via - 1))
        result.rows_[from] |= right.rows_[static_cast<std::size_t>(__builtin_ctz(via))];
    }
    return result;
  }
  [[nodiscard]] Relation optional() const { return *this | identity_on(UINT16_MAX); }
  [[nodiscard]] Relation closure() const {
    const Relation longer = *this | *this * *this;
    return longer.rows_ == rows_ ? longer : longer.closure();
  }
  [[nodiscard]] bool is_irreflexive() const {
    return (*this - Relation().optional()).rows_ == rows_;
  }
  [[nodiscard]] bool is_acyclic() const { return closure().is_irreflexive(); }

 private:
  static constexpr std::size_t size = 16;
  std::array<Set, size> rows_{};
};

/// Each set is part of the one before it.
struct Allowed {
  std::set<Result> by_rc11;
  /// C++20 also orders sequentially consistent operations by the weaker stores between them.
  std::set<Result> by_cxx20;
  /// The total order of those operations agrees with program order and with reads-from.
  std::set<Result> in_causal_order;
};

/// Tries every way for reads to take their values, and every modification order.
class Enumeration {
 public:
  explicit Enumeration(const Program& program) {
    // The first two events are the initial values.
    events_ = {{Code::store, 0, relaxed}, {Code::store, 1, relaxed}};
    for (const auto& thread : program) {
      const std::size_t first = events_.size();
      for (const Instruction& instruction : thread) {
        for (std::size_t earlier = 0; earlier < events_.size(); ++earlier) {
          if (earlier < 2 || earlier >= first) sb_.add(earlier, events_.size());
          if (instruction.code == Code::fence || events_[earlier].code == Code::fence ||
              events_[earlier].location != instruction.location)
            continue;
          same_location_.add(earlier, events_.size());
          same_location_.add(events_.size(), earlier);
        }
        events_.push_back(instruction);
      }
    }
    source_.resize(events_.size());
    choose_sources(0);
  }

  Allowed allowed;

 private:
  [[nodiscard]] bool reads(std::size_t event) const {
    return events_[event].code != Code::store && events_[event].code != Code::fence;
  }
  [[nodiscard]] bool may_write(std::size_t event) const {
    return events_[event].code != Code::load && events_[event].code != Code::fence;
  }
  [[nodiscard]] bool has_failed(std::size_t event) const {
    return events_[event].code == Code::compare_exchange &&
           events_[source_[event]].value != events_[event].expected;
  }
  [[nodiscard]] bool writes(std::size_t event) const {
    return may_write(event) && !has_failed(event);
  }
  [[nodiscard]] Order order_of(std::size_t event) const {
    return has_failed(event) ? events_[event].failure : events_[event].order;
  }
  template <class Test>
  [[nodiscard]] Relation those_that(Test test) const {
    Relation result;
    for (std::size_t event = 0; event < events_.size(); ++event) {
      if (test(event)) result.add(event, event);
    }
    return result;
  }

  void choose_sources(std::size_t event) {
    if (event == events_.size()) return choose_modification_orders();
    if (!reads(event)) return choose_sources(event + 1);
    for (std::size_t& source = source_[event] = 0; source < events_.size(); ++source) {
      if (source != event && may_write(source) &&
          events_[source].location == events_[event].location)
        choose_sources(event + 1);
    }
  }

  void choose_modification_orders() {
    rf_ = rf_backwards_ = {};
    std::array<std::vector<std::size_t>, 2> orders;
    for (std::size_t event = 0; event < events_.size(); ++event) {
      if (writes(event)) orders[events_[event].location].push_back(event);
      if (!reads(event)) continue;
      if (!writes(source_[event])) return;
      rf_.add(source_[event], event);
      rf_backwards_.add(event, source_[event]);
    }
    if (!(sb_ | rf_).is_acyclic()) return;
    find_happens_before();
    do {
      do {
        judge(orders);
      } while (std::next_permutation(orders[1].begin() + 1, orders[1].end()));
    } while (std::next_permutation(orders[0].begin() + 1, orders[0].end()));
  }

  void find_happens_before() {
    fences_ = those_that([&](std::size_t event) { return events_[event].code == Code::fence; });
    const Relation releasing =
        those_that([&](std::size_t event) { return order_of(event) >= release; });
    const Relation acquiring = those_that([&](std::size_t event) {
      return order_of(event) != relaxed && order_of(event) != release;
    });
    // As in C++20, a later store by the same thread does not continue a release sequence.
    const Relation sequence =
        (rf_ * those_that([&](std::size_t event) { return writes(event); })).closure().optional();
    const Relation synchronises = releasing * (fences_ * sb_).optional() * sequence * rf_ *
                                  (sb_ * fences_).optional() * acquiring;
    hb_ = (sb_ | synchronises).closure();
  }

  void judge(const std::array<std::vector<std::size_t>, 2>& orders) {
    Relation mo;
    for (const auto& order : orders) {
      for (std::size_t later = 1; later < order.size(); ++later) {
        if (reads(order[later]) && source_[order[later]] != order[later - 1]) return;
        for (std::size_t earlier = 0; earlier < later; ++earlier)
          mo.add(order[earlier], order[later]);
      }
    }
    const Relation rb = rf_backwards_ * mo - Relation().optional();
    const Relation eco = (rf_ | mo | rb).closure();
    if (!(hb_ * eco.optional()).is_irreflexive()) return;

    const Relation sc = those_that([&](std::size_t event) { return order_of(event) == seq_cst; });
    const Relation sc_fences = sc * fences_;
    const auto around = [&](const Relation& middle) {
      return (sc | sc_fences * hb_) * middle * (sc | hb_ * sc_fences);
    };
    const Relation sb_elsewhere = sb_ - same_location_;
    const Relation psc =
        around(sb_ | sb_elsewhere * hb_ * sb_elsewhere | (hb_ - (hb_ - same_location_)) | mo | rb) |
        sc_fences * (hb_ | hb_ * eco * hb_) * sc_fences;
    if (!psc.is_acyclic()) return;

    Result result;
    for (std::size_t event = 2; event < events_.size(); ++event)
      result.push_back(reads(event) ? events_[source_[event]].value : 0);
    for (const auto& order : orders) result.push_back(events_[order.back()].value);
    allowed.by_rc11.insert(result);
    const Relation total = psc | around(eco) | sc * sb_ * hb_ * sb_ * sc;
    if (total.is_acyclic()) allowed.by_cxx20.insert(result);
    if ((total | sb_ | rf_).is_acyclic()) allowed.in_causal_order.insert(result);
  }

  // The relations have the names that the paper gives them.
  std::vector<Instruction> events_;
  std::vector<std::size_t> source_;
  Relation sb_;
  Relation same_location_;
  Relation rf_;
  Relation rf_backwards_;
  Relation fences_;
  Relation hb_;
};

}  // namespace heddle::litmus
