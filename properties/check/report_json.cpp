#include "check/report_json.hpp"

#include <unistd.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "check/settings.hpp"
#include "format/input_error.hpp"
#include "format/json_dump.hpp"

namespace heddle {

NLOHMANN_JSON_SERIALIZE_ENUM(Verdict, {{Verdict::passed, "passed"},
                                       {Verdict::failed, "failed"},
                                       {Verdict::inconclusive, "inconclusive"}})

namespace detail {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Report& report) {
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
  if (const auto& failure = report.failure) {
    result["failures"].push_back(
        {{"property", failure->property},
         {"message", failure->message},
         {"run", failure->run},
         {"steps", failure->steps},
         {"preemptions", failure->preemptions},
         {"trace", failure->trace.empty() ? Json() : Json(failure->trace)}});
  }
  if (!report.reason.empty()) result["reason"] = report.reason;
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
  result.at("text").get_to(report.text);
  return report;
}

std::string dump(const Json& json) { return dump_json(json, 2) + '\n'; }

[[noreturn]] void send(const Json& answer) {
  if (std::FILE* channel = fdopen(std::stoi(environment(report_channel_variable)), "w")) {
    std::fputs(dump(answer).c_str(), channel);
  }
  std::fflush(nullptr);
  _exit(0);
}

}  // namespace

std::string results_json(std::span<const Report> reports) {
  Json results = Json::array();
  for (const Report& report : reports) results.push_back(json_of(report));
  return dump({{"results", results}});
}

bool report_is_awaited() { return !environment(report_channel_variable).empty(); }

void send_report(const Report& report) {
  Json answer = json_of(report);
  answer["text"] = report.text;
  send(answer);
}

void send_error(const std::string& message) { send({{"error", message}}); }

Report receive_report(const std::string& answer) {
  try {
    const Json json = Json::parse(answer);
    if (json.contains("error")) throw InputError(json.value("error", ""));
    return report_of(json);
  } catch (const Json::exception&) {
    throw InputError(
        "the program's answer cannot be read; was it built with another release of heddle?");
  }
}

}  // namespace detail
}  // namespace heddle
