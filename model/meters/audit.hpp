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
        limit_(settings.silence),
        lateness_(settings.lateness),
        silence_(settings.silence + settings.lateness, "silence_boundary") {}

  /// A reading has come out of the network.
  void arrived(const Reading& reading);

  void check(const Message& message, const Dispatch& dispatch);
  void check_totals() const;
  /// For when the worker has recovered.
  void check_recall() const;
  /// For when nothing is on its way or in the queue.
  void check_all_handled() const;

 private:
  static void check_delivery(const Dispatch& dispatch);
  void check_first_copy(const Reading& reading);
  void check_alarm(const Reading& reading, const Dispatch& dispatch);
  void check_usage(const Reading& reading);
  void check_recovery(const Reading& reading);
  void check_tick(const Tick& tick);
  std::span<const Alert> new_alerts();

  const Parts& parts_;
  double threshold_;
  std::chrono::seconds limit_;
  std::chrono::seconds lateness_;
  DeadlineChecker silence_;
  std::map<std::string, Second> lost_;  ///< With the time at which each was last seen.
  std::vector<bool> arrived_;           ///< By sequence number.
  std::vector<bool> handled_;
  Second last_tick_{};
  std::size_t alerts_seen_ = 0;
  std::size_t sms_seen_ = 0;
  Usage::Totals totals_;
};

}  // namespace heddle::model
