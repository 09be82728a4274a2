// JSON that keeps strings which are not UTF-8, as arguments, names and paths need not be.
//
// Such a string is written with U+FFFD, so that any reader can use it. The object's key "bytes"
// then maps the string's JSON Pointer to its bytes in hexadecimal.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/json_dump.hpp"
#include "format/json_text.hpp"

namespace heddle::detail {

std::string hex_of(std::string_view bytes);
/// Nothing unless `digits` is what `hex_of` gives for some bytes.
std::optional<std::string> bytes_of_hex(std::string_view digits);

/// An object of nlohmann/json on one line.
template <class Json>
std::string dump_with_bytes(Json object) {
  std::string text = dump_json(object);
  if (text.find("\ufffd") == std::string::npos) return text;
  const Json leaves = object.flatten();
  for (auto leaf = leaves.begin(); leaf != leaves.end(); ++leaf) {
    const auto* bytes = leaf->template get_ptr<const std::string*>();
    if (bytes != nullptr && valid_utf8(*bytes) != *bytes)
      object["bytes"][valid_utf8(leaf.key())] = hex_of(*bytes);
  }
  return dump_json(object);
}

/// Puts back the strings of an object that `dump_with_bytes` wrote. False if they are damaged.
template <class Json>
[[nodiscard]] bool restore_bytes(Json& object) {
  if (!object.contains("bytes")) return true;
  const Json all = object["bytes"];
  try {
    for (auto entry = all.begin(); entry != all.end(); ++entry) {
      Json& target = object.at(typename Json::json_pointer(entry.key()));
      const std::optional<std::string> bytes = bytes_of_hex(entry->template get<std::string>());
      if (!bytes || !target.is_string()) return false;
      target = *bytes;
    }
  } catch (const typename Json::exception&) {
    return false;
  }
  return true;
}

}  // namespace heddle::detail
