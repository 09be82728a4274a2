#include "format/input_error.hpp"
#include "format/json_dump.hpp"
#include "sweep/messages_json.hpp"

namespace heddle::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, count, rank, property, message, story, steps,
                                   preemptions, file, content)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, kind, index, name, expect_failure, seed, first_batch,
                                   stride, batches, run_limit, seconds, most_seconds, known)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Answer, cases, tally, batches, behaviours, errors, retires)

#define HEDDLE_JSON_FIELDS(Type, ...)                                            \
  void to_json(nlohmann::json& nlohmann_json_j, const Type& nlohmann_json_t) {   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))     \
  }                                                                              \
  void from_json(const nlohmann::json& nlohmann_json_j, Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))   \
  }
HEDDLE_JSON_FIELDS(CaseInfo, name, title, fingerprint, strategy, runs, expect_failure)

#define HEDDLE_TALLY_FIELDS                                                                   \
  runs, discarded, steps, digest, expected_failures, sketch, situations, findings, exhausted, \
      omission

// Format 1 stores `inconclusive` under the key "doubt".
void to_json(nlohmann::json& nlohmann_json_j, const Tally& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, HEDDLE_TALLY_FIELDS))
  nlohmann_json_j["doubt"] = nlohmann_json_t.inconclusive;
}

void from_json(const nlohmann::json& nlohmann_json_j, Tally& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, HEDDLE_TALLY_FIELDS))
  nlohmann_json_j.at("doubt").get_to(nlohmann_json_t.inconclusive);
}

namespace {

template <class Message>
Message decode(const std::string& line) {
  try {
    return nlohmann::json::parse(line).get<Message>();
  } catch (const nlohmann::json::exception&) {
    throw InputError(
        "a sweep and its worker do not understand each other; was the program built "
        "with another release of heddle?");
  }
}

}  // namespace

std::string encode(const Job& job) { return dump_json(nlohmann::json(job)); }
std::string encode(const Answer& answer) { return dump_json(nlohmann::json(answer)); }
Job decode_job(const std::string& line) { return decode<Job>(line); }
Answer decode_answer(const std::string& line) { return decode<Answer>(line); }

}  // namespace heddle::detail
