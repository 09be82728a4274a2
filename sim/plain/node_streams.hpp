#pragma once

#include <cstdio>
#include <map>
#include <memory_resource>

#include "plain/host_state.hpp"

namespace heddle::detail::plain {

/// The `FILE` streams that machines have open. The C library keeps one list for the whole process,
/// through which what a dead machine had buffered could still be written.
class NodeStreams {
 public:
  explicit NodeStreams(std::pmr::memory_resource& storage) : owners_(&storage) {}

  void add(std::FILE* stream, const HostState& owner) { owners_[stream] = &owner; }
  void remove(std::FILE* stream) { owners_.erase(stream); }
  /// The first of `owner`'s whose address is above `after`; null if there is none.
  [[nodiscard]] std::FILE* next_of(const HostState& owner, std::FILE* after) const;
  /// Drops what those of `owner` have buffered, and has the C library forget them.
  void abandon(const HostState& owner);

 private:
  std::pmr::map<std::FILE*, const HostState*> owners_;
};

}  // namespace heddle::detail::plain
