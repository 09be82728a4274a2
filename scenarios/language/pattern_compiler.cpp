#include "language/pattern_compiler.hpp"

#include <fmt/format.h>

#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

/// Each such map is compiled more than once, so the work grows as a power of this.
constexpr int max_readings_open = 5;

const Type length_type{.kind = Value::Kind::integer, .least = 0};

bool is_matcher(const Node::Entry& entry, const Type& type) {
  return find_named(matchers(), entry.key.text) != nullptr && !find_field(type, entry.key.text);
}

/// These are matchers even for a value that has such a key, if they stand alone in their map.
bool wins_over_key(const std::string& word) {
  return word == "between" || word == "one_of" || word == "at_most" || word == "at_least" ||
         word == "contains" || word == "any_order" || word == "exactly";
}

/// The `[LOW, HIGH]` of a map that has `at_least` and `at_most`, and nothing else.
std::optional<Node> ends_of_range(const Node& node) {
  const auto bound = [&](std::string_view key) {
    return std::ranges::find(node.entries, key,
                             [](const Node::Entry& entry) { return folded(entry.key.text); });
  };
  if (node.entries.size() != 2 || bound("at_least") == node.entries.end() ||
      bound("at_most") == node.entries.end())
    return std::nullopt;
  return Node{.kind = Node::Kind::list,
              .at = node.at,
              .items = {bound("at_least")->value, bound("at_most")->value}};
}

}  // namespace

Pattern PatternCompiler::compile(const Node& node, const Type& type, bool exact) {
  const std::string word = word_of(node, type);
  if (wins_over_key(word)) return compile_matcher(word, node.entries[0].value, type, exact);
  if (const auto ends = is_ordered(type) ? ends_of_range(node) : std::nullopt)
    return compile_matcher("between", *ends, type, exact);
  if (node.is_scalar() || word == "literal") return {.value = expressions_.compile(node, type)};
  const bool takes_any = type.kind == Value::Kind::null;
  if (is_calc(node, type)) {
    Pattern sum{.value = expressions_.compile(node, type)};
    if (!takes_any) return sum;
    return {.kind = Pattern::Kind::keys_or_matchers,
            .parts = {{Pattern::Kind::map,
                       {},
                       {{.value = expressions_.compile_text(node.entries[0].value)}},
                       {{.constant = node.entries[0].key.text}}},
                      std::move(sum)},
            .keys = {{.constant = node.entries[0].key.text}}};
  }
  if (std::ranges::none_of(node.entries, [&](const auto& it) { return is_matcher(it, type); }))
    return compile_parts(node, type, exact);
  if (takes_any || (type.kind == Value::Kind::map && !is_struct(type)))
    return compile_keys_or_matchers(node, type, exact);
  return compile_matchers(node, type, exact);
}

Pattern PatternCompiler::compile_parts(const Node& node, const Type& type, bool exact) {
  if (type.kind != Value::Kind::null &&
      type.kind != (node.is_list() ? Value::Kind::list : Value::Kind::map)) {
    if (node.entries.empty()) {
      constants_.read(node, type);
    } else {
      const Node& key = node.entries[0].key;
      diagnostics_.error(
          key.at, fmt::format("expected {} or a matcher, but found \"{}\"{}", type_text(type),
                              key.text, suggestion(key.text, names_of(matchers()))));
    }
    return {};
  }
  Pattern whole{Pattern::Kind::list};
  if (node.is_map())
    whole.kind = exact || node.entries.empty() ? Pattern::Kind::whole_map : Pattern::Kind::map;
  for (const Node& item : node.items) whole.parts.push_back(compile(item, element_of(type), exact));
  for (const Node::Entry& entry : node.entries) {
    if (!is_struct(type)) {
      whole.keys.push_back(expressions_.compile_text(entry.key));
      whole.parts.push_back(compile(entry.value, element_of(type), exact));
    } else if (const auto field = find_field(type, entry.key.text)) {
      whole.keys.push_back({.constant = type.fields[*field]});
      whole.parts.push_back(compile(entry.value, type.element[*field], exact));
    } else {
      diagnostics_.error(entry.key.at, unknown_field_text(type, entry.key.text));
    }
  }
  return whole;
}

Pattern PatternCompiler::compile_matchers(const Node& map, const Type& type, bool exact) {
  Pattern all{Pattern::Kind::all};
  Node keys{.kind = Node::Kind::map, .at = map.at};
  for (const Node::Entry& entry : map.entries) {
    if (is_matcher(entry, type)) {
      all.parts.push_back(compile_matcher(folded(entry.key.text), entry.value, type, exact));
    } else {
      keys.entries.push_back(entry);
    }
  }
  if (!keys.entries.empty()) all.parts.push_back(compile_parts(keys, type, exact));
  return all.parts.size() == 1 ? Pattern(std::move(all.parts[0])) : all;
}

