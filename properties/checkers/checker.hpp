#pragma once

#include <cstdint>
#include <heddle/history.hpp>
#include <map>
#include <memory>
#include <string>

namespace heddle::detail {

/// Logical time: it counts the beginnings and ends of calls, since many share one virtual instant.
using LogicalTime = std::uint64_t;
inline constexpr LogicalTime not_yet = UINT64_MAX;

/// The put that brought an item.
struct PutRecord {
  std::string item;
  LogicalTime began = 0;  ///< With `has_equal_item`, when the earlier of the equal puts began.
  LogicalTime returned = not_yet;
  bool has_equal_item =
      false;  ///< An equal item was inside with it, so a get may be paired with either.
  bool taken = false;
};

struct Call {
  CallKind kind = CallKind::put;
  LogicalTime began = 0;
  /// For a put, the put itself. For a get that has returned, the put of its item, or null if none.
  std::shared_ptr<PutRecord> arrival{};
  std::string item{};  ///< What a get returned.
};

/// The items whose put has returned and which nobody has taken, by when it returned.
using ItemsInside = std::map<LogicalTime, std::shared_ptr<PutRecord>>;

/// Checks one property of a `History`, which reports each call to it.
class Checker {
 public:
  explicit Checker(std::string property) : property_(std::move(property)) {}
  virtual ~Checker() = default;

  virtual void began(const Call& /*call*/, LogicalTime /*now*/) {}
  virtual void returned(const Call& /*call*/, LogicalTime /*now*/, const ItemsInside& /*inside*/) {}
  /// The call threw, and is taken to have had no effect. This runs while an exception unwinds, so
  /// it must not fail the run.
  virtual void gave_up(const Call& /*call*/, LogicalTime /*now*/) {}
  /// An item was left inside at the end. `call` stands for a get of it that follows all other
  /// calls.
  virtual void left(const Call& /*call*/) {}
  /// The history has ended. `lost` holds the items that were put, but neither taken nor left
  /// inside.
  virtual void finished(const ItemsInside& /*lost*/) {}

 protected:
  std::string property_;
};

std::unique_ptr<Checker> fifo_checker(std::string property);
std::unique_ptr<Checker> bound_checker(std::string property, std::uint64_t bound);
std::unique_ptr<Checker> exactly_once_checker(std::string property);
std::unique_ptr<Checker> join_checker(std::string property);

}  // namespace heddle::detail
