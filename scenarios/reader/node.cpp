#include "reader/node.hpp"

#include "values/spelling.hpp"

namespace heddle::detail {

std::string Node::sole_key() const {
  return entries.size() == 1 ? folded(entries[0].key.text) : "";
}

Value Node::value() const {
  if (is_scalar()) return quoted ? Value(text) : Value::from_word(text);
  Value::List list;
  for (const Node& item : items) list.push_back(item.value());
  if (is_list()) return list;
  Value::Map map;
  for (const Entry& entry : entries) map.emplace_back(entry.key.text, entry.value.value());
  return map;
}

}  // namespace heddle::detail
