#include "language/expression_compiler.hpp"

#include <fmt/format.h>

#include "language/calc_parser.hpp"
#include "language/names.hpp"
#include "values/coerce.hpp"

namespace heddle::detail {
namespace {

using Kind = Value::Kind;

const Type real_type = type_of<double>();

/// Where any value would do, an end of a range is a number or else a duration.
const Type& type_of_end(const Node& end, const Type& type) {
  if (type.kind != Kind::null && type.kind != Kind::text) return type;
  return read_real(end.text) || end.text.starts_with('$') || end.is_map() ? any_type
                                                                          : duration_type;
}

/// Whether `text` would be a `calc` of two or more terms.
bool is_sum(const std::string& text) {
  if (text.find_first_of("+-*/", 1) == std::string::npos || text.find("e-") != std::string::npos)
    return false;
  try {
    const Expression sum =
        parse_calc(text, [](const std::string&) { return Expression{Expression::Kind::variable}; });
    return !is_constant(sum) || sum.type == nullptr;
  } catch (const BadValue&) {
    return false;
  }
}

std::string sum_as_text_hint(const std::string& text) {
  return fmt::format("\"{0}\" is text, and is not worked out; write {{calc: {1}}}", text,
                     text.find('{') == std::string::npos ? text : '"' + text + '"');
}

}  // namespace

bool is_calc(const Node& node, const Type& type) {
  if (node.sole_key() != "calc" || type.kind == Kind::map) return false;
  const std::string& text = node.entries[0].value.text;
  if (type.kind != Kind::null) return true;
  const std::size_t first = text.find_first_not_of("(- ");
  return text.find_first_of("+-*/") != std::string::npos && first != std::string::npos &&
         text.find_first_of("$.0123456789") == first;
}

Expression ExpressionCompiler::compile(const Node& node, const Type& type) {
  if (const auto number = constants_.plain_number(node, type)) return compile(*number, type);
  if (is_calc(node, type)) return compile_calc(node.entries[0].value, type);
  const std::string word = word_of(node, type);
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
    point_to_calc(node, value, type);
  } else if (node.is_map() && is_struct(type)) {
    return compile_struct(node, type);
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
  return with_type(std::move(value), type, node.at);
}

Expression ExpressionCompiler::compile_struct(const Node& node, const Type& type) {
  Expression value{.kind = Expression::Kind::map, .type = &type};
  std::vector<std::string> keys;
  for (const Node::Entry& entry : node.entries) {
    const auto field = find_field(type, entry.key.text);
    if (!field) {
      diagnostics_.error(entry.key.at, unknown_field_text(type, entry.key.text));
      return {};
    }
    keys.push_back(entry.key.text);
    value.keys.push_back({.constant = entry.key.text});
    value.parts.push_back(compile(entry.value, type.element[*field]));
  }
  try {
    require_fields(type, keys);
  } catch (const BadValue& error) {
    diagnostics_.error(node.at, error.what());
  }
  return value;
}

Expression ExpressionCompiler::compile_calc(const Node& text, const Type& type) {
  if (!text.is_scalar() || text.is_blank()) {
    diagnostics_.error(text.at, "\"calc\" needs a sum, such as {calc: $n + 1}");
    return {};
  }
  try {
    const auto compile_name = [&](const std::string& written) {
      return compile_text({.at = text.at, .text = written});
    };
    return with_type(parse_calc(text.text, compile_name), type, text.at);
  } catch (const BadValue& error) {
    diagnostics_.error(text.at, error.what());
    return {};
  }
}

void ExpressionCompiler::point_to_calc(const Node& node, const Expression& text, const Type& type) {
  if (text.kind != Expression::Kind::text || !is_sum(node.text)) return;
  // `$year-$month-01` is a date, and `$actor-$i` a name.
  const bool spaced = node.text.find(' ') != std::string::npos;
  if (is_ordered(type) && type.kind != Kind::null && type.kind != Kind::time) {
    diagnostics_.error(node.at, sum_as_text_hint(node.text));
  } else if (is_ordered(type) && spaced && !node.quoted) {
    diagnostics_.warning(node.at, sum_as_text_hint(node.text));
  }
}

Expression ExpressionCompiler::with_type(Expression value, const Type& type, Position at) {
  // What a time of day means depends on when its step runs.
  if (!is_constant(value) || type.kind == Kind::time || is_struct(type)) value.type = &type;
  if (!is_constant(value)) return value;
  try {
    const Value typed = coerce(value.constant, type);
    if (value.type == nullptr) value.constant = typed;
  } catch (const BadValue& error) {
    const std::string written = value.constant.text();
    diagnostics_.error(
        at, is_ordered(type) && is_sum(written) ? sum_as_text_hint(written) : error.what());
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
    if (end.sole_key() == "calc") {
      range.parts.push_back(compile_calc(end.entries[0].value, end_type));
      continue;
    }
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
