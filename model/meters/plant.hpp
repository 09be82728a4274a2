#pragma once

#include <heddle/event.hpp>
#include <heddle/fault.hpp>
#include <heddle/link.hpp>
#include <heddle/node.hpp>
#include <heddle/queue.hpp>
#include <heddle/task.hpp>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "meters/audit.hpp"
#include "meters/parts.hpp"

namespace heddle::model {

/// The whole meter system. Readings cross a network, and then, like ticks, reach the stream through
/// one queue and a worker.
class Plant {
 public:
  explicit Plant(const MeterSettings& settings);
  ~Plant();

  /// Sends a reading, waits for its dispatch and returns the errors of that. If the network delays
  /// or drops the reading, it returns at once.
  Stream::Errors reading(std::string meter, double litres, std::optional<Second> at);
  /// Sends a tick, waits for its dispatch and returns the errors of that.
  Stream::Errors tick();

  /// Notes the time of the meter's first reading from now on.
  void commission(const std::string& meter);
  /// Does nothing if `name` is subscribed already.
  void subscribe(const std::string& name);
  /// Does nothing if `name` is not subscribed.
  void unsubscribe(const std::string& name);
  void restart() { worker_.restart(); }
  void gateway(bool up) { parts_.alarm->gateway_up = up; }

  [[nodiscard]] const Parts& parts() const { return parts_; }
  [[nodiscard]] std::vector<std::string> alerts() const;
  [[nodiscard]] const Stream::Errors& errors() const { return errors_; }
  [[nodiscard]] const std::map<std::string, Second>& commissioned() const { return commissioned_; }
  /// Checks the usage totals. Call it once everything that was sent has been dispatched.
  void check_totals() const {
    audit_.check_totals();
    audit_.check_all_handled();
  }

 private:
  struct Envelope {
    Message message;
    Stream::Errors errors{};
    Event dispatched{"dispatched"};

    friend void showValue(const std::shared_ptr<Envelope>& envelope, std::ostream& out) {
      if (envelope != nullptr) showValue(envelope->message, out);
    }
  };
  struct Subscription {
    std::string name;
    std::function<void()> cancel;
  };

  void receive();
  void work();
  void recover_from_journal();
  void handle(Envelope& envelope);
  [[nodiscard]] bool is_subscribed(const std::string& name) const;
  void add_subscriber(const std::string& name, Stream::Handler handler);
  void deliver(const std::string& name, const Message& message) const;

  Parts parts_;
  Audit audit_;
  std::list<Subscription> subscriptions_;
  Dispatch dispatch_;
  Stream::Errors errors_;
  std::map<std::string, Second> commissioned_;
  /// Shared, because a sender may be cancelled before its message is dispatched.
  Queue<std::shared_ptr<Envelope>> inbox_{0, "inbox"};
  Link<std::shared_ptr<Envelope>> network_{"network"};
  std::shared_ptr<Envelope> unacknowledged_;  ///< The queue delivers it again after a restart.
  bool closing_ = false;
  std::uint64_t readings_sent_ = 0;
  std::unordered_map<std::string, SkewedClock> clocks_;
  Task receiver_;
  Node worker_{"worker", [this] { work(); }};
};

}  // namespace heddle::model
