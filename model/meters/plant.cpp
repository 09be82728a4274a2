#include "meters/plant.hpp"

#include <algorithm>

namespace heddle::model {
namespace {

Second this_second() { return std::chrono::floor<std::chrono::seconds>(Clock::now()); }

}  // namespace

Plant::Plant(const MeterSettings& settings) : parts_(settings), audit_(settings, parts_) {
  for (const std::string& name : settings.subscribers) subscribe(name);
  worker_ = spawn("worker", [this] { work(); });
}

Stream::Errors Plant::reading(std::string meter, double litres, std::optional<Second> at) {
  return send(Reading{std::move(meter), litres, at ? *at : this_second()});
}

Stream::Errors Plant::tick() { return send(Tick{this_second()}); }

Stream::Errors Plant::send(Message message) {
  const auto envelope = std::make_shared<Envelope>();
  envelope->message = std::move(message);
  inbox_.put(envelope);
  envelope->dispatched.wait();
  return envelope->errors;
}

void Plant::work() {
  // A throw in every run would cost more than the rest of it, so the worker is asked to leave.
  while (const std::shared_ptr<Envelope> envelope = inbox_.get()) {
    dispatch_ = {};
    for (const Subscription& subscription : subscriptions_)
      dispatch_.subscribed.push_back(subscription.name);
    envelope->errors = dispatch_.errors = parts_.stream->dispatch(envelope->message);
    audit_.check(envelope->message, dispatch_);
    errors_.insert(errors_.end(), dispatch_.errors.begin(), dispatch_.errors.end());
    envelope->dispatched.set();
  }
}

Plant::~Plant() {
  const Shield shield;
  inbox_.put(nullptr);
  worker_.join();
}

void Plant::add_subscriber(const std::string& name, Stream::Handler handler) {
  if (std::ranges::count(subscriptions_, name, &Subscription::name) != 0) return;
  auto logged = [this, name, handler = std::move(handler)](const Message& message) {
    dispatch_.reached.push_back(name);
    handler(message);
  };
  subscriptions_.push_back({name, parts_.stream->subscribe(name, std::move(logged))});
}

void Plant::subscribe(const std::string& name) {
  add_subscriber(name, [this, name](const Message& message) { deliver(name, message); });
}

void Plant::deliver(const std::string& name, const Message& message) const {
  const auto* reading = std::get_if<Reading>(&message);
  if (reading == nullptr) {
    if (name == "watch") parts_.watch->on_tick(std::get<Tick>(message));
  } else if (name == "watch") {
    parts_.watch->on_reading(*reading);
  } else if (name == "alarm") {
    parts_.alarm->on_reading(*reading);
  } else {
    parts_.usage->on_reading(*reading);
  }
}

void Plant::unsubscribe(const std::string& name) {
  const auto found = std::ranges::find(subscriptions_, name, &Subscription::name);
  if (found == subscriptions_.end()) return;
  found->cancel();
  subscriptions_.erase(found);
}

void Plant::commission(const std::string& meter) {
  const std::string name = "commission " + meter;
  add_subscriber(name, [this, meter, name](const Message& message) {
    const auto* reading = std::get_if<Reading>(&message);
    if (reading == nullptr || reading->meter != meter) return;
    commissioned_.emplace(meter, reading->at);
    unsubscribe(name);
  });
}

std::vector<std::string> Plant::alerts() const {
  std::vector<std::string> texts;
  for (const Alert& alert : parts_.watch->alerts())
    texts.push_back(alert.meter + (alert.lost ? " lost" : " back"));
  return texts;
}

}  // namespace heddle::model
