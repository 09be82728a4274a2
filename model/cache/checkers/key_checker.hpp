#pragma once

#include <heddle/require.hpp>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>

#include "cache/key.hpp"

namespace heddle::model::cache {

/// Checks `typed_keys`. Two arguments get one key exactly if they are equal and, under `typed`, of
/// one kind. It compares numbers where the cache compares spellings.
class KeyChecker {
 public:
  explicit KeyChecker(bool typed) : typed_(typed) {}

  void key_made(const Value& argument, const Key& key) {
    const auto [owner, is_new] = owners_.try_emplace(key, argument);
    if (is_new) {
      const auto [earlier, unseen] = keys_.try_emplace(identity(argument), key);
      require(unseen, "typed_keys", "equal arguments got the two keys {} and {}", earlier->second,
              key);
    } else if (identity(owner->second) != identity(argument)) {
      require(false, "typed_keys", "{} and {} must be kept apart, but share an entry",
              owner->second.text(), argument.text());
    }
  }

 private:
  using Kind = Value::Kind;
  /// A `long double` holds every `double` and every 64-bit integer exactly.
  using Identity = std::tuple<Kind, long double, std::string>;

  [[nodiscard]] Identity identity(const Value& value) const {
    const Kind kind = value.kind();
    if (kind == Kind::text) return {kind, 0, value.text()};
    const bool number = kind == Kind::boolean || kind == Kind::integer || kind == Kind::real;
    return {number && !typed_ ? Kind::real : kind,
            kind == Kind::real ? value.real() : static_cast<long double>(value.integer()),
            {}};
  }

  bool typed_;
  std::unordered_map<Key, Value> owners_;  ///< The first argument that got each key.
  std::map<Identity, Key> keys_;
};

}  // namespace heddle::model::cache
