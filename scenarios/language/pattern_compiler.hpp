#pragma once

#include <string>

#include "language/expression_compiler.hpp"

namespace heddle::detail {

/// Compiles the expected values under `expect` and `returns`, with matchers such as `at_most`.
class PatternCompiler {
 public:
  PatternCompiler(ConstantReader& constants, ExpressionCompiler& expressions,
                  Diagnostics& diagnostics)
      : constants_(constants), expressions_(expressions), diagnostics_(diagnostics) {}

  /// With `exact`, a map matches only a map with no further keys.
  Pattern compile(const Node& node, const Type& type, bool exact = false);

 private:
  /// Compiles a list or a map in which no key is a matcher.
  Pattern compile_parts(const Node& node, const Type& type, bool exact);
  /// Compiles a map of matchers, and perhaps keys, that must all hold.
  Pattern compile_matchers(const Node& map, const Type& type, bool exact);
  /// Compiles a map that has matchers in it, for a value that may have keys of the same names.
  Pattern compile_keys_or_matchers(const Node& map, const Type& type, bool exact);
  Pattern compile_matcher(const std::string& word, const Node& argument, const Type& type,
                          bool exact);
  Pattern compile_regular_expression(const Node& argument);

  ConstantReader& constants_;
  ExpressionCompiler& expressions_;
  Diagnostics& diagnostics_;
  int readings_open_ = 0;  ///< Calls of `compile_keys_or_matchers` that have not returned.
};

}  // namespace heddle::detail
