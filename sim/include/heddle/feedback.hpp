// What a test tells the search, so that it can steer towards bugs that lie deep.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <type_traits>

namespace heddle {
namespace detail {

/// Whether the search wants to hear what this run reaches.
bool gives_feedback(const char* user);
void add_state(std::string_view name, std::initializer_list<std::uint64_t> parts);

template <class Part>
std::uint64_t hash_of_part(const Part& part) {
  if constexpr (std::is_convertible_v<Part, std::string_view>) {
    return std::hash<std::string_view>()(part);
  } else {
    static_assert(!std::is_pointer_v<Part>, "an address differs from run to run");
    return std::hash<Part>()(part);
  }
}

}  // namespace detail

/// Says which state the system is in, as values that `std::hash` takes. The search goes on from
/// states that few runs have reached, so leave out what only counts or tells the time.
template <class... Parts>
void mark_state(std::string_view name, const Parts&... parts) {
  if (detail::gives_feedback("mark_state"))
    detail::add_state(name, {detail::hash_of_part(parts)...});
}

/// Asks the search for runs in which this number gets high.
void maximize(std::string_view name, double number);

}  // namespace heddle
