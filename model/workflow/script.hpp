#pragma once

#include <heddle/value.hpp>

#include "workflow/graph.hpp"

namespace heddle::model::workflow {

/// Makes a graph from the notation in docs/systems/workflow.md. Throws `std::invalid_argument` for
/// what it cannot read; whether the edges fit the executors is for `Graph::validate` to say.
Graph read_graph(const Value& written);

}  // namespace heddle::model::workflow
