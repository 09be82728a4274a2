#include "interpreter/value_drawer.hpp"

#include <fmt/format.h>

#include <array>
#include <heddle/choose.hpp>

#include "values/coerce.hpp"
#include "values/inspect.hpp"

namespace heddle::detail {
namespace {

constexpr Nanos a_second = 1'000'000'000;
constexpr Nanos a_minute = 60 * a_second;
constexpr Nanos an_hour = 60 * a_minute;
/// Sums of lengths up to this stay far from the end of the clock.
constexpr Nanos a_decade = an_hour * 24 * 3650;

Value duration_value(Nanos span) { return Clock::duration(span); }
Value time_value(Nanos time) { return Clock::time_point(Clock::duration(time)); }

template <class Items>
auto pick_from(const Items& items) {
  return items[choose_up_to(items.size() - 1)];
}

std::vector<Value> simple_values(Value::Kind kind, const Type& type, Nanos now) {
  switch (kind) {
    case Value::Kind::boolean:
      return {false, true};
    case Value::Kind::integer: {
      const std::int64_t first = std::clamp<std::int64_t>(1, type.least, type.most);
      return {first, saturating_add(first, 1), saturating_add(first, -1), saturating_add(first, 2),
              10};
    }
    case Value::Kind::real:
      return {1.0, 2.0, 0.0, 0.5, 10.0};
    case Value::Kind::duration:
      return {duration_value(std::max(a_second, type.unit)), duration_value(0),
              duration_value(a_second / 1000), duration_value(a_minute)};
    case Value::Kind::time:
      return {time_value(now), time_value(now - a_second), time_value(now + a_second)};
    default:
      return {"a", "b", "c"};
  }
}

// The limits of a C++ type are left out: as a size or a count they would only exhaust the machine.
std::vector<Value> rare_values(Value::Kind kind, const Type& type, Nanos now) {
  constexpr std::size_t long_text = 300;
  switch (kind) {
    case Value::Kind::integer:
      return {100, -1, 1000, has_stated_least(type) ? type.least : -100,
              has_stated_most(type) ? type.most : 256};
    case Value::Kind::real:
      return {100.0, -1.0, 0.001, 1e6};
    case Value::Kind::duration:
      return {duration_value(an_hour), duration_value(24 * an_hour), duration_value(type.unit)};
    case Value::Kind::time:
      return {time_value(now - an_hour), time_value(now + an_hour), time_value(now - 24 * an_hour),
              time_value(now + 24 * an_hour)};
    case Value::Kind::text:
      return {"d", "", "A", "a b", "\u00e9", std::string(long_text, 'x')};
    default:
      return {};
  }
}

/// Whether `value`, which has the kind that `type` asks for, is one of its values.
bool is_value_of(const Value& value, const Type& type) {
  switch (type.kind) {
    case Value::Kind::integer:
      return value.integer() >= type.least && value.integer() <= type.most;
    case Value::Kind::duration:
      return value.integer() >= 0 && value.integer() <= 2 * a_decade &&
             value.integer() % type.unit == 0;
    case Value::Kind::map:
      if (!std::ranges::equal(value.map(), type.fields, {}, &Value::Map::value_type::first))
        return false;
      try {
        coerce(value, type);
        return true;
      } catch (const BadValue&) {
        return false;
      }
    default:
      return true;
  }
}

}  // namespace

ValueDrawer::ValueDrawer(Execution& run, const Scenario& scenario)
    : run_(run), start_(scenario.rules.start) {
  for (const SettingSpec& setting : scenario.system->settings)
    remember(setting.get(scenario.settings.get()), settings_);
}

void ValueDrawer::remember(const Value& value, Memory& memory) {
  constexpr std::size_t most_values = 32;
  for (const Value& item : value.list()) remember(item, memory);
  for (const auto& [key, item] : value.map()) remember(item, memory);
  if (value.kind() == Value::Kind::null || value.kind() == Value::Kind::boolean ||
      value.kind() == Value::Kind::list)
    return;
  std::erase_if(memory, [&](const Value& known) { return is_same(known, value); });
  memory.push_front(value);
  if (memory.size() > most_values) memory.pop_back();
}

void ValueDrawer::note_call(const std::vector<Value>& arguments) {
  constexpr std::size_t most_times = 3;
  for (const Value& argument : arguments) remember(argument, arguments_);
  if (call_times_.empty() || call_times_.front() != run_.now()) call_times_.push_front(run_.now());
  if (call_times_.size() > most_times) call_times_.pop_back();
}

ValueDrawer::Values ValueDrawer::near_settings(Value::Kind kind, Nanos unit) const {
  Values values;
  std::vector<Nanos> spans;
  for (const Value& setting : settings_) {
    const std::int64_t number = setting.integer();
    const bool is_span = setting.kind() == Value::Kind::duration;
    const bool is_count = setting.kind() == Value::Kind::integer;
    if (is_span && number > 0 && number <= a_decade) spans.push_back(number);
    // A whole number may be a number of seconds, and a duration may be asked for as one.
    if (is_count && number > 0 && number <= a_decade / a_second) spans.push_back(number * a_second);
    if (kind == Value::Kind::integer && (is_count || is_span)) {
      for (const int change : {0, 1, -1})
        values.emplace_back(saturating_add(is_span ? number / a_second : number, change));
    } else if (kind == Value::Kind::real && (is_count || setting.kind() == kind)) {
      for (const int change : {0, 1, -1}) values.emplace_back(setting.real() + change);
    } else if (kind == Value::Kind::text && setting.kind() == kind) {
      values.push_back(setting);
    }
  }
  const Nanos step = std::max(unit, a_second);
  for (const Nanos span : spans) {
    const Nanos near = span % step == 0
                           ? step
                           : std::max(unit, span % (a_second / 1000) == 0 ? a_second / 1000 : 1);
    for (const Nanos length : {span, span + near, span - near}) {
      if (kind == Value::Kind::duration) values.push_back(duration_value(length));
      if (kind == Value::Kind::time)
        values.insert(values.end(),
                      {time_value(run_.now() - length), time_value(run_.now() + length)});
    }
  }
  return values;
}

ValueDrawer::Values ValueDrawer::near_earlier_values(Value::Kind kind) const {
  Values values;
  const bool is_count = kind == Value::Kind::integer;
  for (const Memory* memory : {&arguments_, &results_, &settings_}) {
    for (const Value& earlier : *memory) {
      if (earlier.kind() != kind) continue;
      const std::int64_t number = earlier.integer();
      for (const int sign : {1, -1}) {
        if (is_count) values.emplace_back(saturating_add(number, sign));
        if (kind == Value::Kind::real) values.emplace_back(earlier.real() + sign);
        if (kind == Value::Kind::time)
          values.push_back(time_value(saturating_add(number, sign * a_second)));
        if (kind == Value::Kind::duration)
          values.push_back(duration_value(saturating_add(number, sign)));
      }
      if (kind != Value::Kind::duration || memory != &settings_) continue;
      for (const Value& other : settings_) {
        if (other.kind() == kind)
          values.push_back(duration_value(saturating_add(number, other.integer())));
      }
    }
  }
  return values;
}

ValueDrawer::Values ValueDrawer::candidates(Source source, Value::Kind kind,
                                            const Type& type) const {
  Values values;
  switch (source) {
    case Source::simple:
      values = simple_values(kind, type, run_.now());
      break;
    case Source::argument:
      values.assign(arguments_.begin(), arguments_.end());
      break;
    case Source::result:
      values.assign(results_.begin(), results_.end());
      break;
    case Source::setting:
      values = near_settings(kind, type.unit);
      break;
    case Source::neighbour:
      values = near_earlier_values(kind);
      break;
    case Source::rare:
      values = rare_values(kind, type, run_.now());
  }
  std::erase_if(values, [&](const Value& value) {
    return value.kind() != kind || !is_value_of(value, type);
  });
  return values;
}

Value ValueDrawer::draw_parts(const Type& type) {
  constexpr std::uint64_t most_items = 3;
  Value::Map entries;
  for (std::size_t index = 0; index < type.fields.size(); ++index)
    entries.emplace_back(type.fields[index], draw(type.element[index]));
  if (is_struct(type)) return entries;
  Value::List items;
  for (std::uint64_t left = choose_up_to(most_items); left != 0; --left) {
    const std::string key =
        type.kind == Value::Kind::map ? draw({.kind = Value::Kind::text}).text() : "";
    items.push_back(draw(type.element.front()));
    if (std::ranges::count(entries, key, &Value::Map::value_type::first) == 0)
      entries.emplace_back(key, items.back());
  }
  return type.kind == Value::Kind::map ? Value(entries) : Value(items);
}

Value ValueDrawer::draw_present(const Type& type) {
  using enum Source;
  constexpr std::array sources{simple, simple, argument, result, setting, neighbour, rare, setting};
  constexpr std::array any_kinds{Value::Kind::text, Value::Kind::integer, Value::Kind::real,
                                 Value::Kind::boolean};
  if (!type.choices.empty()) return pick_from(type.choices);
  const Value::Kind kind = type.kind == Value::Kind::null ? pick_from(any_kinds) : type.kind;
  const bool has_parts = kind == Value::Kind::list || kind == Value::Kind::map;
  if (has_parts && !is_struct(type)) return draw_parts(type);
  Values values = candidates(pick_from(sources), kind, type);
  if (values.empty() && has_parts) return draw_parts(type);
  if (values.empty()) values = candidates(simple, kind, type);
  if (values.empty()) return duration_value(type.unit);
  Value value = pick_from(values);
  // Where any value would do, 1.0 is not 1, and must not be written so.
  const bool looks_whole = kind == Value::Kind::real && value.text().find('.') == std::string::npos;
  return type.kind != kind && looks_whole ? Value::from_word(fmt::format("{:#}", value.real()))
                                          : value;
}

Value ValueDrawer::draw(const Type& type) {
  return type.optional && choose_up_to(1) == 0 ? Value() : draw_present(type);
}

Nanos ValueDrawer::draw_pause() {
  const Nanos span = draw({.kind = Value::Kind::duration}).integer();
  const std::uint64_t anchor = choose_up_to(call_times_.size());
  const Nanos since = anchor == 0 ? 0 : run_.now() - call_times_[anchor - 1];
  if (run_.now() - start_ > 10 * a_decade) return 0;
  return span > since ? span - since : span;
}

}  // namespace heddle::detail
