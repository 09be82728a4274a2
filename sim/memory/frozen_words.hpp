#pragma once

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include "memory/word.hpp"

namespace heddle::detail {

/// Keeps words that are not being used in little space, and loses nothing of them. Most of a large
/// block has one history, so equal words mostly share an entry.
class FrozenWords {
 public:
  /// Never 0.
  using Id = std::uint32_t;

  explicit FrozenWords(std::pmr::memory_resource& memory)
      : memory_(&memory), entries_(&memory), unused_(&memory), by_hash_(&memory) {}

  [[nodiscard]] std::size_t size() const { return entries_.size() - unused_.size(); }
  [[nodiscard]] std::size_t highest_id() const { return entries_.size(); }
  [[nodiscard]] Word operator[](Id id) const { return Word::unpack(entries_[id - 1]); }

  Id add(const Word& word) {
    const PackedWord packed = word.pack();
    std::uint64_t hash = 0;
    for (std::size_t index = 0; index < packed.size; ++index)
      hash = (hash ^ packed.items[index] ^ hash >> 32) * 0x9e37'79b9'7f4a'7c15;
    if (by_hash_.empty()) by_hash_.resize(std::size_t{1} << hash_bits);
    Id& id = by_hash_[hash >> (64 - hash_bits)];
    if (id == 0 || !is_equal(entries_[id - 1], packed)) id = make_entry(packed);
    return id;
  }
  /// `is_used` goes by id.
  void keep_only(const std::pmr::vector<bool>& is_used) {
    for (Id id = 1; id <= entries_.size(); ++id) {
      std::uint64_t*& entry = entries_[id - 1];
      if (entry == nullptr || is_used[id]) continue;
      memory_.deallocate(entry, PackedWord::size_of(*entry));
      entry = nullptr;
      unused_.push_back(id);
    }
  }

 private:
  static constexpr int hash_bits = 15;

  static bool is_equal(const std::uint64_t* entry, const PackedWord& packed) {
    if (entry == nullptr || *entry != packed.items[0]) return false;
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
