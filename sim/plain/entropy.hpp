// Random bytes, which are a choice of the search.
#pragma once

#include <span>

#include "kernel/choosing.hpp"
#include "plain/thread.hpp"

namespace heddle::detail::plain {

inline Rng& entropy_of(Thread& self) {
  // One choice seeds a stream: a shrunk choice for each number would be 0 for ever, and a
  // distribution that rejects 0 would never return.
  if (!self.entropy)
    self.entropy.emplace(choose_value(self.run, ChoiceKind::draw_seed, UINT64_MAX));
  return *self.entropy;
}

inline void fill_with_entropy(Thread& self, void* buffer, std::size_t size) {
  Rng& entropy = entropy_of(self);
  for (std::byte& byte : std::span(static_cast<std::byte*>(buffer), size))
    byte = static_cast<std::byte>(entropy.next());
}

}  // namespace heddle::detail::plain
