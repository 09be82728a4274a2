#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "meters/alarm.hpp"
#include "meters/journal.hpp"
#include "meters/silence_watch.hpp"
#include "meters/stream.hpp"
#include "meters/usage.hpp"

namespace heddle::model {

struct MeterSettings;

/// The pieces of the meter system, any of which a defect may replace.
struct Parts {
  explicit Parts(const MeterSettings& settings);

  std::unique_ptr<Stream> stream = std::make_unique<Stream>();
  std::unique_ptr<Alarm> alarm;
  std::unique_ptr<SilenceWatch> watch;
  std::unique_ptr<Usage> usage = std::make_unique<Usage>();
  std::unique_ptr<SequenceFilter> sequences = std::make_unique<SequenceFilter>();
  std::unique_ptr<Journal> journal = std::make_unique<Journal>();
};

struct MeterSettings {
  std::chrono::seconds silence = std::chrono::hours(1);
  std::chrono::seconds lateness{0};
  double threshold = 500;
  std::vector<std::string> subscribers{"alarm", "watch", "usage"};
  void (*apply_defect)(Parts&, const MeterSettings&) = nullptr;
};

inline Parts::Parts(const MeterSettings& settings)
    : alarm(std::make_unique<Alarm>(settings.threshold)),
      watch(std::make_unique<SilenceWatch>(settings.silence, settings.lateness)) {
  if (settings.apply_defect != nullptr) settings.apply_defect(*this, settings);
}

/// Makes `settings` put `Defective` in the place of the part that it derives from.
template <class Defective>
void use_part(MeterSettings& settings) {
  settings.apply_defect = [](Parts& parts, [[maybe_unused]] const MeterSettings& given) {
    if constexpr (std::is_base_of_v<Stream, Defective>) {
      parts.stream = std::make_unique<Defective>();
    } else if constexpr (std::is_base_of_v<Alarm, Defective>) {
      parts.alarm = std::make_unique<Defective>(given.threshold);
    } else if constexpr (std::is_base_of_v<SilenceWatch, Defective>) {
      parts.watch = std::make_unique<Defective>(given.silence, given.lateness);
    } else if constexpr (std::is_base_of_v<SequenceFilter, Defective>) {
      parts.sequences = std::make_unique<Defective>();
    } else if constexpr (std::is_base_of_v<Journal, Defective>) {
      parts.journal = std::make_unique<Defective>();
    } else {
      parts.usage = std::make_unique<Defective>();
    }
  };
}

}  // namespace heddle::model
