#include "language/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "values/suggest.hpp"

namespace heddle::detail {

Fields::Fields(const Node& map, const std::vector<std::string>& known, std::string_view what,
               Diagnostics& diagnostics) {
  for (const Node::Entry& entry : map.entries) {
    const std::string word = folded(entry.key.text);
    if (std::ranges::find(known, word, folded) == known.end()) {
      diagnostics.error(entry.key.at, fmt::format("unknown {} \"{}\"{}", what, entry.key.text,
                                                  suggestion(word, known)));
    } else if (!values_.emplace(word, &entry.value).second && !entry.merged) {
      diagnostics.error(
          entry.key.at,
          fmt::format("duplicate key \"{}\": letter case makes no difference", entry.key.text));
    }
  }
}

const Node* Fields::operator[](std::string_view word) const {
  const auto found = values_.find(folded(word));
  return found != values_.end() ? found->second : nullptr;
}

std::vector<Node> words_of(const Node& node) {
  if (node.is_list()) return node.items;
  if (node.is_blank()) return {};
  if (node.text.find(',') == std::string::npos) return {node};
  std::vector<Node> words;
  for (std::string& word : comma_separated(node.text))
    words.push_back({.at = node.at, .text = std::move(word)});
  return words;
}

bool require_map(const Node& node, std::string_view what, Diagnostics& diagnostics) {
  if (!node.is_map()) diagnostics.error(node.at, fmt::format("expected a map of {} here", what));
  return node.is_map();
}

}  // namespace heddle::detail
