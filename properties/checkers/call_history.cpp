#include "checkers/call_history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <set>

#include "checkers/guess_lead.hpp"

namespace heddle::detail {

void CallHistory::begin(std::string label, CallOrders::Call call,
                        std::span<const std::byte> captures) {
  // A function that captures its caller's variables by reference works until its call is over.
  const Stack stack = run_.task().fiber.stack;
  for (; captures.size() >= sizeof(void*); captures = captures.subspan(sizeof(void*))) {
    std::uintptr_t word = 0;
    std::memcpy(&word, captures.data(), sizeof word);
    can_be_repeated_ &= word - reinterpret_cast<std::uintptr_t>(stack.data()) >= stack.size();
  }
  records_.push_back(
      {{.task = run_.task().id, .text = std::move(label), .began = run_.steps()}, std::move(call)});
  turns_.emplace_back(records_.size(), Turn::begins);
}

void CallHistory::end(std::uint64_t id, Turn how, std::any result, std::string result_text) {
  Record& record = records_[id - 1];
  record.result = std::move(result);
  record.shown.result = std::move(result_text);
  if (how != Turn::stays_open) record.shown.returned = run_.steps();
  turns_.emplace_back(id, how);
}

/// Whether some order explains the history, if the system has made that mistake with that call.
bool CallHistory::fits_with(Mistake mistake, std::uint64_t culprit) const {
  constexpr std::uint64_t echo = 0;
  CallOrders orders(initial_, same_model_);
  if (mistake == Mistake::early) orders.begin(culprit, records_[culprit - 1].call);
  for (const auto& [id, turn] : turns_) {
    const Record& record = records_[id - 1];
    if (id == culprit && mistake == Mistake::lost) continue;
    if (turn == Turn::begins) {
      orders.begin(id, record.call);
      if (id == culprit && mistake == Mistake::twice) {
        orders.begin(echo, record.call);
        orders.leave_open(echo);
      }
    } else if (turn == Turn::stays_open) {
      orders.leave_open(id);
    } else {
      if (!orders.place(id) || (turn == Turn::returns && orders.demand(id, record.result)))
        return false;
      orders.forget(id);
    }
  }
  return true;
}

std::vector<const JournalEntry*> CallHistory::receipts_of(const ClientCall& call) const {
  std::set<std::uint64_t> sent;
  std::vector<const JournalEntry*> receipts;
  for (const JournalEntry& entry : run_.journal->written().entries) {
    if (entry.role == EventRole::send && entry.task == call.task && entry.step > call.began &&
        (call.returned == 0 || entry.step <= call.returned))
      sent.insert(entry.message);
    if (entry.role == EventRole::receive && sent.contains(entry.message))
      receipts.push_back(&entry);
  }
  return receipts;
}

std::string CallHistory::named(const ClientCall& call) const {
  return fmt::format("{}'s \"{}\" of step {}", run_.tasks[call.task].name, call.text, call.began);
}

CallHistory::Guess CallHistory::guess_twice(const ClientCall& call) const {
  constexpr std::size_t most_named = 4;
  Guess guess{named(call) + " was applied twice"};
  const std::vector<const JournalEntry*> receipts = receipts_of(call);
  if (receipts.size() < 2) return guess;
  // A node that has restarted is another task of the same name.
  std::map<std::string_view, std::vector<std::uint64_t>> steps;
  for (const JournalEntry* receipt : receipts)
    steps[run_.tasks[receipt->task].name].push_back(receipt->step);
  std::vector<std::pair<std::string_view, std::vector<std::uint64_t>>> receivers(steps.begin(),
                                                                                 steps.end());
  std::ranges::stable_sort(receivers, std::greater(),
                           [](const auto& it) { return it.second.size(); });
  guess.evidence = receivers.size() < receipts.size() ? 2 : 1;
  guess.text += "; what it sent reached ";
  for (const auto& [name, at] :
       std::span(receivers).first(std::min(receivers.size(), most_named))) {
    const auto early = std::span(at).first(std::min(at.size() - 1, most_named));
    guess.text += fmt::format(
        "{}{} in {}", name == receivers.front().first ? "" : "; ", name,
        early.empty() ? fmt::format("step {}", at.back())
                      : fmt::format("steps {}{} and {}", fmt::join(early, ", "),
                                    early.size() + 1 < at.size() ? ", ..." : "", at.back()));
  }
  return guess;
}

void CallHistory::show_calls() {
  records_[turns_.back().first - 1].shown.is_unexplained = true;
  for (const Record& record : records_) run_.journal->written().calls.push_back(record.shown);
}

std::string CallHistory::guess_mistakes() const {
  // Each guess goes through the whole history again.
  constexpr std::size_t most_suspects = 40;
  constexpr std::size_t longest_history = 2000;
  constexpr std::size_t most_lines = 4;
  const std::uint64_t last = turns_.back().first;
  if (!can_be_repeated_ || records_.size() > longest_history) return "";

  std::vector<Guess> guesses;
  if (fits_with(Mistake::early, last))
    guesses.push_back({named(records_[last - 1].shown) + " saw a state from before it began"});
  for (std::uint64_t id = records_.size(); id > 0 && id + most_suspects > records_.size(); --id) {
    const ClientCall& call = records_[id - 1].shown;
    if (id != last && fits_with(Mistake::lost, id)) guesses.push_back({named(call) + " was lost"});
    if (fits_with(Mistake::twice, id)) guesses.push_back(guess_twice(call));
  }
  std::ranges::stable_sort(guesses, std::greater(), &Guess::evidence);
  std::string text;
  for (std::size_t index = 0; index < std::min(guesses.size(), most_lines); ++index)
    text += std::string(index == 0 ? guess_lead : "\n  or if ") + guesses[index].text;
  if (guesses.size() > most_lines)
    text += fmt::format("\n  or in {} more such ways", guesses.size() - most_lines);
  return text;
}

}  // namespace heddle::detail
