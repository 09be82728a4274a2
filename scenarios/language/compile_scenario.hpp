// From a YAML document to a scenario that is ready to run.
#pragma once

#include "language/cases.hpp"
#include "language/scenario.hpp"
#include "reader/node.hpp"

namespace heddle::detail {

/// `row` is the row of `cases` that was filled into `root`, or null. The result must not be run if
/// `diagnostics` gets an error.
Scenario compile_document(const Node& root, const Origin& origin, const Case* row,
                          Diagnostics& diagnostics);

}  // namespace heddle::detail
