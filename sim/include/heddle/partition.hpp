// Cutting a cluster apart on demand.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace heddle {
namespace detail {

/// A parameter that takes one name, or several.
struct Names {
  Names(const char* name) : list{name} {}
  Names(std::string name) : list{std::move(name)} {}
  Names(std::initializer_list<std::string> names) : list(names) {}
  Names(std::vector<std::string> names) : list(std::move(names)) {}
  std::vector<std::string> list;
};

}  // namespace detail

/// Until `heal`, nothing gets from one side to the other, on any `Network` or socket. A side names
/// nodes or endpoints, and those that are on neither side still reach both. Partitions add up.
/// Throws `std::invalid_argument` for a name that is unknown, or on both sides.
void partition(const detail::Names& side, const detail::Names& other_side);
void partition_one_way(const detail::Names& from, const detail::Names& to);

/// Ends all partitions, those of the fault too.
void heal();

}  // namespace heddle
