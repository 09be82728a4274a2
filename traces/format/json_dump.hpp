#pragma once

#include <string>

namespace heddle::detail {

/// A value of nlohmann/json as text, by default on one line. Bytes that are not UTF-8 become
/// U+FFFD.
template <class Json>
std::string dump_json(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace heddle::detail
