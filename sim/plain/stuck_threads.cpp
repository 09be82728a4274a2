#include "plain/stuck_threads.hpp"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <bit>

#include "kernel/failure.hpp"
#include "kernel/no_verdict.hpp"
#include "plain/memory_snapshot.hpp"
#include "plain/probe.hpp"

namespace heddle::detail::plain {
namespace {

/// A hash of the registers and the stack with which the program made the thread's current call.
/// Heddle's own frames are left out, since they hold the time and counts of steps.
std::uint64_t hash_of_caller(const Thread& self) {
  struct Search {
    const Thread& self;
    std::optional<std::uint64_t> hash{};
  } search{self};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        auto& [thread, hash] = *static_cast<Search*>(data);
        const std::uintptr_t stack_pointer = _Unwind_GetCFA(frame);
        if (stack_pointer <= reinterpret_cast<std::uintptr_t>(thread.call)) return _URC_NO_REASON;
        const std::span<const std::byte> stack = stack_from(thread.task, stack_pointer);
        if (stack.empty()) return _URC_END_OF_STACK;
        hash = derive(hash_of_bytes(stack), _Unwind_GetIP(frame));
        // DWARF's numbers of the registers that a call preserves.
        for (const int number : {3, 6, 12, 13, 14, 15})
          hash = derive(*hash, _Unwind_GetGR(frame, number));
        return _URC_END_OF_STACK;
      },
      &search);
  if (!search.hash) end_probe(ProbeFinding::none);
  return *search.hash;
}

/// The states that one thread had at first, at its steps or at its accesses.
class FirstStates {
 public:
  /// Whether `state` is one of them. If not, it becomes one while there is room.
  bool recall(std::uint64_t state, bool may_add) {
    if (std::ranges::count(std::span(states_).first(size_), state) != 0) return true;
    if (may_add && size_ < states_.size()) states_[size_++] = state;
    ++misses;
    return false;
  }

  std::uint64_t misses = 0;  ///< In the current round.

 private:
  std::array<std::uint64_t, 64> states_{};
  std::size_t size_ = 0;
};

