#pragma once

#include <heddle/check.hpp>

namespace heddle {

// For both kinds of nlohmann/json's objects.
template <class Json>
void to_json(Json& json, const Warning& warning) {
  json = {{"kind", warning.kind}, {"name", warning.name}, {"message", warning.message}};
}

template <class Json>
void from_json(const Json& json, Warning& warning) {
  json.at("kind").get_to(warning.kind);
  json.at("name").get_to(warning.name);
  json.at("message").get_to(warning.message);
}

}  // namespace heddle
