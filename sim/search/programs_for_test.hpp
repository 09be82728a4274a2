// Generated programs, to run on the kernel and on a brute-force interpreter that shares no code
// with it.
#pragma once

#include <algorithm>
#include <map>

#include "search/explore_for_test.hpp"

namespace heddle::programs {

using detail::Rng;

enum class Code {
  load,
  idle_load,
  store,
  add,
  lock,
  try_lock,
  timed_lock,
  unlock,
  acquire,
  timed_acquire,
  release,
  sleep,
  wait,
  notify,
  cancel
};

struct Instruction {
  Code code;
  std::size_t object = 0;
  int number = 0;
};

using Program = std::vector<std::vector<Instruction>>;
/// What each task saw, and then the two variables.
using Result = std::vector<std::vector<int>>;

/// Locks are never nested, and a task that takes a permit gives it back, so nothing deadlocks.
inline Program generate(Rng& rng) {
  Program program(2 + rng.below(2));
  const auto plain = [&]() -> Instruction {
    constexpr std::array codes{Code::load, Code::load,  Code::idle_load, Code::store, Code::store,
                               Code::add,  Code::sleep, Code::notify,    Code::cancel};
    const Code code = codes[rng.below(codes.size())];
    return {code, rng.below(code == Code::cancel ? program.size() : 2),
            1 + static_cast<int>(rng.below(2))};
  };
  for (auto& task : program) {
    for (const std::size_t length = 1 + rng.below(program.size() == 2 ? 6 : 3);
         task.size() < length;) {
      if (rng.one_in(2)) {
        task.push_back(plain());
        continue;
      }
      constexpr std::array entries{Code::lock,       Code::lock,    Code::try_lock,
                                   Code::timed_lock, Code::acquire, Code::timed_acquire};
      const Instruction entry{entries[rng.below(entries.size())], rng.below(4) / 3,
                              1 + static_cast<int>(rng.below(2))};
      const bool permit = entry.code == Code::acquire || entry.code == Code::timed_acquire;
      task.push_back(entry);
      if (!rng.one_in(4))
        task.push_back(entry.code == Code::lock && rng.one_in(3)
                           ? Instruction{Code::wait, entry.object, entry.number}
                           : plain());
      task.push_back({permit ? Code::release : Code::unlock, entry.object});
    }
  }
  return program;
}

inline constexpr int was_cancelled = -1;

class Interpreter {
 public:
  explicit Interpreter(const Program& program) : program_(program) {
    State start;
    start.tasks.resize(program.size());
    schedules = explore(start);
  }

  std::set<Result> results;
  double schedules = 0;

 private:
  enum class Phase { start, ready, waiting, relocking };
  struct Thread {
    std::size_t next = 0;
    Phase phase = Phase::start;
    int deadline = 0;
    bool holds = false;
    int cancellation = 0;  // 1 once requested, 2 once delivered.
    std::vector<int> seen;
    auto operator<=>(const Thread&) const = default;
  };
  struct State {
    std::vector<Thread> tasks;
    std::array<int, 2> values{};
    std::array<bool, 2> locked{};
    int permits = 1;
    int now = 0;
    auto operator<=>(const State&) const = default;
  };

  [[nodiscard]] bool enabled(const State& state, std::size_t id) const {
    const Thread& task = state.tasks[id];
    if (task.phase == Phase::start) return true;
    if (task.next == program_[id].size()) return false;
    const auto [code, object, number] = program_[id][task.next];
    const bool due = state.now >= task.deadline;
    const bool asked = task.cancellation == 1;
    if (task.phase == Phase::waiting) return due || asked;
    if (task.phase == Phase::relocking || code == Code::lock) return !state.locked[object];
    if (code == Code::timed_lock) return !state.locked[object] || due;
    if (code == Code::acquire) return state.permits > 0 || asked;
    if (code == Code::timed_acquire) return state.permits > 0 || asked || due;
    return code != Code::sleep || due || asked;
  }

  static bool take_cancellation(Thread& task) {
    if (task.cancellation != 1) return false;
    task.cancellation = 2;
    task.seen.push_back(was_cancelled);
    return true;
  }

  /// False while the instruction has more steps to go.
  static bool wait(State& state, Thread& task, Instruction instruction) {
    if (task.phase == Phase::relocking) return state.locked[instruction.object] = true;
    if (task.phase == Phase::waiting) {
      if (!take_cancellation(task)) task.seen.push_back(0);
      task.phase = Phase::relocking;
      return false;
    }
    if (take_cancellation(task)) return true;
    state.locked[instruction.object] = false;
    task.phase = Phase::waiting;
    return false;
  }