/// Steers and follows the run in a probe, and ends the probe when it has a finding.
///
/// It works in rounds. Each lets the threads run for a while, waits until each has come back to one
/// of its first states, and then until memory is as it was.
class CycleFinder final : private Strategy, private StepObserver {
 public:
  /// Most runs that get on show it in their registers, so a quick look leaves memory out.
  CycleFinder(Thread& self, bool is_thorough)
      : run_(self.run),
        is_thorough_(is_thorough),
        awaited_(awaited_task(run_)),
        most_misses_(96 + run_.steps() / 512),
        steps_for_a_round_(std::min<std::uint64_t>(run_.steps(), 250'000)),
        accesses_left_(2'000'000 + 16 * run_.steps()),
        events_run_(run_.idle.events_run),
        index_of_(run_.tasks.size()) {
    active = this;
    for (TaskState* task : run_.tasks.unfinished()) {
      Thread& thread = self.thread_of(*task);
      index_of_[task->id] = threads_.size();
      threads_.push_back({&thread});
      thread.fast_shadow = nullptr;
      thread.divert_access = [](const volatile void* address, std::size_t size, bool writes) {
        active->on_access(const_cast<const void*>(address), size, writes);
      };
      thread.keeps_calls = false;
      thread.calls.clear();
      // Its next use of entropy will then ask for a value.
      thread.entropy.reset();
    }
    runnable_.reserve(threads_.size());
    run_.journal = nullptr;
    run_.observers.clear();
    run_.observers.add(*this);
    run_.scheduler.set_strategy(*this);
    run_.choices.forget();
  }

  static constinit inline CycleFinder* active = nullptr;

 private:
  struct Followed {
    Thread* thread;
    bool has_run = false;
    bool has_come_back = false;  ///< In the current round.
    FirstStates at_steps{};
    FirstStates at_accesses{};
    /// Its stack at the start, which others may change if it never runs.
    std::span<const std::byte> first_stack{};
    std::uint64_t first_stack_hash = 0;
  };
  /// A word outside the snapshot that the program writes, as in a mapping of its own.
  struct WrittenWord {
    const std::uint64_t* address;
    std::uint64_t value;
  };
  enum class Stage : std::uint8_t { running, awaiting_threads, awaiting_memory };

  [[noreturn]] static void give_in() { end_probe(ProbeFinding::none); }

  void on_ready(TaskState& /*task*/) override {}
  bool on_lone_step(TaskState& /*task*/) override { return true; }
  Rng* sampling_rng() override { return &rng_; }
  std::optional<std::uint64_t> pick_stall(std::optional<double> /*chance*/,
                                          const TaskState& /*task*/,
                                          std::uint64_t /*bound*/) override {
    return 0;
  }
  std::optional<std::uint64_t> pick_value(ChoiceKind kind, const TaskState& /*task*/,
                                          std::uint64_t bound) override {
    if (kind == ChoiceKind::waiter) return rng_.up_to(bound);
    if (kind != ChoiceKind::spurious && kind != ChoiceKind::stale) give_in();
    return 0;
  }

  TaskState* pick_task(bool /*all_runnable*/) override {
    runnable_.clear();
    for (const Followed& each : threads_) {
      TaskState& task = each.thread->task;
      if (task.finished()) give_in();
      if (task.pending.deadline != never)
        last_deadline_ = std::max(last_deadline_, task.pending.deadline);
      if (task.scheduling.status != TaskStatus::ready || !task.runnable()) continue;
      // One thread at a time, so that one which gets on shows it soon.
      if (!is_thorough_ && !each.has_come_back) return &task;
      runnable_.push_back(&task);
    }
    return runnable_[rng_.below(runnable_.size())];
  }

  Followed& current() { return threads_[index_of_[run_.task().id]]; }

  void before_step(const TaskState& task, Op next) override {
    constexpr std::uint64_t steps_between_jumps = 64;
    if (next == Op::now || next == Op::exit || run_.tasks.size() != index_of_.size() ||
        run_.idle.events_run != events_run_)
      give_in();
    if (run_.scheduler.effect() == Effect::progress) account_for(task.pending);
    if (run_.steps() % steps_between_jumps == 0) pass_all_deadlines();
  }

  /// For a step that has changed something, perhaps in what heddle keeps for the program.
  void account_for(const PendingStep& step) {
    switch (step.op) {
      case Op::release:
        permits_ += scramble(step.object_id);
        break;
      case Op::acquire:
      case Op::try_acquire:
        permits_ -= scramble(step.object_id);
        break;
      // These leave a mark that the snapshot does not have.
      case Op::join:
      case Op::cancel:
      case Op::put:
      case Op::get:
      case Op::io:
      case Op::io_wait:
        give_in();
      default:
        break;
    }
  }

  void pass_all_deadlines() {
    Scheduler& scheduler = run_.scheduler;
    run_.timeline.advance_to(std::max(run_.now(), last_deadline_),
                             [&](TaskState& task) { scheduler.interrupt(task); });
    // What is left is an event.
    if (!run_.timeline.empty() || run_.timeline.due_events() != 0) give_in();
    scheduler.release_spinners();
    // So that the log need not grow, which would change the C library's globals.
    run_.choices.forget();
  }

  void on_step(const TaskState& task) override {
    if (task.pending.op == Op::start || task.pending.op == Op::now) give_in();
    if (!std::exchange(has_begun_, true) && is_thorough_) take_snapshot();
    Followed& self = current();
    self.has_run = true;
    has_timers_ |= task.pending.interrupted && task.pending.deadline >= began_at_;
    if (stage_ == Stage::awaiting_threads && !self.has_come_back) {
      sample(self, self.at_steps, task.pending.object_id);
      if (self.at_steps.misses > most_misses_) give_in();
    }
    ++steps_in_stage_;
    advance_stage();
  }

  void on_access(const void* address, std::size_t size, bool writes) {
    if (--accesses_left_ == 0) give_in();
    Followed& self = current();
    if (writes && is_thorough_) note_write(reinterpret_cast<std::uintptr_t>(address), size);
    // Stale words of heddle's may lie in the unused slots of deep frames, and change. An access is
    // often made from a frame that has none.
    if (stage_ == Stage::awaiting_threads && !self.has_come_back &&
        self.at_accesses.misses < most_misses_)
      sample(self, self.at_accesses, reinterpret_cast<std::uintptr_t>(address));
  }

  void sample(Followed& self, FirstStates& states, std::uint64_t operand) const {
    self.has_come_back = states.recall(derive(hash_of_caller(*self.thread), operand), round_ == 0);
  }

  void take_snapshot() {
    // The first unwinding binds functions.
    hash_of_caller(*this_thread);
    for (Followed& each : threads_) {
      const TaskState& task = each.thread->task;
      if (task.running()) continue;
      each.first_stack = stack_from(task, reinterpret_cast<std::uintptr_t>(task.fiber.context));
      if (each.first_stack.empty()) give_in();
      each.first_stack_hash = hash_of_bytes(each.first_stack);
    }
    snapshot_.add_program(*this_thread);
    snapshot_.take();
  }

  void note_write(std::uintptr_t begin, std::size_t size) {
    const auto holds_it = [&](const Followed& each) {
      return !stack_from(each.thread->task, begin).empty();
    };
    if (snapshot_.covers(reinterpret_cast<const void*>(begin)) ||
        std::ranges::any_of(threads_, holds_it))
      return;
    for (std::uintptr_t at = begin / 8 * 8; at < begin + size; at += 8) {
      const auto* word = reinterpret_cast<const std::uint64_t*>(at);
      if (std::ranges::count(written(), word, &WrittenWord::address) != 0) continue;
      // A word that is first written late may be one of ever more.
      if (words_written_ == written_.size() || round_ > 1) give_in();
      written_[words_written_++] = {word, *word};
    }
  }
  [[nodiscard]] std::span<const WrittenWord> written() const {
    return std::span(written_).first(words_written_);
  }

  [[nodiscard]] bool have_all_come_back() const {
    return std::ranges::all_of(threads_, [](const Followed& each) {
      const TaskState& task = each.thread->task;
      return each.has_come_back ||
             (!each.has_run && task.blocked() && task.pending.deadline == never);
    });
  }

  bool is_memory_as_it_was() {
    const auto is_same_word = [](const WrittenWord& word) { return *word.address == word.value; };
    const auto is_same_stack = [](const Followed& each) {
      return each.has_run || hash_of_bytes(each.first_stack) == each.first_stack_hash;
    };
    return permits_ == 0 && std::ranges::all_of(written(), is_same_word) &&
           std::ranges::all_of(threads_, is_same_stack) && snapshot_.matches();
  }

  void advance_stage() {
    constexpr std::uint64_t short_round = 500;
    constexpr std::uint64_t looks_at_memory = 500;
    if (stage_ == Stage::running) {
      if (steps_in_stage_ < (round_ == 1 ? short_round : steps_for_a_round_)) return;
      for (Followed& each : threads_) {
        each.has_come_back = false;
        each.at_steps.misses = each.at_accesses.misses = 0;
      }
      return enter(Stage::awaiting_threads);
    }
    if (!have_all_come_back()) {
      if (steps_in_stage_ > steps_for_a_round_ / 2) give_in();
      return enter_if_not_in(Stage::awaiting_threads);
    }
    if (!is_thorough_) end_probe(ProbeFinding::repeats);
    enter_if_not_in(Stage::awaiting_memory);
    if (!is_memory_as_it_was()) {
      if (steps_in_stage_ > looks_at_memory) give_in();
      return;
    }
    if (++round_ < rounds) return enter(Stage::running);
    const bool is_blocked = !awaited_.finished() && !threads_[index_of_[awaited_.id]].has_run;
    end_probe(is_blocked && has_timers_ ? ProbeFinding::repeats_behind_timers
                                        : ProbeFinding::repeats);
  }
  void enter(Stage stage) {
    stage_ = stage;
    steps_in_stage_ = 0;
  }
  void enter_if_not_in(Stage stage) {
    if (stage_ != stage) enter(stage);
  }

  static constexpr int rounds = 3;

  Execution& run_;
  const bool is_thorough_;
  const TaskState& awaited_;
  // The budgets grow with the run, so that longer cycles are found later at a bounded share of its
  // cost.
  const std::uint64_t most_misses_;
  const std::uint64_t steps_for_a_round_;
  std::uint64_t accesses_left_;
  const std::uint64_t events_run_;
  const Nanos began_at_ = run_.now();

  std::vector<Followed> threads_;
  std::vector<std::size_t> index_of_;  ///< In `threads_`, by task id.
  std::vector<TaskState*> runnable_;
  Rng rng_;
  Nanos last_deadline_ = 0;
  bool has_timers_ = false;

  bool has_begun_ = false;
  int round_ = 0;
  Stage stage_ = Stage::awaiting_threads;
  std::uint64_t steps_in_stage_ = 0;

  MemorySnapshot snapshot_;
  std::array<WrittenWord, 64> written_{};
  std::size_t words_written_ = 0;
  std::uint64_t permits_ = 0;  ///< 0 if each semaphore has as many as at first.
};

}  // namespace

bool is_looking_for_stuck_threads() { return CycleFinder::active != nullptr; }

void look_for_stuck_threads(Thread& self) {
  constexpr std::uint64_t first_look = first_look_for_stuck_threads;
  constexpr TaskId most_threads = 2000;
  Execution& run = self.run;
  if (run.steps() % first_look != 0 || !std::has_single_bit(run.steps() / first_look) ||
      is_looking_for_stuck_threads() || run.tasks.unfinished_count() > most_threads)
    return;
  std::optional<ProbeFinding> finding;
  for (const bool is_thorough : {false, true}) {
    finding = split_off_probe(&run.observers);
    if (!finding) {
      // It lasts as long as the probe, in which the run now goes on.
      new CycleFinder(self, is_thorough);
      return;
    }
    if (finding == ProbeFinding::none) return;
  }
  record_failure(run, diagnose_stuck(run, finding == ProbeFinding::repeats_behind_timers));
}

}  // namespace heddle::detail::plain
