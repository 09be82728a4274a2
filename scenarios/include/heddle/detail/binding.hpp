// How C++ types map to a scenario's values, and what a registered system looks like with its types
// erased. Nothing here is public API.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <heddle/value.hpp>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace heddle::detail {

struct Type {
  Value::Kind kind = Value::Kind::null;  ///< `null` takes any value.
  bool optional = false;
  /// For a list or a map, the one type of its items. For a struct, the type of each field.
  std::vector<Type> element{};
  std::vector<std::string> fields{};   ///< A map that has these is a struct.
  std::vector<std::string> choices{};  ///< All that a text may be. An enum is such a text.
  std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  Nanos unit = 1;  ///< A duration is a multiple of this.
};

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept Duration = std::same_as<T, std::chrono::duration<typename T::rep, typename T::period>>;
template <class T>
concept TimePoint = std::same_as<T, std::chrono::time_point<Clock, typename T::duration>>;
template <class T>
concept Text = std::convertible_to<T, std::string_view>;
template <class T>
concept MapLike = requires { typename T::mapped_type; };
template <class T>
concept ListLike = !Text<T> && !MapLike<T> && requires(T items) { items.begin() != items.end(); };

template <class T>
Type type_of() {
  using Kind = Value::Kind;
  if constexpr (Optional<T>) {
    Type type = type_of<typename T::value_type>();
    type.optional = true;
    return type;
  } else if constexpr (std::same_as<T, bool>) {
    return {.kind = Kind::boolean};
  } else if constexpr (std::integral<T>) {
    return {.kind = Kind::integer,
            .least = std::numeric_limits<T>::min(),
            .most = static_cast<std::int64_t>(
                std::min<std::uint64_t>(std::numeric_limits<T>::max(), INT64_MAX))};
  } else if constexpr (std::floating_point<T>) {
    return {.kind = Kind::real};
  } else if constexpr (Text<T>) {
    return {.kind = Kind::text};
  } else if constexpr (Duration<T>) {
    return {.kind = Kind::duration, .unit = std::integral<typename T::rep> ? to_nanos(T(1)) : 1};
  } else if constexpr (TimePoint<T>) {
    return {.kind = Kind::time};
  } else if constexpr (MapLike<T>) {
    return {.kind = Kind::map, .element = {type_of<typename T::mapped_type>()}};
  } else if constexpr (ListLike<T>) {
    return {.kind = Kind::list, .element = {type_of<typename T::value_type>()}};
  } else {
    static_assert(std::same_as<T, Value>,
                  "a system takes and gives numbers, bool, text, durations, Clock's time points, "
                  "heddle::Value, and optionals, lists and maps of those");
    return {};
  }
}

template <class T>
Value to_value(const T& from) {
  if constexpr (Optional<T>) {
    return from ? to_value(*from) : Value();
  } else if constexpr (MapLike<T>) {
    Value::Map entries;
    for (const auto& [key, value] : from)
      entries.emplace_back(to_value(key).text(), to_value(value));
    // The order of a hash table must not reach a trace.
    if constexpr (requires { typename T::hasher; }) {
      std::ranges::sort(entries, {}, &Value::Map::value_type::first);
    }
    return entries;
  } else if constexpr (ListLike<T>) {
    Value::List items;
    for (const auto& item : from) items.push_back(to_value<typename T::value_type>(item));
    return items;
  } else {
    return Value(from);
  }
}

/// `from` already has the type that `type_of<T>` describes.
template <class T>
T from_value(const Value& from) {
  if constexpr (Optional<T>) {
    if (from.kind() == Value::Kind::null) return std::nullopt;
    return from_value<typename T::value_type>(from);
  } else if constexpr (std::integral<T>) {
    return static_cast<T>(from.integer());
  } else if constexpr (std::floating_point<T>) {
    return static_cast<T>(from.real());
  } else if constexpr (Text<T>) {
    static_assert(std::same_as<T, std::string>, "take text as a std::string");
    return from.text();
  } else if constexpr (Duration<T>) {
    return std::chrono::duration_cast<T>(Clock::duration(from.integer()));
  } else if constexpr (TimePoint<T>) {
    return T(std::chrono::floor<typename T::duration>(Clock::duration(from.integer())));
  } else if constexpr (MapLike<T>) {
    T map;
    for (const auto& [key, value] : from.map())
      map.emplace(key, from_value<typename T::mapped_type>(value));
    return map;
  } else if constexpr (ListLike<T>) {
    T list;
    for (const Value& item : from.list())
      list.insert(list.end(), from_value<typename T::value_type>(item));
    return list;
  } else {
    return from;
  }
}

template <class... Types>
struct TypeList {};

template <class Result, class Model, class... Args>
TypeList<std::remove_cvref_t<Args>...> arguments_after_model(std::function<Result(Model, Args...)>);

/// The arguments of a member function, or those after the first of any other function.
template <class Function>
auto arguments_of(Function function) -> decltype(arguments_after_model(std::function{function}));
template <class Result, class Model, class... Args>
TypeList<std::remove_cvref_t<Args>...> arguments_of(Result (Model::*)(Args...));
template <class Result, class Model, class... Args>
TypeList<std::remove_cvref_t<Args>...> arguments_of(Result (Model::*)(Args...) const);

struct ParameterSpec {
  std::string name;
  std::string help;
  Type type;
};

struct SettingSpec : ParameterSpec {
  Value initial;
  std::function<void(void* settings, const Value&)> set;
};

struct OperationSpec {
  std::string name;
  std::string help;
  std::vector<ParameterSpec> arguments{};
  std::optional<Type> result{};
  std::function<Value(void* model, std::span<const Value>)> call{};
};

struct ObservableSpec : ParameterSpec {
  std::function<Value(void* model)> read;
  std::function<double(const void* settings)> limit{};
};

struct PropertySpec {
  enum class Timing : std::uint8_t { inline_only, every_step, idle, at_end };
  std::string name;
  std::string help;
  Timing timing = Timing::inline_only;
  std::function<void(void* model)> check{};
};

struct DefectSpec {
  std::string name;
  std::string help;
  std::string breaks;
  std::function<void(void* settings)> apply;
};

struct FaultSpec {
  std::string name;
  std::string help;
};

struct SystemSpec {
  std::string name;
  std::string help;
  std::function<std::shared_ptr<void>()> make_settings{};
  std::function<std::shared_ptr<void>(const void* settings)> make_model{};
  std::function<std::string(const void* settings)> validate{};  ///< "" if they are valid.
  std::vector<SettingSpec> settings{};
  std::vector<OperationSpec> operations{};
  std::vector<ObservableSpec> observables{};
  std::vector<PropertySpec> properties{};
  std::vector<FaultSpec> faults{};
  std::vector<DefectSpec> defects{};
  std::function<void(void* model)> drain{};
};

/// The spec lives, at a fixed address, until the program ends.
SystemSpec& register_system(std::string name, std::string help);

}  // namespace heddle::detail
