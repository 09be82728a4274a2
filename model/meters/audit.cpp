#include "meters/audit.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <heddle/require.hpp>

namespace heddle::model {

void Audit::check(const Message& message, const Dispatch& dispatch) {
  check_delivery(dispatch);
  const auto reached = [&](const char* name) {
    return std::ranges::count(dispatch.reached, name) != 0;
  };
  if (const auto* reading = std::get_if<Reading>(&message)) {
    check_not_duplicate(*reading);
    if (reached("alarm")) check_alarm(*reading, dispatch);
    if (reached("usage")) check_usage(*reading);
    if (reached("watch")) check_recovery(*reading);
  } else if (reached("watch")) {
    check_tick(std::get<Tick>(message));
  }
}

void Audit::arrived(const Reading& reading) {
  arrived_.resize(std::max<std::size_t>(arrived_.size(), reading.sequence + 1));
  handled_.resize(arrived_.size());
  arrived_[reading.sequence] = true;
}

void Audit::check_not_duplicate(const Reading& reading) {
  require(!handled_[reading.sequence], "usage_conserved",
          "expected the reading of {} litres from {} to count once, but here it is again",
          reading.litres, reading.meter);
  handled_[reading.sequence] = true;
}

void Audit::check_after_restart() const {
  const SequenceFilter::State& known = parts_.sequences->state;
  const std::size_t recovered = known.all_below + known.others.size();
  const auto handled = std::ranges::count(handled_, true);
  require(std::cmp_equal(recovered, handled), "usage_conserved",
          "{} readings were acknowledged, but {} are known after the restart", handled, recovered);
  check_totals();
}

void Audit::check_all_handled() const {
  require(arrived_ == handled_, "usage_conserved", "a reading arrived, but was never dispatched");
}

void Audit::check_delivery(const Dispatch& dispatch) {
  const auto& [subscribed, reached, errors] = dispatch;
  const bool stopped_at_error =
      !errors.empty() && errors.back().starts_with(reached.back() + " failed");
  require(reached == subscribed, stopped_at_error ? "subscriber_isolation" : "snapshot_dispatch",
          "expected the message to reach [{}], but it reached [{}]", fmt::join(subscribed, ", "),
          fmt::join(reached, ", "));
}

void Audit::check_alarm(const Reading& reading, const Dispatch& dispatch) {
  const std::size_t before = std::exchange(sms_seen_, parts_.alarm->meters().size());
  const auto refused = std::ranges::count(dispatch.errors, "alarm failed: sms gateway down");
  const std::size_t tried = sms_seen_ - before + static_cast<std::size_t>(refused);
  const std::size_t due = reading.litres > threshold_ ? 1 : 0;
  require(tried == due, "threshold",
          "expected {} SMS for {} litres at a threshold of {}, but there was {}", due,
          reading.litres, threshold_, tried);
}

void Audit::check_usage(const Reading& reading) {
  const std::string day = fmt::format(
      "{:%F}", fmt::gmtime(static_cast<std::time_t>(reading.at.time_since_epoch().count())));
  const double expected = totals_[reading.meter][day] += reading.litres;
  const Usage::Totals& totals = parts_.usage->totals();
  const auto meter = totals.find(reading.meter);
  const double counted =
      meter != totals.end() && meter->second.contains(day) ? meter->second.at(day) : 0;
  require(counted == expected, "usage_conserved",
          "expected {} litres for {} on {}, but there are {}", expected, reading.meter, day,
          counted);
}

void Audit::check_totals() const {
  require(parts_.usage->totals() == totals_, "usage_conserved",
          "the totals are not those of the readings that were acknowledged");
}

std::span<const Alert> Audit::new_alerts() {
  const std::span all(parts_.watch->alerts());
  return all.subspan(std::exchange(alerts_seen_, all.size()));
}

void Audit::check_recovery(const Reading& reading) {
  silence_.seen(reading.meter, reading.at);
  const auto alerts = new_alerts();
  const auto was_lost = lost_.extract(reading.meter);
  if (!was_lost) {
    require(alerts.empty(), "alert_once", "a reading of {}, which was online, raised an alert",
            reading.meter);
    return;
  }
  const bool filled_the_gap =
      reading.at > was_lost.mapped() && reading.at - was_lost.mapped() <= limit_;
  require(!filled_the_gap || last_tick_ - reading.at > lateness_, "no_false_loss",
          "{} was marked lost, but it had not been silent: a reading was on its way, and in time",
          reading.meter);
  const bool announced = alerts.size() == 1 && alerts[0].meter == reading.meter && !alerts[0].lost;
  require(announced && !parts_.watch->lost().contains(reading.meter), "recovery",
          "expected a reading to bring {} back, but it did not", reading.meter);
}

void Audit::check_tick(const Tick& tick) {
  last_tick_ = std::max(last_tick_, tick.now);
  std::vector<std::string> marked;
  for (const Alert& alert : new_alerts()) {
    const auto last = std::chrono::floor<std::chrono::seconds>(
        silence_.last_seen(alert.meter).value_or(tick.now));
    require(alert.lost && lost_.emplace(alert.meter, last).second, "alert_once",
            "expected one alert that {} is lost, but here is another", alert.meter);
    const auto silent = tick.now - last;
    require(silent <= limit_ || silent > limit_ + lateness_, "no_false_loss",
            "{} was marked lost after {}, but the limit is {} and a reading may be {} late",
            alert.meter, silent, limit_, lateness_);
    marked.push_back(alert.meter);
  }
  silence_.swept(tick.now, marked);
  require(std::ranges::is_sorted(marked), "alert_order",
          "expected alerts in order of meter id, but they came as {}", fmt::join(marked, ", "));
}

}  // namespace heddle::model
