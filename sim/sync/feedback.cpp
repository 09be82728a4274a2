#include <cmath>
#include <heddle/feedback.hpp>

#include "kernel/feature_log.hpp"

namespace heddle {

bool detail::gives_feedback(const char* user) {
  const Execution& run = Execution::current(user);
  return run.features != nullptr && !run.watches.ignores_failure();
}

void detail::add_state(std::string_view name, std::initializer_list<std::uint64_t> parts) {
  std::uint64_t key = hash_of_part(name);
  for (const std::uint64_t part : parts) key = derive(key, part);
  current_run->features->add(FeatureKind::named, key);
  current_run->features->count(key);
}

void maximize(std::string_view name, double number) {
  using namespace detail;
  if (gives_feedback("maximize") && !std::isnan(number))
    current_run->features->add(FeatureKind::score, hash_of_part(name), number);
}

}  // namespace heddle
