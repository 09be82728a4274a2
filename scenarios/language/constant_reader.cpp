#include "language/constant_reader.hpp"

#include "language/calc_parser.hpp"
#include "language/names.hpp"
#include "values/coerce.hpp"
#include "values/table_number.hpp"

namespace heddle::detail {

std::optional<Value> ConstantReader::read(const Node& node, const Type& type) {
  if (const auto number = plain_number(node, type)) return read(*number, type);
  if (const std::string word = node.sole_key();
      (word == "between" || word == "one_of") && !find_field(type, word)) {
    diagnostics_.error(node.at, "this value cannot be drawn; only those in steps can");
    return std::nullopt;
  }
  const Node& plain = node.sole_key() == "literal" ? node.entries[0].value : node;
  try {
    if (node.sole_key() == "calc" && type.kind != Value::Kind::map &&
        type.kind != Value::Kind::null)
      return coerce(constant_sum(node.entries[0].value.text, {start_, start_}), type,
                    {start_, start_});
    return coerce(plain.value(), type, {start_, start_});
  } catch (const BadValue& error) {
    diagnostics_.error(plain.at, error.what());
    return std::nullopt;
  }
}

std::optional<Value> ConstantReader::read_setting(Node node, const Type& type) {
  const std::size_t errors = diagnostics_.errors();
  if (node.sole_key() != "literal") resolve_dollars(node);
  return diagnostics_.errors() == errors ? read(node, type) : std::nullopt;
}

void ConstantReader::resolve_dollars(Node& node) {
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
  for (const Token& token : tokenize(node.text)) {
    if (token.kind == Token::Kind::name && !diagnostics_.is_full())
      names_.report_unknown_variable({std::string(token.name), node.at});
    text += token.kind == Token::Kind::dollar ? "$" : token.written;
  }
  node.text = std::move(text);
}

std::optional<Node> ConstantReader::plain_number(const Node& node, const Type& type) {
  if (node.separator == '\0' || type.kind == Value::Kind::text || type.kind == Value::Kind::time)
    return std::nullopt;
  try {
    return Node{.at = node.at, .text = with_plain_number(node.text, node.separator)};
  } catch (const BadValue& error) {
    diagnostics_.error(node.at, error.what());
    return Node{.at = node.at, .text = "1"};
  }
}

}  // namespace heddle::detail
