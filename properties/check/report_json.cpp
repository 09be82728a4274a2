#include "check/report_json.hpp"

#include <nlohmann/json.hpp>

#include "check/reach_json.hpp"
#include "check/warning_json.hpp"
#include "format/input_error.hpp"
#include "format/json_bytes.hpp"
#include "format/json_dump.hpp"

namespace heddle {

NLOHMANN_JSON_SERIALIZE_ENUM(Verdict, {{Verdict::passed, "passed"},
                                       {Verdict::failed, "failed"},
                                       {Verdict::inconclusive, "inconclusive"},
                                       {Verdict::skipped, "skipped"}})

namespace detail {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Result& whole) {
  const Report& report = whole.report;
  Json result{{"name", report.name},
              {"verdict", report.verdict},
              {"seed", std::to_string(report.seed)},
              {"runs", report.runs},
              {"distinct_runs", report.distinct_runs},
              {"steps", report.steps},
              {"exhausted", report.exhausted},
              {"digest", report.digest},
              {"sometimes", report.sometimes},
              {"failures", Json::array()}};
  for (const Failure& failure : whole.failures) {
    result["failures"].push_back({{"property", failure.property},
                                  {"message", failure.message},
                                  {"run", failure.run},
                                  {"steps", failure.steps},
                                  {"preemptions", failure.preemptions},
                                  {"trace", failure.trace.empty() ? Json() : Json(failure.trace)}});
  }
  if (!report.reason.empty()) result["reason"] = report.reason;
  if (!report.assumes.empty()) result["assumes"] = report.assumes;
  if (!report.note.empty()) result["note"] = report.note;
  if (whole.still_finding) result["new_behaviour"] = *whole.still_finding;
  return result;
}

Report report_of(const Json& result) {
  Report report;
  result.at("name").get_to(report.name);
  result.at("verdict").get_to(report.verdict);
  report.seed = std::stoull(result.value("seed", ""));
  result.at("runs").get_to(report.runs);
  result.at("distinct_runs").get_to(report.distinct_runs);
  result.at("steps").get_to(report.steps);
  result.at("exhausted").get_to(report.exhausted);
  result.at("digest").get_to(report.digest);
  result.at("sometimes").get_to(report.sometimes);
  for (const Json& failure : result.at("failures")) {
    report.failure = {
        failure.at("property"),    failure.at("message"),
        failure.at("run"),         failure.at("steps"),
        failure.at("preemptions"), failure.at("trace").is_null() ? "" : failure.value("trace", "")};
  }
  report.reason = result.value("reason", "");
  report.assumes = result.value("assumes", "");
  report.note = result.value("note", "");
  if (result.contains("warnings")) result.at("warnings").get_to(report.warnings);
  result.at("text").get_to(report.text);
  return report;
}

}  // namespace

Result result_of(Report report) {
  Result result{std::move(report)};
  if (result.report.failure) result.failures.push_back(*result.report.failure);
  return result;
}

std::string results_json(std::span<const Result> results, const std::vector<Warning>& warnings) {
  Json list = Json::array();
  for (const Result& result : results) list.push_back(json_of(result));
  return dump_json(Json{{"results", list}, {"warnings", warnings}}, 2) + '\n';
}

std::string encode_report(const Investigation& investigation) {
  Json answer = json_of(result_of(investigation.report));
  answer["text"] = investigation.report.text;
  answer["errors"] = investigation.errors;
  answer["warnings"] = investigation.report.warnings;
  if (!investigation.reach.empty()) answer["reach"] = investigation.reach;
  if (investigation.is_interim) answer["interim"] = true;
  return dump_with_bytes(std::move(answer));
}

std::string encode_error(const std::string& message) { return dump_json(Json{{"error", message}}); }

void throw_if_error(const std::string& line) {
  if (line.starts_with("{\"error\":")) throw InputError(Json::parse(line).value("error", ""));
}

Investigation decode_report(const std::string& line) {
  constexpr const char* unreadable =
      "the program's answer cannot be read; was it built with another release of heddle?";
  try {
    throw_if_error(line);
    Json json = Json::parse(line);
    if (!restore_bytes(json)) throw InputError(unreadable);
    return {report_of(json), json.at("errors"), json.value("reach", ReachCounts()),
            json.contains("interim")};
  } catch (const Json::exception&) {
    throw InputError(unreadable);
  }
}

}  // namespace detail
}  // namespace heddle
