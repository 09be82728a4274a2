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
  Pattern compile_matcher(const std::string& word, const Node& argument, const Type& type,
                          bool exact);

  ConstantReader& constants_;
  ExpressionCompiler& expressions_;
  Diagnostics& diagnostics_;
};

}  // namespace heddle::detail
