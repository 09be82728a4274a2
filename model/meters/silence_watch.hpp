#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "meters/message.hpp"

namespace heddle::model {

struct Alert {
  std::string meter;
  bool lost = true;  ///< False if the meter has come back.
};

/// Marks a meter lost when it has been silent for more than `silence`. The cost of a tick grows
/// with the meters that it marks, not with all meters.
class SilenceWatch {
 public:
  struct State {
    std::unordered_map<std::string, Second> last_seen{};
    std::set<std::pair<Second, std::string>> online{};
    std::set<std::string> lost{};
  };

  SilenceWatch(std::chrono::seconds silence, std::chrono::seconds lateness)
      : silence_(silence), lateness_(lateness) {}
  virtual ~SilenceWatch() = default;

  void on_reading(const Reading& reading);
  void on_tick(const Tick& tick);

  [[nodiscard]] const std::set<std::string>& lost() const { return state.lost; }
  [[nodiscard]] const std::vector<Alert>& alerts() const { return alerts_; }

  /// Forgets the alerts after the first `count`: replaying a journal raises old ones again.
  void keep_alerts(std::size_t count) { alerts_.resize(std::min(count, alerts_.size())); }

  State state;

 protected:
  /// Readings from before this time have all arrived.
  [[nodiscard]] virtual Second watermark(Second now) const { return now - lateness_; }
  [[nodiscard]] virtual bool too_long(std::chrono::seconds silent) const {
    return silent > silence_;
  }
  /// A late reading must not turn back the time at which its meter was last seen.
  [[nodiscard]] virtual Second newest(Second known, Second read) const {
    return std::max(known, read);
  }
  /// Adjusts the meters that a tick has found silent, before each gets its alert.
  virtual void prepare_alerts(std::vector<std::string>& silent) const;
  virtual void recover(const std::string& meter);

  std::chrono::seconds silence_;

 private:
  std::chrono::seconds lateness_;
  std::vector<Alert> alerts_;
};

}  // namespace heddle::model