  static bool execute(State& state, Thread& task, Instruction instruction) {
    const auto [code, object, number] = instruction;
    switch (code) {
      case Code::load:
        task.seen.push_back(state.values[object]);
        break;
      case Code::store:
        state.values[object] = number;
        break;
      case Code::add:
        task.seen.push_back(std::exchange(state.values[object], state.values[object] + number));
        break;
      case Code::lock:
      case Code::try_lock:
      case Code::timed_lock:
        task.seen.push_back(task.holds = !std::exchange(state.locked[object], true));
        break;
      case Code::unlock:
        state.locked[object] = false;
        break;
      case Code::acquire:
      case Code::timed_acquire:
        task.holds = false;
        if (!take_cancellation(task))
          task.seen.push_back(task.holds = std::exchange(state.permits, 0) > 0);
        break;
      case Code::release:
        ++state.permits;
        break;
      case Code::sleep:
        take_cancellation(task);
        break;
      case Code::wait:
        return wait(state, task, instruction);
      case Code::notify:
        for (Thread& other : state.tasks) {
          if (other.phase != Phase::waiting) continue;
          other.seen.push_back(1);
          other.phase = Phase::relocking;
        }
        break;
      case Code::cancel:
        state.tasks[object].cancellation = std::max(state.tasks[object].cancellation, 1);
        break;
      case Code::idle_load:
        break;
    }
    return true;
  }

  [[nodiscard]] State after_step(State state, std::size_t id) const {
    Thread& task = state.tasks[id];
    const auto& code = program_[id];
    if (task.phase != Phase::start) {
      if (!execute(state, task, code[task.next])) return state;
      ++task.next;
    }
    const auto gives_back = [&] {
      return code[task.next].code == Code::unlock || code[task.next].code == Code::release;
    };
    if (task.next < code.size() && gives_back() && !task.holds) ++task.next;
    task.phase = Phase::ready;
    task.deadline = state.now + (task.next < code.size() ? code[task.next].number : 0);
    return state;
  }

  /// The number of schedules from `state` on.
  double explore(const State& state) {
    if (const auto known = counts_.find(state); known != counts_.end()) return known->second;
    double count = 0;
    bool finished = true;
    for (std::size_t id = 0; id < state.tasks.size(); ++id) {
      if (enabled(state, id)) count += explore(after_step(state, id));
      finished &= state.tasks[id].next == program_[id].size();
    }
    if (finished) {
      Result result;
      for (const Thread& task : state.tasks) result.push_back(task.seen);
      result.emplace_back(state.values.begin(), state.values.end());
      results.insert(result);
      count = 1;
    } else if (count == 0) {
      State later = state;
      ++later.now;
      count = explore(later);
    }
    return counts_[state] = count;
  }

  const Program& program_;
  std::map<State, double> counts_;
};

class Machine {
 public:
  Result run(const Program& program) {
    Result result(program.size());
    tasks_.reserve(program.size());
    for (std::size_t id = 0; id < program.size(); ++id) {
      tasks_.push_back(spawn([&, id] {
        bool holds = false;
        for (const Instruction& instruction : program[id]) {
          try {
            execute(instruction, holds, result[id]);
          } catch (const Cancelled&) {
            result[id].push_back(was_cancelled);
          }
        }
      }));
    }
    for (Task& task : tasks_) task.join();
    result.push_back({values_[0], values_[1]});
    return result;
  }

 private:
  void execute(Instruction instruction, bool& holds, std::vector<int>& seen) {
    const auto [code, object, number] = instruction;
    const std::chrono::seconds span(number);
    switch (code) {
      case Code::load:
        return seen.push_back(values_[object]);
      case Code::idle_load:
        values_[object].load();
        return;
      case Code::store:
        return values_[object].store(number);
      case Code::add:
        return seen.push_back(values_[object].fetch_add(number));
      case Code::lock:
        locks_[object].lock();
        return seen.push_back(holds = true);
      case Code::try_lock:
        return seen.push_back(holds = locks_[object].try_lock());
      case Code::timed_lock:
        return seen.push_back(holds = locks_[object].try_lock_for(span));
      case Code::unlock:
        if (holds) locks_[object].unlock();
        return;
      case Code::acquire:
        holds = false;
        permits_.acquire();
        return seen.push_back(holds = true);
      case Code::timed_acquire:
        holds = false;
        return seen.push_back(holds = permits_.try_acquire_for(span));
      case Code::release:
        if (holds) permits_.release();
        return;
      case Code::sleep:
        return sleep_for(span);
      case Code::wait: {
        const std::unique_lock lock(locks_[object], std::defer_lock);
        return seen.push_back(condition_.wait_for(lock, span) == std::cv_status::no_timeout);
      }
      case Code::notify:
        return condition_.notify_all();
      case Code::cancel:
        return tasks_[object].cancel();
    }
  }

  std::array<Atomic<int>, 2> values_;
  std::array<Mutex, 2> locks_;
  Semaphore permits_{1};
  ConditionVariable condition_;
  std::vector<Task> tasks_;
};

}  // namespace heddle::programs
