#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::detail {

/// How the name of a choice begins that settles something about the fault that has just struck.
inline constexpr std::string_view detail_prefix = "detail:";

/// The interned name of a fault. Two ids are equal only if their names are.
class FaultId {
 public:
  /// The fault whose name is empty.
  constexpr FaultId() = default;
  static FaultId named(std::string_view name);
  /// A fault in a trace of release 0.1.0, which stored the tag and not the name.
  static FaultId with_only_tag(std::uint8_t tag);

  [[nodiscard]] bool has_name() const { return entry_ == nullptr || !entry_->name.empty(); }
  [[nodiscard]] std::string_view name() const {
    return entry_ != nullptr ? entry_->name : std::string_view();
  }
  [[nodiscard]] bool is_detail() const { return name().starts_with(detail_prefix); }
  /// A hash of the name that is the same on every machine. It seeds the fault's odds.
  [[nodiscard]] std::uint64_t hash() const { return entry_ != nullptr ? entry_->hash : 0; }
  /// The part of the hash that goes into digests.
  [[nodiscard]] std::uint8_t tag() const { return static_cast<std::uint8_t>(hash()); }

  /// The order is by address, so it serves only for looking ids up.
  friend auto operator<=>(const FaultId&, const FaultId&) = default;

 private:
  struct Entry {
    std::string name;
    std::uint64_t hash = 0;
  };

  constexpr explicit FaultId(const Entry* entry) : entry_(entry) {}

  const Entry* entry_ = nullptr;
};

}  // namespace heddle::detail
