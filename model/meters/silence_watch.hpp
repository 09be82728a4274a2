#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "meters/message.hpp"

namespace heddle::model {

struct Alert {
  std::string meter;
  bool lost = true;  ///< Otherwise it is back.
};

/// Marks a meter lost when it has been silent for more than `silence`. A tick costs time in the
/// meters that it marks.
class SilenceWatch {
 public:
  explicit SilenceWatch(std::chrono::seconds silence) : silence_(silence) {}
  virtual ~SilenceWatch() = default;

  void on_reading(const Reading& reading);
  void on_tick(const Tick& tick);

  [[nodiscard]] const std::set<std::string>& lost() const { return lost_; }
  [[nodiscard]] const std::vector<Alert>& alerts() const { return alerts_; }

 protected:
  [[nodiscard]] virtual bool too_long(std::chrono::seconds silent) const {
    return silent > silence_;
  }
  /// A late reading must not turn back the time at which its meter was last seen.
  [[nodiscard]] virtual Second newest(Second known, Second read) const {
    return std::max(known, read);
  }
  /// Adjusts the meters that a tick has found silent, before each gets its alert.
  virtual void arrange(std::vector<std::string>& silent) const;
  virtual void recover(const std::string& meter);

  std::chrono::seconds silence_;
  std::set<std::string> lost_;

 private:
  std::map<std::string, Second> last_seen_;
  std::set<std::pair<Second, std::string>> online_;
  std::vector<Alert> alerts_;
};

}  // namespace heddle::model
