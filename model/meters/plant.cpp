#include "meters/plant.hpp"

#include <algorithm>

namespace heddle::model {

using std::chrono::floor;
using std::chrono::seconds;

Plant::Plant(const MeterSettings& settings) : parts_(settings), audit_(settings, parts_) {
  for (const std::string& name : settings.subscribers) subscribe(name);
  receiver_ = spawn("receiver", [this] { receive(); });
}

// Asks the tasks to return. Cancelling them would throw, which costs more than the rest of a run.
Plant::~Plant() {
  const Shield shield;
  network_.close();
  receiver_.join();
  inbox_.put(nullptr);
  worker_.join();
}

Stream::Errors Plant::reading(std::string meter, double litres, std::optional<Second> at) {
  if (!at) at = floor<seconds>(clocks_[meter].now());
  const auto envelope = std::make_shared<Envelope>();
  envelope->message = Reading{std::move(meter), litres, *at, readings_sent_++};
  if (network_.send(envelope) != Clock::duration::zero()) return {};
  envelope->dispatched.wait();
  return envelope->errors;
}

Stream::Errors Plant::tick() {
  const auto envelope = std::make_shared<Envelope>();
  envelope->message = Tick{floor<seconds>(Clock::now())};
  inbox_.put(envelope);
  envelope->dispatched.wait();
  return envelope->errors;
}

void Plant::receive() {
  while (const auto envelope = network_.receive()) {
    audit_.arrived(std::get<Reading>((*envelope)->message));
    inbox_.put(*envelope);
  }
}

void Plant::work() {
  if (worker_.restarts() != 0) recover_from_journal();
  while (!closing_) {
    if (unacknowledged_ == nullptr) unacknowledged_ = inbox_.get();
    const std::shared_ptr<Envelope> envelope = unacknowledged_;
    closing_ = envelope == nullptr;
    if (closing_) break;
    const auto* reading = std::get_if<Reading>(&envelope->message);
    if (reading != nullptr && !parts_.sequences->is_new(reading->sequence)) {
      unacknowledged_ = nullptr;
      continue;
    }
    parts_.journal->commit(
        [&] {
          return Journal::Entry{envelope->message, is_subscribed("watch"), is_subscribed("usage")};
        },
        [&] { handle(*envelope); });
    parts_.journal->checkpoint_if_due(parts_.watch->state.last_seen.size(), [&] {
      return WorkerState{parts_.watch->state, parts_.usage->totals(), parts_.sequences->state};
    });
  }
}

void Plant::handle(Envelope& envelope) {
  if (const auto* reading = std::get_if<Reading>(&envelope.message))
    parts_.sequences->add(reading->sequence);
  dispatch_ = {};
  for (const Subscription& subscription : subscriptions_)
    dispatch_.subscribed.push_back(subscription.name);
  envelope.errors = dispatch_.errors = parts_.stream->dispatch(envelope.message);
  audit_.check(envelope.message, dispatch_);
  errors_.insert(errors_.end(), dispatch_.errors.begin(), dispatch_.errors.end());
  unacknowledged_ = nullptr;
  envelope.dispatched.set();
}

void Plant::recover_from_journal() {
  auto [checkpoint, entries] = parts_.journal->read();
  parts_.watch->state = std::move(checkpoint.watch);
  parts_.usage->restore(std::move(checkpoint.usage));
  parts_.sequences->state = std::move(checkpoint.sequences);
  const std::size_t alerts = parts_.watch->alerts().size();
  for (const auto& [message, for_watch, for_usage] : entries) {
    if (const auto* reading = std::get_if<Reading>(&message))
      parts_.sequences->add(reading->sequence);
    if (for_watch) deliver("watch", message);
    if (for_usage) deliver("usage", message);
  }
  parts_.watch->keep_alerts(alerts);
  audit_.check_after_restart();
}

bool Plant::is_subscribed(const std::string& name) const {
  return std::ranges::count(subscriptions_, name, &Subscription::name) != 0;
}

void Plant::add_subscriber(const std::string& name, Stream::Handler handler) {
  if (is_subscribed(name)) return;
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
