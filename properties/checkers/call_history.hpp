#pragma once

#include <string>
#include <vector>

#include "checkers/call_orders.hpp"
#include "kernel/execution.hpp"

namespace heddle::detail {

/// All the calls of one `Linearizable`, which only a run for a report keeps. Calls are numbered
/// from 1, in the order in which they begin.
class CallHistory {
 public:
  enum class Turn : std::uint8_t { begins, returns, throws, stays_open };

  CallHistory(Execution& run, std::any initial, Linearizer::Equal same_model)
      : run_(run), initial_(std::move(initial)), same_model_(same_model) {}

  void begin(std::string label, CallOrders::Call call, std::span<const std::byte> captures);
  void end(std::uint64_t id, Turn how, std::any result = {}, std::string result_text = "");

  // For when no order explains the call that has just returned.

  /// Puts the history in the journal.
  void show_calls();
  /// Gives lines on each single mistake of the system that would account for it.
  [[nodiscard]] std::string guess_mistakes() const;

 private:
  struct Record {
    ClientCall shown;
    CallOrders::Call call;
    std::any result{};
  };
  struct Guess {
    std::string text;
    int evidence = 0;  ///< How far the messages bear it out.
  };
  enum class Mistake : std::uint8_t { twice, lost, early };

  [[nodiscard]] bool fits_with(Mistake mistake, std::uint64_t culprit) const;
  /// Where the messages that were sent within a call have arrived.
  [[nodiscard]] std::vector<const JournalEntry*> receipts_of(const ClientCall& call) const;
  [[nodiscard]] Guess guess_twice(const ClientCall& call) const;
  [[nodiscard]] std::string named(const ClientCall& call) const;

  Execution& run_;
  std::any initial_;
  Linearizer::Equal same_model_;
  bool can_be_repeated_ = true;  ///< The model may still be given each call.
  std::vector<Record> records_;
  std::vector<std::pair<std::uint64_t, Turn>> turns_;
};

}  // namespace heddle::detail
