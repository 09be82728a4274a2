#pragma once

#include <heddle/temporal.hpp>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "meters/parts.hpp"

namespace heddle::model {

/// What happened while one message was dispatched.
struct Dispatch {
  std::vector<std::string> subscribed;  ///< When it began, in order.
  std::vector<std::string> reached;
  std::vector<std::string> errors;
};

/// Works out from the messages alone what each part should have done, and compares.
class Audit {
 public:
  Audit(const MeterSettings& settings, const Parts& parts)
      : parts_(parts),
        threshold_(settings.threshold),
        silence_(settings.silence, "silence_boundary") {}

  void check(const Message& message, const Dispatch& dispatch);
  void check_totals() const;

 private:
  static void check_delivery(const Dispatch& dispatch);
  void check_alarm(const Reading& reading, const Dispatch& dispatch);
  void check_usage(const Reading& reading);
  void check_recovery(const Reading& reading);
  void check_tick(const Tick& tick);
  std::span<const Alert> new_alerts();

  const Parts& parts_;
  double threshold_;
  DeadlineChecker silence_;
  std::set<std::string> lost_;
  std::size_t alerts_seen_ = 0;
  std::size_t sms_seen_ = 0;
  Usage::Totals totals_;
};

}  // namespace heddle::model
