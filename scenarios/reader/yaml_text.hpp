// Writes YAML for people to read and to keep.
#pragma once

#include <string>

#include "reader/node.hpp"

namespace heddle::detail {

/// `text` as a scalar that reads back the same anywhere.
std::string yaml_scalar(const std::string& text);
/// On one line.
std::string yaml_value(const Value& value);
/// Lists of maps, and whatever is too long for a line, are written as blocks.
std::string yaml_document(const Node& map);

}  // namespace heddle::detail
