#pragma once

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include "memory/word.hpp"

namespace heddle::detail {

/// Keeps words that are not being used in little space, and loses nothing of them. Most of a large
/// block has one history, so equal words share an entry, which counts its users.
class FrozenWords {
 public:
  /// Never 0.
  using Id = std::uint32_t;

  explicit FrozenWords(std::pmr::memory_resource& memory)
      : memory_(&memory), entries_(&memory), unused_(&memory), by_hash_(&memory) {}

  [[nodiscard]] bool empty() const { return entries_.size() == unused_.size(); }
  [[nodiscard]] Word operator[](Id id) const { return Word::unpack(entries_[id - 1]); }

  Id add(const Word& word) {
    const PackedWord packed = word.pack();
    std::uint64_t hash = 0;
    for (std::size_t index = 0; index < packed.size; ++index)
      hash = (hash ^ packed.items[index] ^ hash >> 32) * 0x9e37'79b9'7f4a'7c15;
    if (by_hash_.empty()) by_hash_.resize(std::size_t{1} << hash_bits);
    Id& id = by_hash_[hash >> (64 - hash_bits)];
    if (id == 0 || !is_equal(entries_[id - 1], packed)) id = make_entry(packed);
    share(id);
    return id;
  }
  void share(Id id, std::uint64_t users = 1) { *entries_[id - 1] += users * one_user; }
  void drop(Id id, std::uint64_t users = 1) {
    std::uint64_t*& entry = entries_[id - 1];
    *entry -= users * one_user;
    if (*entry >= one_user) return;
    memory_.deallocate(entry, PackedWord::size_of(*entry));
    entry = nullptr;
    unused_.push_back(id);
  }

 private:
  static constexpr int hash_bits = 10;
  /// The count is in the upper half of an entry's first item.
  static constexpr std::uint64_t one_user = std::uint64_t{1} << 32;

  static bool is_equal(const std::uint64_t* entry, const PackedWord& packed) {
    if (entry == nullptr || *entry % one_user != packed.items[0]) return false;
    std::uint64_t difference = 0;
    for (std::size_t index = 1; index < packed.size; ++index)
      difference |= entry[index] ^ packed.items[index];
    return difference == 0;
  }

  Id make_entry(const PackedWord& packed) {
    if (unused_.empty()) {
      entries_.push_back(nullptr);
      unused_.push_back(static_cast<Id>(entries_.size()));
    }
    const Id id = unused_.back();
    unused_.pop_back();
    entries_[id - 1] = memory_.allocate(packed.size);
    std::copy_n(packed.items.begin(), packed.size, entries_[id - 1]);
    return id;
  }

  std::pmr::polymorphic_allocator<std::uint64_t> memory_;
  std::pmr::vector<std::uint64_t*> entries_;
  std::pmr::vector<Id> unused_;
  std::pmr::vector<Id> by_hash_;  ///< The latest with each hash. It may have been dropped since.
};

}  // namespace heddle::detail
