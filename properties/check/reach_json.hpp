#pragma once

#include "search/reach_counts.hpp"

namespace heddle::detail {

// For both kinds of nlohmann/json's objects.
template <class Json>
void to_json(Json& json, const Span& span) {
  json = Json::array({span.least, span.most});
}

template <class Json>
void from_json(const Json& json, Span& span) {
  json.at(0).get_to(span.least);
  json.at(1).get_to(span.most);
}

template <class Json>
void to_json(Json& json, const ReachCounts& reach) {
  json["marks"] = reach.marks;
  json["errors"] = reach.errors;
  json["ranges"] = reach.ranges;
  json["faults"] = reach.faults;
}

template <class Json>
void from_json(const Json& json, ReachCounts& reach) {
  json.at("marks").get_to(reach.marks);
  json.at("errors").get_to(reach.errors);
  json.at("ranges").get_to(reach.ranges);
  json.at("faults").get_to(reach.faults);
}

}  // namespace heddle::detail