Pattern PatternCompiler::compile_keys_or_matchers(const Node& map, const Type& type, bool exact) {
  if (readings_open_ == max_readings_open) {
    diagnostics_.error(
        map.at, fmt::format("matchers nest over the limit of {} deep here", max_readings_open));
    return {};
  }
  ++readings_open_;
  Pattern either{.kind = Pattern::Kind::keys_or_matchers, .parts = std::vector<Pattern>(2)};
  const std::string as_keys =
      diagnostics_.trial([&] { either.parts[0] = compile_parts(map, type, exact); });
  const std::string as_matchers =
      diagnostics_.trial([&] { either.parts[1] = compile_matchers(map, type, exact); });
  // A broken regular expression is a slip, and not a value under a key called "matches".
  const bool is_slip = type.kind == Value::Kind::null && map.sole_key() == "matches" &&
                       map.entries[0].value.is_scalar();
  if (!as_matchers.empty() && as_keys.empty() && !is_slip) {
    diagnostics_.warning(
        map.at, "these are read as keys, since as matchers they are wrong: " + as_matchers);
    either = Pattern(std::move(either.parts[0]));
  } else if (!as_matchers.empty() || !as_keys.empty()) {
    either = compile_matchers(map, type, exact);
  } else {
    for (const Node::Entry& entry : map.entries) {
      if (is_matcher(entry, type)) either.keys.push_back({.constant = entry.key.text});
    }
  }
  --readings_open_;
  return either;
}

Pattern PatternCompiler::compile_regular_expression(const Node& argument) {
  if (!argument.is_scalar() || argument.is_blank()) {
    diagnostics_.error(argument.at,
                       "\"matches\" needs a regular expression; put it in single quotes");
    return {};
  }
  Pattern pattern{Pattern::Kind::regular_expression, expressions_.compile_text(argument)};
  // What is wrong with it shows as well with a digit in place of each `$name`.
  std::string sample = is_constant(pattern.value) ? pattern.value.constant.text() : "";
  for (const Expression& part : pattern.value.parts)
    sample += is_constant(part) ? part.constant.text() : "1";
  try {
    RegularExpression compiled(sample);
    if (is_constant(pattern.value)) pattern.compiled = std::move(compiled);
  } catch (const BadValue& error) {
    diagnostics_.error(argument.at, error.what());
  }
  return pattern;
}

Pattern PatternCompiler::compile_matcher(const std::string& word, const Node& argument,
                                         const Type& type, bool exact) {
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
      matcher.parts.push_back(compile(item, part_type, exact));
    return matcher;
  };
  const bool listed = type.kind == Value::Kind::list || type.kind == Value::Kind::null;

  if (word == "exactly") return compile(argument, type, true);
  if (word == "one_of") return each(Pattern::Kind::one_of, type);
  if (word == "not")
    return {.kind = Pattern::Kind::negation, .parts = {compile(argument, type, exact)}};
  if (word == "any_order" || word == "in_order") {
    if (!listed) return wrong_type("lists");
    return each(word == "in_order" ? Pattern::Kind::in_order : Pattern::Kind::any_order,
                element_of(type));
  }
  if (word == "matches") {
    const bool has_parts = type.kind == Value::Kind::list || type.kind == Value::Kind::map;
    return has_parts ? wrong_type("text") : compile_regular_expression(argument);
  }
  if (word == "contains" || word == "length") {
    if (!listed && type.kind != Value::Kind::text &&
        (type.kind != Value::Kind::map || is_struct(type)))
      return wrong_type("lists, maps and text");
    if (word == "length")
      return {.kind = Pattern::Kind::length, .parts = {compile(argument, length_type)}};
    const bool one_item = type.kind == Value::Kind::list && !argument.is_list();
    return {.kind = Pattern::Kind::contains,
            .parts = {compile(argument, one_item ? element_of(type) : any_type, exact)}};
  }
  if (!is_ordered(type)) return wrong_type("numbers, durations and times");
  if (word == "between")
    return {.kind = Pattern::Kind::between, .value = expressions_.compile_range(argument, type)};
  const Pattern::Kind kind = word == "at_most" ? Pattern::Kind::at_most : Pattern::Kind::at_least;
  if (argument.sole_key() == "calc")
    return {.kind = kind, .value = expressions_.compile_calc(argument.entries[0].value, type)};
  if (!argument.is_scalar())
    diagnostics_.error(argument.at, fmt::format("\"{}\" needs one value", word));
  return {.kind = kind, .value = expressions_.compile(argument, type)};
}

}  // namespace heddle::detail
