#include "meters/silence_watch.hpp"

#include <algorithm>

namespace heddle::model {

void SilenceWatch::on_reading(const Reading& reading) {
  Second& last = last_seen_.try_emplace(reading.meter, reading.at).first->second;
  online_.erase({last, reading.meter});
  last = newest(last, reading.at);
  online_.emplace(last, reading.meter);
  recover(reading.meter);
}

void SilenceWatch::on_tick(const Tick& tick) {
  std::vector<std::string> silent;
  while (!online_.empty() && too_long(tick.now - online_.begin()->first)) {
    silent.push_back(std::move(online_.extract(online_.begin()).value().second));
  }
  arrange(silent);
  for (const std::string& meter : silent) {
    lost_.insert(meter);
    alerts_.push_back({meter, true});
  }
}

void SilenceWatch::arrange(std::vector<std::string>& silent) const { std::ranges::sort(silent); }

void SilenceWatch::recover(const std::string& meter) {
  if (lost_.erase(meter) != 0) alerts_.push_back({meter, false});
}

}  // namespace heddle::model
