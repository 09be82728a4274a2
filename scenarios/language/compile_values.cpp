#include <fmt/format.h>

#include "language/compiler.hpp"
#include "language/names.hpp"
#include "values/coerce.hpp"
#include "values/table_number.hpp"

namespace heddle::detail {
namespace {

using Kind = Value::Kind;

const Type any_type;
const Type real_type = type_of<double>();

const Type& element_of(const Type& type) {
  return type.element.empty() ? any_type : type.element.front();
}

bool is_ordered(const Type& type) {
  return type.kind != Kind::boolean && type.kind != Kind::text && type.kind != Kind::list &&
         type.kind != Kind::map;
}

/// Where any value would do, an end of a range is a number or else a duration.
const Type& type_of_end(const Node& end, const Type& type) {
  if (type.kind != Kind::null && type.kind != Kind::text) return type;
  return read_real(end.text) || end.text.starts_with('$') ? any_type : duration_type;
}

}  // namespace

bool Compiler::is_drawn_or_literal(const Node& node) {
  const std::string word = node.sole_key();
  return word == "between" || word == "one_of" || word == "literal";
}

std::optional<Node> Compiler::plain_number(const Node& node, const Type& type) {
  if (node.separator == '\0' || type.kind == Kind::text || type.kind == Kind::time)
    return std::nullopt;
  try {
    return Node{.at = node.at, .text = with_plain_number(node.text, node.separator)};
  } catch (const BadValue& error) {
    diagnostics_.error(node.at, error.what());
    return Node{.at = node.at, .text = "1"};
  }
}

void Compiler::resolve_dollars(Node& node) {
  if (node.sole_key() == "literal") {
    node = Node(node.entries[0].value);
    return;
  }
  for (Node& item : node.items) resolve_dollars(item);
  for (Node::Entry& entry : node.entries) {
    resolve_dollars(entry.key);
    resolve_dollars(entry.value);
  }
  std::string text;
  for (const Piece& piece : pieces_of(node.text)) {
    if (piece.kind == Piece::Kind::name && !diagnostics_.is_full())
      report_unknown_name({std::string(piece.name), node.at});
    text += piece.kind == Piece::Kind::dollar ? "$" : piece.written;
  }
  node.text = std::move(text);
}

std::optional<Value> Compiler::setting(Node node, const Type& type) {
  const std::size_t errors = diagnostics_.errors();
  if (node.sole_key() != "literal") resolve_dollars(node);
  return diagnostics_.errors() == errors ? constant(node, type) : std::nullopt;
}

std::optional<Value> Compiler::constant(const Node& node, const Type& type) {
  if (const auto number = plain_number(node, type)) return constant(*number, type);
  if (const std::string word = node.sole_key(); word == "between" || word == "one_of") {
    diagnostics_.error(node.at, "this value cannot be drawn; only those in steps can");
    return std::nullopt;
  }
  const Node& plain = node.sole_key() == "literal" ? node.entries[0].value : node;
  try {
    return coerce(plain.value(), type, {scenario_.rules.start, scenario_.rules.start});
  } catch (const BadValue& error) {
    diagnostics_.error(plain.at, error.what());
    return std::nullopt;
  }
}

Expression Compiler::read_text(const Node& node) {
  Expression text{.kind = Expression::Kind::text};
  std::string plain;
  const auto flush = [&] {
    if (!plain.empty()) text.parts.push_back({.constant = std::exchange(plain, {})});
  };
  for (const Piece& piece : pieces_of(node.text)) {
    if (piece.kind == Piece::Kind::unclosed)
      diagnostics_.error(node.at, "\"${\" has no closing \"}\"");
    if (piece.kind != Piece::Kind::name) {
      plain += piece.kind == Piece::Kind::dollar ? "$" : piece.written;
      continue;
    }
    std::string name(piece.name);
    if (is_reserved_name(name)) {
      name = folded(name);
      if (name == "i" && repeats_ == 0)
        diagnostics_.error(node.at, "$i means nothing outside a repeat");
      if (name == "actor" && !in_actor_)
        diagnostics_.error(node.at, "$actor means nothing outside an actor");
    } else {
      variables_.push_back({name, node.at});
    }
    flush();
    text.parts.push_back({.kind = Expression::Kind::variable, .constant = name});
  }
  if (text.parts.empty()) return {.constant = plain == node.text ? node.value() : plain};
  flush();
  // A name by itself keeps the type of its value.
  return text.parts.size() == 1 ? Expression(text.parts[0]) : text;
}

Expression Compiler::read_between(const Node& ends, const Type& type) {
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
      end = plain_number(end, type).value_or(end);
      end.separator = '\0';
    }
    return read_between(plain, type);
  }
  Expression range{.kind = Expression::Kind::between, .type = &type};
  // In [0, 5ms] the bare number is a duration too.
  const Type& low_type = type_of_end(ends.items[0], type);
  const Type& end_type = low_type.kind != Kind::null ? low_type : type_of_end(ends.items[1], type);
  for (const Node& end : ends.items) {
    Expression bound = expression(end, end_type);
    // Whole ends draw whole numbers, even where a fraction would do.
    if (is_constant(bound) && (end_type.kind == Kind::real || end_type.kind == Kind::null)) {
      const auto whole =
          end.text.find('.') == std::string::npos ? read_integer(end.text) : std::nullopt;
      bound.constant = whole ? Value(*whole) : constant(end, real_type).value_or(0);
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

Expression Compiler::expression(const Node& node, const Type& type) {
  if (const auto number = plain_number(node, type)) return expression(*number, type);
  const std::string word = node.sole_key();
  if (word == "between") return read_between(node.entries[0].value, type);
  Expression value;
  if (word == "one_of") {
    const Node& options = node.entries[0].value;
    if (options.items.empty()) diagnostics_.error(options.at, "\"one_of\" needs a list of values");
    value.kind = Expression::Kind::one_of;
    for (const Node& option : options.items) value.parts.push_back(expression(option, type));
    return value;
  }
  if (word == "literal") {
    value.constant = node.entries[0].value.value();
  } else if (node.is_scalar()) {
    value = read_text(node);
  } else {
    if (type.kind != Kind::null && type.kind != (node.is_list() ? Kind::list : Kind::map)) {
      constant(node, type);
      return {};
    }
    value.kind = node.is_list() ? Expression::Kind::list : Expression::Kind::map;
    for (const Node& item : node.items) value.parts.push_back(expression(item, element_of(type)));
    for (const Node::Entry& entry : node.entries) {
      value.keys.push_back(read_text(entry.key));
      value.parts.push_back(expression(entry.value, element_of(type)));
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

Pattern Compiler::read_matcher(const std::string& word, const Node& argument, const Type& type,
                               bool exact) {
  const auto wrong_type = [&](std::string_view suits) {
    diagnostics_.error(
        argument.at, fmt::format("\"{}\" is for {}, but this is {}", word, suits, type_text(type)));
    return Pattern{};
  };
  const auto each = [&](Pattern::Kind kind, const Type& part_type) {
    if (!argument.is_list())
      diagnostics_.error(argument.at, fmt::format("\"{}\" needs a list", word));
    Pattern matcher{kind};
    for (const Node& item : argument.items)
      matcher.parts.push_back(pattern(item, part_type, exact));
    return matcher;
  };
  const bool listed = type.kind == Kind::list || type.kind == Kind::null;

  if (word == "exactly") return pattern(argument, type, true);
  if (word == "one_of") return each(Pattern::Kind::one_of, type);
  if (word == "any_order")
    return listed ? each(Pattern::Kind::any_order, element_of(type)) : wrong_type("lists");
  if (word == "contains") {
    if (!listed && type.kind != Kind::text && type.kind != Kind::map)
      return wrong_type("lists, maps and text");
    const bool one_item = type.kind == Kind::list && !argument.is_list();
    return {.kind = Pattern::Kind::contains,
            .parts = {pattern(argument, one_item ? element_of(type) : any_type, exact)}};
  }
  if (!is_ordered(type)) return wrong_type("numbers, durations and times");
  if (word == "between")
    return {.kind = Pattern::Kind::between, .value = read_between(argument, type)};
  if (!argument.is_scalar())
    diagnostics_.error(argument.at, fmt::format("\"{}\" needs one value", word));
  return {.kind = word == "at_most" ? Pattern::Kind::at_most : Pattern::Kind::at_least,
          .value = expression(argument, type)};
}

Pattern Compiler::pattern(const Node& node, const Type& type, bool exact) {
  const std::string word = node.sole_key();
  for (const char* matcher :
       {"between", "one_of", "at_most", "at_least", "contains", "any_order", "exactly"}) {
    if (word == matcher) return read_matcher(word, node.entries[0].value, type, exact);
  }
  if (node.is_map() && node.entries.size() == 2 && is_ordered(type)) {
    const auto bound = [&](std::string_view key) {
      return std::ranges::find(node.entries, key,
                               [](const Node::Entry& entry) { return folded(entry.key.text); });
    };
    if (bound("at_least") != node.entries.end() && bound("at_most") != node.entries.end()) {
      const Node ends{.kind = Node::Kind::list,
                      .at = node.at,
                      .items = {bound("at_least")->value, bound("at_most")->value}};
      return read_matcher("between", ends, type, exact);
    }
  }
  if (node.is_scalar() || word == "literal") return {.value = expression(node, type)};
  if (type.kind != Kind::null && type.kind != (node.is_list() ? Kind::list : Kind::map)) {
    constant(node, type);
    return {};
  }
  Pattern whole{Pattern::Kind::list};
  if (node.is_map())
    whole.kind = exact || node.entries.empty() ? Pattern::Kind::whole_map : Pattern::Kind::map;
  for (const Node& item : node.items) whole.parts.push_back(pattern(item, element_of(type), exact));
  for (const Node::Entry& entry : node.entries) {
    whole.keys.push_back(read_text(entry.key));
    whole.parts.push_back(pattern(entry.value, element_of(type), exact));
  }
  return whole;
}

}  // namespace heddle::detail
