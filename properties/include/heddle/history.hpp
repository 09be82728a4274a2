// Checkers for anything that behaves like a queue. They read what was called and what came back,
// and never ask the queue itself.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace heddle {
namespace detail {

class Checker;
struct HistoryState;

enum class CallKind : std::uint8_t { put, get, ack, join };

/// One call, from when it begins until it returns. If it is destroyed first, the call had no
/// effect.
class OpenCall {
 public:
  OpenCall(HistoryState& state, CallKind kind, std::string item);
  OpenCall(const OpenCall&) = delete;
  OpenCall& operator=(const OpenCall&) = delete;
  ~OpenCall();

  void returned();
  void returned_with(const std::string& item);

 private:
  HistoryState& state_;
  std::uint64_t began_;
  bool open_ = true;
};

template <class Item>
std::string label_of(const Item& item) {
  if constexpr (requires { item.label(); }) {
    return std::string(item.label());
  } else {
    return fmt::format("{}", item);
  }
}

template <class T>
concept Maybe = requires(T value) {
  value.has_value();
  *value;
};

}  // namespace detail

/// A record of the calls made on one queue. Wrap each call, and turn on the checks that should
/// hold before the first. Each costs constant time a call.
///
/// An item is known by its `label()`, if it has one, and otherwise by how fmt prints it. A call
/// that throws, or returns `false` or an empty optional, is taken to have had no effect.
class History {
 public:
  History();
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  ~History();

  /// Items leave in the order in which they came. Calls that overlap prove nothing.
  History& check_fifo(std::string property = "fifo");
  /// Never more than `most` items are inside.
  History& check_bound(std::uint64_t most, std::string property = "capacity");
  /// No item comes out twice or unbidden, and by `finish` none is lost.
  History& check_exactly_once(std::string property = "exactly_once");
  /// A join returns only if, while it lasted, every item that was put had been acknowledged.
  History& check_join_after_acks(std::string property = "join_after_acks");

  template <class Item, class Call>
  auto put(const Item& item, Call call) {
    return record(detail::CallKind::put, detail::label_of(item), call);
  }
  template <class Call>
  auto get(Call call) {
    detail::OpenCall open(*state_, detail::CallKind::get, {});
    auto result = call();
    if constexpr (detail::Maybe<decltype(result)>) {
      if (result.has_value()) open.returned_with(detail::label_of(*result));
    } else {
      open.returned_with(detail::label_of(result));
    }
    return result;
  }
  template <class Call>
  auto ack(Call call) {
    return record(detail::CallKind::ack, {}, call);
  }
  template <class Call>
  auto join(Call call) {
    return record(detail::CallKind::join, {}, call);
  }

  /// Ends the history. `left` is what the queue still holds.
  template <class Items = std::vector<std::string>>
  void finish(const Items& left = {}) {
    for (const auto& item : left) leave(detail::label_of(item));
    close();
  }

 private:
  template <class Call>
  auto record(detail::CallKind kind, std::string item, Call& call) {
    detail::OpenCall open(*state_, kind, std::move(item));
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
      open.returned();
    } else {
      auto result = call();
      if constexpr (std::is_same_v<decltype(result), bool>) {
        if (!result) return result;
      }
      open.returned();
      return result;
    }
  }
  History& add(std::unique_ptr<detail::Checker> checker);
  void leave(const std::string& item);
  void close();

  std::unique_ptr<detail::HistoryState> state_;
};

}  // namespace heddle
