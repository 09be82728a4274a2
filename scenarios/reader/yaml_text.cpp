#include "reader/yaml_text.hpp"

#include <algorithm>

#include "format/json_text.hpp"
#include "render/words.hpp"
#include "values/spelling.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t longest_inline_part = 60;

std::string inline_yaml(const Node& node) {
  if (node.is_scalar()) {
    if (node.quoted) return yaml_scalar(node.text);
    return node.value().kind() == Value::Kind::text ? yaml_scalar(node.text) : node.text;
  }
  std::string parts;
  const auto add = [&](const std::string& part) { (parts += parts.empty() ? "" : ", ") += part; };
  for (const Node& item : node.items) add(item.is_blank() ? "null" : inline_yaml(item));
  for (const Node::Entry& entry : node.entries)
    add(inline_yaml(entry.key) + ": " + inline_yaml(entry.value));
  return node.is_list() ? '[' + parts + ']' : '{' + parts + '}';
}

bool has_list_of_maps(const Node& node) {
  return std::ranges::any_of(node.items, [](const Node& item) { return !item.is_scalar(); }) ||
         std::ranges::any_of(node.entries, has_list_of_maps, &Node::Entry::value);
}

bool is_block(const Node& node) {
  return !node.is_scalar() &&
         (has_list_of_maps(node) || inline_yaml(node).size() > longest_inline_part);
}

/// The first line has no indent, so that it can follow a dash.
std::string block_yaml(const Node& node, const std::string& indent) {
  const std::string inner = indent + "  ";
  std::string text;
  const auto add = [&](const std::string& lines) { (text += text.empty() ? "" : indent) += lines; };
  for (const Node& item : node.items)
    add("- " + (is_block(item) || item.entries.size() == 1 ? block_yaml(item, inner)
                                                           : inline_yaml(item) + '\n'));
  for (const auto& [key, value, merged] : node.entries) {
    add(inline_yaml(key) + (is_block(value)    ? ":\n" + inner + block_yaml(value, inner)
                            : value.is_blank() ? ":\n"
                                               : ": " + inline_yaml(value) + '\n'));
  }
  return text;
}

}  // namespace

std::string yaml_scalar(const std::string& text) {
  const bool plain = Value::from_word(text).kind() == Value::Kind::text && trimmed(text) == text &&
                     text.find_first_of(",:[]{}#&*!|>'\"%@`?\\") == std::string::npos &&
                     !text.starts_with('-') && printable(text) == text;
  return plain ? text : json_string(text);
}

std::string yaml_value(const Value& value) {
  std::string parts;
  const auto add = [&](const std::string& part) { (parts += parts.empty() ? "" : ", ") += part; };
  for (const Value& item : value.list()) add(yaml_value(item));
  for (const auto& [key, item] : value.map()) add(yaml_scalar(key) + ": " + yaml_value(item));
  switch (value.kind()) {
    case Value::Kind::list:
      return '[' + parts + ']';
    case Value::Kind::map:
      return '{' + parts + '}';
    case Value::Kind::null:
      return "null";
    case Value::Kind::text:
      return yaml_scalar(value.text());
    default:
      return value.text();
  }
}

std::string yaml_document(const Node& map) { return block_yaml(map, ""); }

}  // namespace heddle::detail
