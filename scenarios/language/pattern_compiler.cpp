#include "language/pattern_compiler.hpp"

#include <fmt/format.h>

#include "values/coerce.hpp"

namespace heddle::detail {

Pattern PatternCompiler::compile(const Node& node, const Type& type, bool exact) {
  const std::string word = node.sole_key();
  for (const char* matcher :
       {"between", "one_of", "at_most", "at_least", "contains", "any_order", "exactly"}) {
    if (word == matcher) return compile_matcher(word, node.entries[0].value, type, exact);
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
      return compile_matcher("between", ends, type, exact);
    }
  }
  if (node.is_scalar() || word == "literal") return {.value = expressions_.compile(node, type)};
  if (type.kind != Value::Kind::null &&
      type.kind != (node.is_list() ? Value::Kind::list : Value::Kind::map)) {
    constants_.read(node, type);
    return {};
  }
  Pattern whole{Pattern::Kind::list};
  if (node.is_map())
    whole.kind = exact || node.entries.empty() ? Pattern::Kind::whole_map : Pattern::Kind::map;
  for (const Node& item : node.items) whole.parts.push_back(compile(item, element_of(type), exact));
  for (const Node::Entry& entry : node.entries) {
    whole.keys.push_back(expressions_.compile_text(entry.key));
    whole.parts.push_back(compile(entry.value, element_of(type), exact));
  }
  return whole;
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
  if (word == "any_order")
    return listed ? each(Pattern::Kind::any_order, element_of(type)) : wrong_type("lists");
  if (word == "contains") {
    if (!listed && type.kind != Value::Kind::text && type.kind != Value::Kind::map)
      return wrong_type("lists, maps and text");
    const bool one_item = type.kind == Value::Kind::list && !argument.is_list();
    return {.kind = Pattern::Kind::contains,
            .parts = {compile(argument, one_item ? element_of(type) : any_type, exact)}};
  }
  if (!is_ordered(type)) return wrong_type("numbers, durations and times");
  if (word == "between")
    return {.kind = Pattern::Kind::between, .value = expressions_.compile_range(argument, type)};
  if (!argument.is_scalar())
    diagnostics_.error(argument.at, fmt::format("\"{}\" needs one value", word));
  return {.kind = word == "at_most" ? Pattern::Kind::at_most : Pattern::Kind::at_least,
          .value = expressions_.compile(argument, type)};
}

}  // namespace heddle::detail
