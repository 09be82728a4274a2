#pragma once

#include <optional>

#include "language/name_checker.hpp"
#include "reader/node.hpp"

namespace heddle::detail {

inline const Type text_type = type_of<std::string>();
inline const Type duration_type = type_of<Clock::duration>();

/// Reads the values that are fixed before a run starts, such as settings and counts.
class ConstantReader {
 public:
  /// `start` is the scenario's start time, against which times are read. It is kept by reference,
  /// since the scenario's own `start` key changes it.
  ConstantReader(const Nanos& start, const NameChecker& names, Diagnostics& diagnostics)
      : start_(start), names_(names), diagnostics_(diagnostics) {}

  /// Reports an error, and gives nothing, unless `node` is a constant of this type. A `$` in it is
  /// an ordinary character.
  std::optional<Value> read(const Node& node, const Type& type);
  /// Reads a constant in which `$$` is a dollar sign, and a `$name` that no case filled in is an
  /// error.
  std::optional<Value> read_setting(Node node, const Type& type);

  /// Turns each `$$` in `node` into `$`, and reports each `$name` as unknown.
  void resolve_dollars(Node& node);
  /// Rewrites a CSV cell such as `1.234,5` as `1234.5`. Gives nothing if `node` is no CSV cell, or
  /// `type` is text or a time.
  std::optional<Node> plain_number(const Node& node, const Type& type);

 private:
  const Nanos& start_;
  const NameChecker& names_;
  Diagnostics& diagnostics_;
};

}  // namespace heddle::detail
