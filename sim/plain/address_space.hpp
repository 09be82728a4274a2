#pragma once

#include <cstddef>
#include <vector>

#include "fiber/stack_pool.hpp"

namespace heddle::detail::plain {

/// Says where the stacks and the mappings of a run should lie, so that their addresses do not
/// depend on what heddle itself has mapped. Linux takes such an address if it is free.
class AddressSpace {
 public:
  AddressSpace();
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;
  ~AddressSpace() { rewind(); }

  /// For the engine's pool.
  [[nodiscard]] std::byte* for_stacks() const { return base_; }
  /// For a mapping of so many bytes.
  void* for_mapping(std::size_t size);

  /// A stack of at least this size, above a guard. Empty if the system has none to give.
  Stack take_stack(std::size_t size);
  /// Does nothing with a stack that came from elsewhere.
  void give_back_stack(Stack stack);

  /// Makes the next run get the same addresses as the last.
  void rewind();

 private:
  struct LargeStack {
    Stack stack;
    bool in_use;
  };

  std::byte* base_;
  std::size_t mapped_ = 0;
  std::vector<LargeStack> stacks_;
};

}  // namespace heddle::detail::plain
