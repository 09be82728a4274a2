#pragma once

#include "language/constant_reader.hpp"
#include "language/name_checker.hpp"
#include "language/scenario.hpp"
#include "values/coerce.hpp"

namespace heddle::detail {

inline const Type any_type;

/// The type of a list's items or a map's values.
inline const Type& element_of(const Type& type) {
  return type.element.empty() ? any_type : type.element.front();
}

/// The only key of `node`, unless that is a field of the struct `type`.
inline std::string word_of(const Node& node, const Type& type) {
  const std::string word = node.sole_key();
  return find_field(type, word) ? "" : word;
}

/// Whether `node` is a `{calc: …}`, and not a map with that key. Where any value would do, only
/// something with a sign in it is a `calc`.
bool is_calc(const Node& node, const Type& type);

/// Whether values of this type can be the ends of a range.
inline bool is_ordered(const Type& type) {
  using Kind = Value::Kind;
  return type.kind != Kind::boolean && type.kind != Kind::text && type.kind != Kind::list &&
         type.kind != Kind::map;
}

/// Compiles the values that are worked out when their step runs: `$name`s, draws, and the text,
/// lists and maps that hold them. An expression refers to its `Type`, which must outlive it.
class ExpressionCompiler {
 public:
  /// What encloses an expression, which decides whether it may use `$i` and `$actor`.
  struct Nesting {
    int repeats = 0;
    bool in_actor = false;
  };

  ExpressionCompiler(ConstantReader& constants, NameChecker& names, Diagnostics& diagnostics)
      : constants_(constants), names_(names), diagnostics_(diagnostics) {}

  Expression compile(const Node& node, const Type& type);
  /// Compiles the text of a `calc`.
  Expression compile_calc(const Node& text, const Type& type);
  /// Compiles a scalar that may hold `$name`s.
  Expression compile_text(const Node& node);
  /// Compiles the `[LOW, HIGH]` of a `between`.
  Expression compile_range(const Node& ends, const Type& type);

  Nesting& nesting() { return nesting_; }

 private:
  Expression compile_struct(const Node& node, const Type& type);
  /// Turns a constant into `type` now, and anything else when it is worked out.
  Expression with_type(Expression value, const Type& type, Position at);
  void point_to_calc(const Node& node, const Expression& text, const Type& type);

  ConstantReader& constants_;
  NameChecker& names_;
  Diagnostics& diagnostics_;
  Nesting nesting_;
};

}  // namespace heddle::detail
