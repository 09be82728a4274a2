#include "supervision/reports.hpp"

#include <cstdio>

#include "check/report_json.hpp"
#include "check/report_text.hpp"
#include "render/words.hpp"

namespace heddle::detail {

void send_report(const SupervisorLink* supervisor, const Investigation& investigation) {
  // What the code under test has printed comes before the report.
  std::fflush(nullptr);
  if (supervisor != nullptr) {
    supervisor->send(encode_report(investigation));
  } else {
    std::fputs(investigation.report.text.c_str(), stderr);
  }
  end_process();
}

void send_error(const SupervisorLink* supervisor, const std::string& message) {
  if (supervisor != nullptr) {
    supervisor->send(encode_error(message));
  } else {
    std::fputs(("heddle: " + message + '\n').c_str(), stderr);
  }
  end_process();
}

Investigation investigation_given_up(const std::string& name, const std::string& reason) {
  Investigation investigation;
  Report& report = investigation.report;
  report.name = name;
  report.digest = digest_text(0);
  report_no_verdict(report, printable(name), reason);
  return investigation;
}

}  // namespace heddle::detail
