#include "values/coerce.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "render/words.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

using Kind = Value::Kind;

std::string number_type_text(const Type& type, bool with_widest_range) {
  std::string text = type.kind == Kind::integer ? "a whole number" : "a number";
  if (type.least != Type{}.least && (with_widest_range || has_stated_least(type)))
    text += fmt::format(" from {}", type.least);
  if (type.most != Type{}.most && (with_widest_range || has_stated_most(type)))
    text += fmt::format(" up to {}", type.most);
  return text;
}

[[noreturn]] void refuse(const Value& value, const Type& type) {
  const std::string found = value.kind() == Kind::text ? '"' + value.text() + '"' : value.text();
  // The range of an `int` goes without saying, unless that is what the value misses.
  const auto number = read_real(value.text());
  const bool out_of_range = type.kind == Kind::integer && number && *number == std::trunc(*number);
  throw BadValue(fmt::format("expected {}, but found {}",
                             out_of_range ? number_type_text(type, true) : type_text(type), found));
}

Value coerce_number(const Value& value, const Type& type) {
  if (type.kind == Kind::integer) {
    const auto number =
        value.kind() == Kind::integer ? value.integer() : read_integer(value.text());
    if (!number || *number < type.least || *number > type.most) refuse(value, type);
    return *number;
  }
  const bool numeric = value.kind() == Kind::integer || value.kind() == Kind::real;
  const auto number = numeric ? value.real() : read_real(value.text());
  if (!number || (type.least != Type{}.least && *number < static_cast<double>(type.least)) ||
      (type.most != Type{}.most && *number > static_cast<double>(type.most))) {
    refuse(value, type);
  }
  return *number;
}

Value coerce_text(const Value& value, const Type& type) {
  if (type.choices.empty()) return value.kind() == Kind::text ? value : value.text();
  if (std::ranges::count(type.choices, value.text()) != 0) return value.text();
  for (const std::string& choice : type.choices) {
    if (folded(choice) == folded(value.text())) return choice;
  }
  throw BadValue(fmt::format("\"{}\" is not allowed here{}", value.text(),
                             suggestion(value.text(), type.choices)));
}

Value coerce_struct(const Value& value, const Type& type, TimeReference today) {
  std::vector<std::string> keys;
  for (const auto& entry : value.map()) keys.push_back(entry.first);
  require_fields(type, keys);
  Value::Map entries;
  for (std::size_t index = 0; index < type.fields.size(); ++index) {
    const auto given = std::ranges::find_if(
        value.map(), [&](const auto& entry) { return find_field(type, entry.first) == index; });
    if (given == value.map().end()) continue;
    try {
      entries.emplace_back(type.fields[index], coerce(given->second, type.element[index], today));
    } catch (const BadValue& error) {
      throw BadValue(fmt::format("{}: {}", type.fields[index], error.what()));
    }
  }
  return entries;
}

Value coerce_parts(const Value& value, const Type& type, TimeReference today) {
  if (value.kind() != type.kind) refuse(value, type);
  if (is_struct(type)) return coerce_struct(value, type, today);
  const Type& element = type.element.front();
  if (type.kind == Kind::list) {
    Value::List items;
    for (const Value& item : value.list()) items.push_back(coerce(item, element, today));
    return items;
  }
  Value::Map entries;
  for (const auto& [key, item] : value.map())
    entries.emplace_back(key, coerce(item, element, today));
  return entries;
}

}  // namespace

Value coerce(const Value& value, const Type& type, TimeReference today) {
  if (type.kind == Kind::null) return value;
  if (value.kind() == Kind::null) {
    if (type.optional) return {};
    // The word "null" is a fine name; leaving the value out is not.
    if (type.kind != Kind::text || value.text() == Value().text()) refuse(value, type);
  }
  if (type.kind == Kind::list || type.kind == Kind::map) return coerce_parts(value, type, today);
  if (value.kind() == Kind::list || value.kind() == Kind::map) refuse(value, type);
  switch (type.kind) {
    case Kind::boolean: {
      const auto truth = read_boolean(value.text());
      if (!truth) refuse(value, type);
      return *truth;
    }
    case Kind::text:
      return coerce_text(value, type);
    case Kind::duration: {
      const Nanos span =
          value.kind() == Kind::duration ? value.integer() : read_duration(value.text());
      if (span % type.unit != 0) refuse(value, type);
      return Clock::duration(span);
    }
    case Kind::time:
      if (value.kind() == Kind::time) return value;
      return Clock::time_point(
          Clock::duration(read_time(value.text()).latest(today.now, today.start)));
    default:
      return coerce_number(value, type);
  }
}

std::optional<std::size_t> find_field(const Type& type, const std::string& key) {
  auto found = std::ranges::find(type.fields, key);
  if (found == type.fields.end()) found = std::ranges::find(type.fields, folded(key), folded);
  if (found == type.fields.end()) return std::nullopt;
  return found - type.fields.begin();
}

std::string unknown_field_text(const Type& type, const std::string& key) {
  return fmt::format("unknown field \"{}\"{}", key, suggestion(key, type.fields));
}

void require_fields(const Type& type, const std::vector<std::string>& keys) {
  std::vector<bool> given(type.fields.size());
  for (const std::string& key : keys) {
    const auto index = find_field(type, key);
    if (!index) throw BadValue(unknown_field_text(type, key));
    if (given[*index]) throw BadValue(fmt::format("the field \"{}\" is given twice", key));
    given[*index] = true;
  }
  for (std::size_t index = 0; index < given.size() && !type.partial; ++index) {
    if (given[index] || type.element[index].optional) continue;
    throw BadValue(fmt::format("the field \"{}\" is missing, which is {}", type.fields[index],
                               type_text(type.element[index])));
  }
}

std::string type_text(const Type& type) {
  switch (type.kind) {
    case Kind::boolean:
      return "yes or no";
    case Kind::integer:
    case Kind::real:
      return number_type_text(type, false);
    case Kind::text:
      return type.choices.empty() ? "text"
                                  : fmt::format("one of {}", fmt::join(type.choices, ", "));
    case Kind::duration:
      return type.unit == 1 ? "a duration" : "a duration in steps of " + duration_text(type.unit);
    case Kind::time:
      return "a time";
    case Kind::list:
      return "a list, each item " + type_text(type.element.front());
    case Kind::map: {
      if (!is_struct(type)) return "a map, each value " + type_text(type.element.front());
      std::vector<std::string> fields;
      for (std::size_t index = 0; index < type.fields.size(); ++index)
        fields.push_back(
            fmt::format("{} ({})", type.fields[index], type_text(type.element[index])));
      return fmt::format("a map of {}", fmt::join(fields, ", "));
    }
    default:
      return "any value";
  }
}

}  // namespace heddle::detail
