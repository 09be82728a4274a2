// Reading the steps that cut nodes apart or hold them still.
#pragma once

#include "language/expression_compiler.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

Step::Action read_partition(const Node& value, ExpressionCompiler& expressions,
                            Diagnostics& diagnostics);
Step::Action read_pause(const Node& value, ExpressionCompiler& expressions,
                        Diagnostics& diagnostics);

}  // namespace heddle::detail
