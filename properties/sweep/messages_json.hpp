// The parts of messages that a sweep also stores.
#pragma once

#include <nlohmann/json.hpp>

#include "sweep/messages.hpp"

namespace heddle::detail {

void to_json(nlohmann::json&, const CaseInfo&);
void from_json(const nlohmann::json&, CaseInfo&);
void to_json(nlohmann::json&, const Tally&);
void from_json(const nlohmann::json&, Tally&);

}  // namespace heddle::detail
