#pragma once

#include <cstdint>
#include <heddle/value.hpp>
#include <optional>
#include <string>
#include <vector>

#include "reader/diagnostics.hpp"

namespace heddle::detail {

template <class Part>
struct KeyAndValue {
  Part key;
  Part value;
  bool merged = false;  ///< It came through `<<`, so a key of the map's own wins over it.
};

/// A piece of YAML, with aliases and merge keys resolved and its position in the file.
struct Node {
  enum class Kind : std::uint8_t { scalar, list, map };
  using Entry = KeyAndValue<Node>;

  [[nodiscard]] bool is_scalar() const { return kind == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }
  /// Nothing was written, as after `key:`.
  [[nodiscard]] bool is_blank() const { return is_scalar() && !quoted && text.empty(); }

  /// The only key of a map, as `folded` spells it; "" for anything else.
  [[nodiscard]] std::string sole_key() const;
  /// The node as plain data, in which no word of the language means anything.
  [[nodiscard]] Value value() const;

  Kind kind = Kind::scalar;
  /// For a cell of a CSV file, that file's separator, which tells how numbers are written.
  /// Otherwise 0.
  char separator = '\0';
  Position at{};
  std::string text{};
  bool quoted = false;
  std::vector<Node> items{};
  std::vector<Entry> entries{};
};

/// Reads one YAML document. Gives nothing if it cannot be read to the end.
std::optional<Node> read_yaml(const Source& source, Diagnostics& diagnostics);

}  // namespace heddle::detail
