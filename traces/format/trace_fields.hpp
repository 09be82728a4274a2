// Reading the fields of one line of a trace.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "format/trace.hpp"

namespace heddle::detail::trace_fields {

using Json = nlohmann::json;

/// Why one line cannot be used.
struct Damage {
  std::string cause;
};

inline const Json& field(const Json& object, const char* key, Json::value_t type) {
  const auto found = object.find(key);
  if (found == object.end()) throw Damage{fmt::format("\"{}\" is missing", key)};
  const bool fits =
      type == Json::value_t::number_integer ? found->is_number_integer() : found->type() == type;
  if (!fits) throw Damage{fmt::format("\"{}\" has the wrong type", key)};
  return *found;
}

inline std::string text(const Json& object, const char* key) {
  return field(object, key, Json::value_t::string).get<std::string>();
}

inline std::uint64_t number(const Json& object, const char* key, std::uint64_t most = UINT64_MAX) {
  const auto value = field(object, key, Json::value_t::number_unsigned).get<std::uint64_t>();
  if (value > most) throw Damage{fmt::format("\"{}\" is out of range", key)};
  return value;
}

Choice read_choice(const Json& line, const Trace& trace);
/// `key` is "event" or "passing_event", and `tasks` says how many its run has.
TraceEvent read_event(const Json& line, const char* key, std::size_t tasks);

}  // namespace heddle::detail::trace_fields
