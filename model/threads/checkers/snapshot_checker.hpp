#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <heddle/require.hpp>
#include <heddle/value.hpp>
#include <limits>
#include <vector>

#include "threads/snapshot.hpp"

namespace heddle::model::threads {

/// A read returns one whole version, and not one that was surely replaced before the read began.
/// Publications that overlap may land in either order.
class SnapshotChecker {
 public:
  template <class Call>
  void publish(const Table& table, Call call) {
    const std::size_t index = versions_.size();
    const LogicalTime began = ++now_;
    versions_.push_back({table, still_open});
    call();
    versions_[index].returned = ++now_;
    horizon_ = std::max(horizon_, began);
  }

  template <class Call>
  Table read(Call call) {
    const LogicalTime horizon = horizon_;
    Table seen = call();
    // Newest first, so that a good read costs only the versions that it overlapped.
    const bool possible = std::any_of(versions_.rbegin(), versions_.rend(), [&](const Version& it) {
      return it.returned >= horizon && it.table == seen;
    });
    if (!possible) {
      require(false, "snapshot_consistent", "a reader saw {}, which was no version of its time",
              Value(Value::Map(seen.begin(), seen.end())).text());
    }
    return seen;
  }

 private:
  using LogicalTime = std::uint64_t;
  static constexpr LogicalTime still_open = std::numeric_limits<LogicalTime>::max();
  struct Version {
    Table table;
    LogicalTime returned;
  };

  std::vector<Version> versions_{Version{{}, 0}};
  LogicalTime now_ = 0;
  LogicalTime horizon_ =
      0;  ///< A version whose publication returned before this has been replaced.
};

}  // namespace heddle::model::threads
