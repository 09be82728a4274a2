#include "coverage/gauges.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "values/coerce.hpp"
#include "values/inspect.hpp"

namespace heddle::detail {
namespace {

/// Turns the bits of a `double` into a number with the same order, and back.
std::int64_t ordered_bits(std::int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

void add_gauges(const Gauge& whole, std::vector<Gauge>& gauges) {
  if (!is_struct(*whole.type)) gauges.push_back(whole);
  for (std::size_t index = 0; index < whole.type->fields.size(); ++index) {
    Gauge field = whole;
    field.name += '.' + whole.type->fields[index];
    field.fields.push_back(index);
    field.type = &whole.type->element[index];
    add_gauges(field, gauges);
  }
}

}  // namespace

bool Gauge::by_length() const {
  using enum Value::Kind;
  return type->choices.empty() &&
         (type->kind == null || type->kind == text || type->kind == list || type->kind == map);
}

std::optional<std::int64_t> Gauge::measure(const Value& whole) const {
  const Value* value = &whole;
  for (const std::size_t field : fields) {
    if (field >= value->map().size()) return std::nullopt;
    value = &value->map()[field].second;
  }
  if (value->kind() == Value::Kind::null || std::isnan(value->real())) return std::nullopt;
  if (by_length()) return length_of(*value);
  if (!type->choices.empty()) {
    const auto choice = std::ranges::find(type->choices, value->text());
    if (choice == type->choices.end()) return std::nullopt;
    return choice - type->choices.begin();
  }
  return type->kind == Value::Kind::real ? ordered_bits(std::bit_cast<std::int64_t>(value->real()))
                                         : value->integer();
}

Value Gauge::value_at(std::int64_t number) const {
  if (!type->choices.empty()) return type->choices.at(static_cast<std::size_t>(number));
  switch (type->kind) {
    case Value::Kind::boolean:
      return number != 0;
    case Value::Kind::real:
      return std::bit_cast<double>(ordered_bits(number));
    case Value::Kind::duration:
      return Clock::duration(number);
    case Value::Kind::time:
      return Clock::time_point(Clock::duration(number));
    default:
      return number;
  }
}

std::vector<Gauge> gauges_of(const SystemSpec& system) {
  std::vector<Gauge> gauges;
  for (const ObservableSpec& observable : system.observables)
    add_gauges({observable.name, &observable, {}, &observable.type}, gauges);
  return gauges;
}

}  // namespace heddle::detail
