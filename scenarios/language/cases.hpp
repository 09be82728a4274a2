// The rows of `cases`, and how a row is filled into its scenario.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reader/csv.hpp"
#include "reader/node.hpp"

namespace heddle::detail {

struct Case {
  Position at;
  /// The columns' names, with the cells. A CSV file's cells are still unread text.
  std::vector<Node::Entry> cells;
};

std::vector<Case> cases_of(const Node& list, Diagnostics& diagnostics);
std::vector<Case> cases_of(const Table& table);

/// All the `$name`s in `node`, as `folded` spells them.
std::set<std::string> names_used(const Node& node);

/// What the row's `name` column holds; "" if nothing.
std::string name_of(const Case& row);

/// `scenario` with the row's cells in place of their `$name`s. It takes what they add from
/// `budget`, and gives nothing if that runs out.
std::optional<Node> fill_in(const Node& scenario, const Case& row, std::size_t& budget,
                            Diagnostics& diagnostics);

/// Roughly, the work of compiling `node`: its values, with long text counted as several.
std::size_t weight_of(const Node& node);

}  // namespace heddle::detail
