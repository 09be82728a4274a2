#include "meters/silence_watch.hpp"

#include <algorithm>

namespace heddle::model {

void SilenceWatch::on_reading(const Reading& reading) {
  Second& last = state.last_seen.try_emplace(reading.meter, reading.at).first->second;
  state.online.erase({last, reading.meter});
  last = newest(last, reading.at);
  state.online.emplace(last, reading.meter);
  recover(reading.meter);
}

void SilenceWatch::on_tick(const Tick& tick) {
  std::vector<std::string> silent;
  while (!state.online.empty() && too_long(watermark(tick.now) - state.online.begin()->first)) {
    silent.push_back(std::move(state.online.extract(state.online.begin()).value().second));
  }
  prepare_alerts(silent);
  for (const std::string& meter : silent) {
    state.lost.insert(meter);
    alerts_.push_back({meter, true});
  }
}

void SilenceWatch::prepare_alerts(std::vector<std::string>& silent) const {
  std::ranges::sort(silent);
}

void SilenceWatch::recover(const std::string& meter) {
  if (state.lost.erase(meter) != 0) alerts_.push_back({meter, false});
}

}  // namespace heddle::model
