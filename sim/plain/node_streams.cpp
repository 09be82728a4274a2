#include "plain/node_streams.hpp"

#include <stdio_ext.h>

// glibc exports it, but no header declares it.
extern "C" void unlink_stream(std::FILE* stream) asm("_IO_un_link");

namespace heddle::detail::plain {

std::FILE* NodeStreams::next_of(const HostState& owner, std::FILE* after) const {
  for (auto next = owners_.upper_bound(after); next != owners_.end(); ++next) {
    if (next->second == &owner) return next->first;
  }
  return nullptr;
}

void NodeStreams::abandon(const HostState& owner) {
  while (std::FILE* stream = next_of(owner, nullptr)) {
    // A killed thread may hold its lock.
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    __fpurge(stream);
    unlink_stream(stream);
    remove(stream);
  }
}

}  // namespace heddle::detail::plain
