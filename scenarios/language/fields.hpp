// Reading the maps of a scenario file.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "reader/node.hpp"

namespace heddle::detail {

/// Looks up the values of a map whose keys are words of the language, however they are spelled.
class Fields {
 public:
  /// Reports keys that are unknown or given twice. `what` names a key in messages: "setting".
  Fields(const Node& map, const std::vector<std::string>& known, std::string_view what,
         Diagnostics& diagnostics);

  /// Null if the key is not there.
  const Node* operator[](std::string_view word) const;

 private:
  std::map<std::string, const Node*> values_;
};

/// The items of a list, or the words between the commas of a text.
std::vector<Node> words_of(const Node& node);

/// Whether `node` is a map. If not, it reports that a map of `what` was expected.
bool require_map(const Node& node, std::string_view what, Diagnostics& diagnostics);

}  // namespace heddle::detail
