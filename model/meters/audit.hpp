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
  std::vector<std::string> subscribed;  ///< Who was subscribed when it began, in order.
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
  /// Call once the worker has recovered: it must know every acknowledged reading.
  void check_after_restart() const;
  /// Call when the network and the queue are empty: every reading must have been dispatched.
  void check_all_handled() const;

 private:
  static void check_delivery(const Dispatch& dispatch);
  void check_not_duplicate(const Reading& reading);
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
  std::map<std::string, Second> lost_;  ///< The lost meters, and when each was last seen.
  std::vector<bool> arrived_;           ///< By sequence number.
  std::vector<bool> handled_;
  Second last_tick_{};
  std::size_t alerts_seen_ = 0;
  std::size_t sms_seen_ = 0;
  Usage::Totals totals_;
};

}  // namespace heddle::model
