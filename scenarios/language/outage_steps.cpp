#include "language/outage_steps.hpp"

#include "language/fields.hpp"
#include "values/coerce.hpp"

namespace heddle::detail {

Step::Action read_partition(const Node& value, ExpressionCompiler& expressions,
                            Diagnostics& diagnostics) {
  const bool is_one_way = value.is_map() && value.sole_key() != "one_of";
  if (value.is_blank() || (value.is_list() && value.items.size() < 2)) {
    diagnostics.error(value.at,
                      "\"partition\" needs a node, two sides or more as in [a, [b, c]], or "
                      "{from: a, to: [b, c]}");
    return {};
  }
  if (!is_one_way) return Partition{expressions.compile(value, any_type)};
  const Fields fields(value, {"from", "to"}, "key of partition", diagnostics);
  if (fields["from"] == nullptr || fields["to"] == nullptr) {
    diagnostics.error(value.at, "a partition one way needs \"from\" and \"to\"");
    return {};
  }
  return Partition{expressions.compile(*fields["from"], any_type),
                   expressions.compile(*fields["to"], any_type)};
}

Step::Action read_pause(const Node& value, ExpressionCompiler& expressions,
                        Diagnostics& diagnostics) {
  if (!require_map(value, "\"node\" and \"for\"", diagnostics)) return {};
  const Fields fields(value, {"node", "for"}, "key of pause", diagnostics);
  if (fields["node"] == nullptr || fields["for"] == nullptr) {
    diagnostics.error(value.at, "\"pause\" needs \"node\" and \"for\", as in {node: a, for: 5s}");
    return {};
  }
  return NodeStep{NodeStep::Kind::pause, expressions.compile(*fields["node"], text_type),
                  expressions.compile(*fields["for"], duration_type)};
}

}  // namespace heddle::detail
