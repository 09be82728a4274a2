#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernel/execution.hpp"
#include "kernel/feature.hpp"

namespace heddle::detail {

/// Writes the features of a run into its outcome, up to a limit that bounds the cost. It lasts from
/// run to run for the sake of its memory.
class FeatureLog final : private StepObserver {
 public:
  /// Leaves out what comes before `first_position`, which the search has seen in an earlier run.
  void observe(Execution& run, std::uint32_t first_position, bool is_whole_program);

  /// False where a feature would be left out, so that it need not be worked out.
  [[nodiscard]] bool is_open() const;
  /// Whether each run begins with the same memory. If not, addresses and plain data may depend on
  /// what the process has done before, and no feature may.
  [[nodiscard]] bool has_fresh_memory() const { return has_fresh_memory_; }

  void add(FeatureKind kind, std::uint64_t key, double score = 0);
  /// Adds a feature for how often `key` has come in this run.
  void count(std::uint64_t key);
  /// The current step has found one value in an atomic, and left another or the same.
  void add_values(const Object& atomic, std::uint64_t before, std::uint64_t after);
  /// False once it wants no more accesses.
  bool add_access(std::uint64_t code_offset, std::uint64_t value);

 private:
  struct Task {
    std::uint64_t last_step = 0;
    /// Its last two steps, which stand in for its place in the code.
    std::uint64_t place = 0;
    bool tells_accesses = false;
  };
  struct Writer {
    TaskId task = 0;
    std::uint64_t place = 0;
  };
  struct Count {
    std::uint64_t key = 0;
    std::uint64_t times = 0;
  };

  void on_step(const TaskState& task) override;
  void on_choice(const Choice& choice) override;
  void on_checkpoint() override;
  [[nodiscard]] bool is_spent() const;
  [[nodiscard]] std::uint64_t identity_of(const Object& object) const;
  Task& state_of(const TaskState& task);
  void keep(FeatureKind kind, std::uint64_t key, double score);

  Execution* run_ = nullptr;
  std::uint32_t first_position_ = 0;
  bool has_fresh_memory_ = false;
  std::uint32_t features_left_ = 0;
  std::uint32_t accesses_left_ = 0;
  std::uint64_t all_atomics_ = 0;
  std::vector<Task> tasks_;
  std::vector<Writer> writers_;  ///< The last of each object, by id.
  // In these two, a key takes the place of any other with the same index.
  std::array<std::uint64_t, 128> recent_{};  ///< Keeps most repeats out of the outcome.
  std::array<Count, 256> counts_{};
};

}  // namespace heddle::detail
