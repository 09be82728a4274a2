// What the steps on a system's nodes do. Each throws `BadValue` for a name that means nothing.
#pragma once

#include <heddle/value.hpp>

#include "language/scenario.hpp"

namespace heddle::detail {

/// `sides` is one node, or a list of sides, each a name or a list of names.
void cut_apart(const Value& sides);
void cut_one_way(const Value& from, const Value& to);
/// `span` is for a pause.
void act_on_node(NodeStep::Kind kind, const std::string& name, Nanos span);

}  // namespace heddle::detail
