#include "meters/stream.hpp"

#include <exception>

namespace heddle::model {

std::function<void()> Stream::subscribe(std::string name, Handler handler) {
  subscribers_.push_back({++subscriptions_, std::move(name), std::move(handler)});
  return [this, id = subscriptions_] {
    std::erase_if(subscribers_, [&](const Subscriber& subscriber) { return subscriber.id == id; });
  };
}

Stream::Errors Stream::dispatch(const Message& message) {
  Errors errors;
  // A subscriber may change the list while it runs.
  const std::vector<Subscriber> snapshot = subscribers_;
  for (const Subscriber& subscriber : snapshot) deliver(subscriber, message, errors);
  return errors;
}

bool Stream::deliver(const Subscriber& subscriber, const Message& message, Errors& errors) {
  try {
    subscriber.handler(message);
    return true;
  } catch (const std::exception& error) {
    errors.push_back(subscriber.name + " failed: " + error.what());
    return false;
  }
}

}  // namespace heddle::model
