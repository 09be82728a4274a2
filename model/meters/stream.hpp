#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "meters/message.hpp"

namespace heddle::model {

/// Sends each message to its subscribers, in the order in which they subscribed.
class Stream {
 public:
  using Handler = std::function<void(const Message&)>;
  using Errors = std::vector<std::string>;

  virtual ~Stream() = default;

  /// Returns the function that unsubscribes, which is safe to call twice.
  std::function<void()> subscribe(std::string name, Handler handler);

  /// A subscriber that throws is reported, and the rest still run.
  virtual Errors dispatch(const Message& message);

 protected:
  struct Subscriber {
    std::uint64_t id;
    std::string name;
    Handler handler;
  };

  /// False if the subscriber threw.
  static bool deliver(const Subscriber& subscriber, const Message& message, Errors& errors);

  std::vector<Subscriber> subscribers_;

 private:
  std::uint64_t subscriptions_ = 0;
};

}  // namespace heddle::model
