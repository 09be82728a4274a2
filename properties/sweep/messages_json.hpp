// The parts of messages that a sweep also stores.
#pragma once

#include <nlohmann/json.hpp>

#include "sweep/messages.hpp"

namespace heddle::detail {

void to_json(nlohmann::json& json, const CaseInfo& info);
void from_json(const nlohmann::json& json, CaseInfo& info);
void to_json(nlohmann::json& json, const Tally& tally);
void from_json(const nlohmann::json& json, Tally& tally);

}  // namespace heddle::detail
