#pragma once

#include <cstdint>
#include <heddle/detail/binding.hpp>
#include <optional>
#include <string>
#include <vector>

namespace heddle::detail {

/// An observable, or a field of one, as a number whose range can be kept.
struct Gauge {
  std::string name;
  const ObservableSpec* observable = nullptr;
  std::vector<std::size_t> fields{};  ///< The way to it through structs.
  const Type* type = nullptr;

  /// Whether the number is its length, as its values have no order.
  [[nodiscard]] bool by_length() const;
  /// The number for a value of the whole observable. Nothing if the value is missing.
  [[nodiscard]] std::optional<std::int64_t> measure(const Value& whole) const;
  /// What a number stands for.
  [[nodiscard]] Value value_at(std::int64_t number) const;
};

/// Those of one observable are neighbours.
std::vector<Gauge> gauges_of(const SystemSpec& system);

}  // namespace heddle::detail
