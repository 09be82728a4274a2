#include "language/expression_compiler.hpp"

#include <fmt/format.h>

#include "language/names.hpp"
#include "values/coerce.hpp"

namespace heddle::detail {
namespace {

using Kind = Value::Kind;

const Type real_type = type_of<double>();

/// Where any value would do, an end of a range is a number or else a duration.
const Type& type_of_end(const Node& end, const Type& type) {
  if (type.kind != Kind::null && type.kind != Kind::text) return type;
  return read_real(end.text) || end.text.starts_with('$') ? any_type : duration_type;
}

}  // namespace

Expression ExpressionCompiler::compile(const Node& node, const Type& type) {
  if (const auto number = constants_.plain_number(node, type)) return compile(*number, type);
  const std::string word = node.sole_key();
  if (word == "between") return compile_range(node.entries[0].value, type);
  Expression value;
  if (word == "one_of") {
    const Node& options = node.entries[0].value;
    if (options.items.empty()) diagnostics_.error(options.at, "\"one_of\" needs a list of values");
    value.kind = Expression::Kind::one_of;
    for (const Node& option : options.items) value.parts.push_back(compile(option, type));
    return value;
  }
  if (word == "literal") {
    value.constant = node.entries[0].value.value();
  } else if (node.is_scalar()) {
    value = compile_text(node);
  } else {
    if (type.kind != Kind::null && type.kind != (node.is_list() ? Kind::list : Kind::map)) {
      constants_.read(node, type);
      return {};
    }
    value.kind = node.is_list() ? Expression::Kind::list : Expression::Kind::map;
    for (const Node& item : node.items) value.parts.push_back(compile(item, element_of(type)));
    for (const Node::Entry& entry : node.entries) {
      value.keys.push_back(compile_text(entry.key));
      value.parts.push_back(compile(entry.value, element_of(type)));
    }
    return value;
  }

  // What a time of day means depends on when its step runs.
  if (!is_constant(value) || type.kind == Kind::time) value.type = &type;
  if (!is_constant(value)) return value;
  try {
    const Value typed = coerce(value.constant, type);
    if (value.type == nullptr) value.constant = typed;
  } catch (const BadValue& error) {
    diagnostics_.error(node.at, error.what());
    return {};
  }
  return value;
}

Expression ExpressionCompiler::compile_text(const Node& node) {
  Expression text{.kind = Expression::Kind::text};
  std::string plain;
  const auto flush = [&] {
    if (!plain.empty()) text.parts.push_back({.constant = std::exchange(plain, {})});
  };
  for (const Token& token : tokenize(node.text)) {
    if (token.kind == Token::Kind::unclosed)
      diagnostics_.error(node.at, "\"${\" has no closing \"}\"");
    if (token.kind != Token::Kind::name) {
      plain += token.kind == Token::Kind::dollar ? "$" : token.written;
      continue;
    }
    std::string name(token.name);
    if (is_reserved_name(name)) {
      name = folded(name);
      if (name == "i" && nesting_.repeats == 0)
        diagnostics_.error(node.at, "$i means nothing outside a repeat");
      if (name == "actor" && !nesting_.in_actor)
        diagnostics_.error(node.at, "$actor means nothing outside an actor");
    } else {
      names_.use_variable({name, node.at});
    }
    flush();
    text.parts.push_back({.kind = Expression::Kind::variable, .constant = name});
  }
  if (text.parts.empty()) return {.constant = plain == node.text ? node.value() : plain};
  flush();
  // A name by itself keeps the type of its value.
  return text.parts.size() == 1 ? Expression(text.parts[0]) : text;
}

Expression ExpressionCompiler::compile_range(const Node& ends, const Type& type) {
  if (ends.items.size() != 2) {
    diagnostics_.error(ends.at, "\"between\" needs a list of two: [LOW, HIGH]");
    return {};
  }
  if (!is_ordered(type) && type.kind != Kind::text) {
    diagnostics_.error(
        ends.at,
        fmt::format("\"between\" is for numbers and durations, but this is {}", type_text(type)));
    return {};
  }
  if (ends.items[0].separator != '\0' || ends.items[1].separator != '\0') {
    Node plain = ends;
    for (Node& end : plain.items) {
      end = constants_.plain_number(end, type).value_or(end);
      end.separator = '\0';
    }
    return compile_range(plain, type);
  }
  Expression range{.kind = Expression::Kind::between, .type = &type};
  // In [0, 5ms] the bare number is a duration too.
  const Type& low_type = type_of_end(ends.items[0], type);
  const Type& end_type = low_type.kind != Kind::null ? low_type : type_of_end(ends.items[1], type);
  for (const Node& end : ends.items) {
    Expression bound = compile(end, end_type);
    // Whole ends draw whole numbers, even where a fraction would do.
    if (is_constant(bound) && (end_type.kind == Kind::real || end_type.kind == Kind::null)) {
      const auto whole =
          end.text.find('.') == std::string::npos ? read_integer(end.text) : std::nullopt;
      bound.constant = whole ? Value(*whole) : constants_.read(end, real_type).value_or(0);
    }
    range.parts.push_back(std::move(bound));
  }
  if (end_type.kind != Kind::time && std::ranges::all_of(range.parts, is_constant) &&
      range.parts[0].constant.real() > range.parts[1].constant.real() &&
      range.parts[1].constant.kind() != Kind::null) {
    diagnostics_.error(ends.at, "the low end of this range is above its high end");
  }
  return range;
}

}  // namespace heddle::detail
