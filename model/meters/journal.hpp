#pragma once

#include <cstdint>
#include <functional>
#include <heddle/node.hpp>
#include <optional>
#include <vector>

#include "meters/sequence_filter.hpp"
#include "meters/silence_watch.hpp"
#include "meters/usage.hpp"

namespace heddle::model {

/// All that the worker keeps in memory, and a restart wipes.
struct WorkerState {
  SilenceWatch::State watch{};
  Usage::Totals usage{};
  SequenceFilter::State sequences{};
};

/// Keeps the worker's state across a restart, as a checkpoint and the messages since.
class Journal {
 public:
  struct Entry {
    Message message;
    bool for_watch;  ///< The silence watch was subscribed when the message came.
    bool for_usage;  ///< The usage totals were subscribed when the message came.
  };

  virtual ~Journal() = default;

  /// Makes `describe()` durable, then calls `handle`, which acknowledges the message. Neither takes
  /// a step at which the worker could crash.
  virtual void commit(const std::function<Entry()>& describe, const std::function<void()>& handle);

  /// Writes `state()` as a checkpoint if enough entries have piled up. The larger the state's
  /// `size`, the more entries that takes.
  void checkpoint_if_due(std::size_t size, const std::function<WorkerState()>& state);

  struct Contents {
    WorkerState checkpoint;
    std::vector<Entry> entries;
  };
  /// What is on the disk. An entry whose message was never handled is left out, since that message
  /// will be delivered again.
  Contents read();

 protected:
  void append(const Entry& entry);
  void mark_handled() { ++handled_; }

  Store<std::uint64_t, std::pair<std::uint64_t, Entry>> entries_{"journal"};

 private:
  Store<int, std::pair<std::uint64_t, WorkerState>> checkpoints_{"checkpoint"};
  std::uint64_t checkpointed_ = 0;  ///< How many entries the checkpoint includes.
  std::uint64_t handled_ = 0;  ///< The queue's count of acknowledgements, which a restart keeps.
};

}  // namespace heddle::model
