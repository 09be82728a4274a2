#include "check/reach_json.hpp"
#include "check/warning_json.hpp"
#include "format/input_error.hpp"
#include "format/json_bytes.hpp"
#include "sweep/messages_json.hpp"

namespace heddle::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, count, rank, property, message, story, steps,
                                   preemptions, file, content)

#define HEDDLE_JOB_FIELDS                                                                    \
  kind, index, name, expect_failure, seed, first_batch, stride, batches, run_limit, seconds, \
      most_seconds, known

void to_json(nlohmann::json& nlohmann_json_j, const Job& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, HEDDLE_JOB_FIELDS, learning))
}

// The command of release 0.1.0 sends no `learning`.
void from_json(const nlohmann::json& nlohmann_json_j, Job& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, HEDDLE_JOB_FIELDS))
  nlohmann_json_t.learning = nlohmann_json_j.value("learning", Learning::none);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Answer, cases, tally, batches, behaviours, errors, retires)

#define HEDDLE_CASE_FIELDS name, title, fingerprint, strategy, runs, expect_failure

void to_json(nlohmann::json& nlohmann_json_j, const CaseInfo& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, HEDDLE_CASE_FIELDS))
  if (!nlohmann_json_t.known_bug.empty()) nlohmann_json_j["known_bug"] = nlohmann_json_t.known_bug;
  if (!nlohmann_json_t.faults.empty()) nlohmann_json_j["faults"] = nlohmann_json_t.faults;
}

void from_json(const nlohmann::json& nlohmann_json_j, CaseInfo& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, HEDDLE_CASE_FIELDS))
  nlohmann_json_t.known_bug = nlohmann_json_j.value("known_bug", "");
  nlohmann_json_t.faults = nlohmann_json_j.value("faults", std::vector<std::string>());
}

#define HEDDLE_TALLY_FIELDS                                                                   \
  runs, discarded, steps, digest, expected_failures, sketch, situations, findings, exhausted, \
      omission

// Format 1 stores `inconclusive` under the key "doubt". The keys after that one are optional.
void to_json(nlohmann::json& nlohmann_json_j, const Tally& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, HEDDLE_TALLY_FIELDS))
  nlohmann_json_j["doubt"] = nlohmann_json_t.inconclusive;
  if (!nlohmann_json_t.warnings.empty()) nlohmann_json_j["warnings"] = nlohmann_json_t.warnings;
  if (!nlohmann_json_t.assumes.empty()) nlohmann_json_j["assumes"] = nlohmann_json_t.assumes;
  if (!nlohmann_json_t.reach.empty()) nlohmann_json_j["reach"] = nlohmann_json_t.reach;
  nlohmann_json_j["first_runs"] = nlohmann_json_t.first_runs;
  nlohmann_json_j["last_run"] = nlohmann_json_t.last_run;
  if (!nlohmann_json_t.expected_message.empty())
    nlohmann_json_j["expected_message"] = nlohmann_json_t.expected_message;
}

void from_json(const nlohmann::json& nlohmann_json_j, Tally& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, HEDDLE_TALLY_FIELDS))
  nlohmann_json_j.at("doubt").get_to(nlohmann_json_t.inconclusive);
  nlohmann_json_t.warnings = nlohmann_json_j.value("warnings", std::vector<Warning>());
  nlohmann_json_t.assumes = nlohmann_json_j.value("assumes", "");
  nlohmann_json_t.reach = nlohmann_json_j.value("reach", ReachCounts());
  nlohmann_json_t.first_runs = nlohmann_json_j.value("first_runs", nlohmann_json_t.first_runs);
  nlohmann_json_t.last_run = nlohmann_json_j.value("last_run", std::uint64_t{0});
  nlohmann_json_t.expected_message = nlohmann_json_j.value("expected_message", "");
}

namespace {

template <class Message>
Message decode(const std::string& line) {
  constexpr const char* unreadable =
      "a sweep and its worker do not understand each other; was the program built with another "
      "release of heddle?";
  try {
    nlohmann::json json = nlohmann::json::parse(line);
    if (!restore_bytes(json)) throw InputError(unreadable);
    return json.get<Message>();
  } catch (const nlohmann::json::exception&) {
    throw InputError(unreadable);
  }
}

}  // namespace

std::string encode(const Job& job) { return dump_with_bytes(nlohmann::json(job)); }
std::string encode(const Answer& answer) { return dump_with_bytes(nlohmann::json(answer)); }
Job decode_job(const std::string& line) { return decode<Job>(line); }
Answer decode_answer(const std::string& line) { return decode<Answer>(line); }

}  // namespace heddle::detail
