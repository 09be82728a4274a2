// How C++ types map to a scenario's values, and what a registered system looks like with its types
// erased. Nothing here is public API.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <heddle/detail/description.hpp>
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
  Nanos unit = 1;        ///< A duration is a multiple of this.
  bool partial = false;  ///< A struct whose fields may be left out, to keep the values they have.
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

/// Whether a scenario can be shown a `T` or, if it is `taken`, can also make one. `depth` ends the
/// search in a struct that holds itself.
template <class T, bool taken, int depth = 0>
constexpr bool is_bindable() {
  if constexpr (depth == 16) {
    return false;
  } else if constexpr (Optional<T>) {
    return is_bindable<typename T::value_type, taken, depth + 1>();
  } else if constexpr (DescribedStruct<T>) {
    bool all = !taken || std::default_initializable<T>;
    for_each_member<T>([&](const char* /*name*/, auto member) {
      all = all && is_bindable<decltype(member_type(member)), taken, depth + 1>();
    });
    return all;
  } else if constexpr (Text<T>) {
    return !taken || std::same_as<T, std::string>;
  } else if constexpr (MapLike<T>) {
    using Key = typename T::key_type;
    return (taken ? std::constructible_from<Key, const std::string&>
                  : std::constructible_from<Value, const Key&> ||
                        is_bindable<Key, false, depth + 1>()) &&
           is_bindable<typename T::mapped_type, taken, depth + 1>();
  } else if constexpr (ListLike<T> && requires { typename T::value_type; }) {
    return (!taken || requires(T list, typename T::value_type item) {
             list.insert(list.end(), item);
           }) && is_bindable<typename T::value_type, taken, depth + 1>();
  } else {
    return std::is_arithmetic_v<T> || DescribedEnum<T> || Duration<T> || TimePoint<T> ||
           std::same_as<T, Value>;
  }
}

/// `is_bindable`, with one error for each type that is not, however often it is used.
template <class T, bool taken>
constexpr bool can_bind() {
  if constexpr (taken && !is_bindable<T, false>()) {
    return can_bind<T, false>();
  } else if constexpr (taken) {
    static_assert(is_bindable<T, true>(),
                  "heddle: a scenario cannot make this type for a setting or an argument. Take "
                  "text as a std::string, a list as a std::vector, a map with std::string keys, "
                  "and a struct that has a default constructor");
  } else {
    static_assert(
        is_bindable<T, false>(),
        "heddle: a system cannot take or give this type. Describe an enum with "
        "HEDDLE_ENUM(Type, name, ...) and a struct with HEDDLE_STRUCT(Type, member, ...). "
        "The other types are numbers, bool, text, durations, Clock's time points, "
        "heddle::Value, and optionals, lists and maps of all those");
  }
  return is_bindable<T, taken>();
}

template <class T>
Type type_of() {
  using Kind = Value::Kind;
  if constexpr (Optional<T>) {
    Type type = type_of<typename T::value_type>();
    type.optional = true;
    return type;
  } else if constexpr (DescribedEnum<T>) {
    Type type{.kind = Kind::text};
    for (const auto& enumerator : description_of<T>()) type.choices.emplace_back(enumerator.name);
    return type;
  } else if constexpr (DescribedStruct<T>) {
    Type type{.kind = Kind::map};
    for_each_member<T>([&](const char* name, auto member) {
      type.fields.emplace_back(name);
      type.element.push_back(type_of<decltype(member_type(member))>());
    });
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
    static_assert(std::same_as<T, Value>);
    return {};
  }
}

template <class T>
Value to_value(const T& from) {
  if constexpr (Optional<T>) {
    return from ? to_value(*from) : Value();
  } else if constexpr (DescribedEnum<T>) {
    for (const auto& [name, enumerator] : description_of<T>()) {
      if (enumerator == from) return name;
    }
    return std::to_string(static_cast<std::underlying_type_t<T>>(from));
  } else if constexpr (DescribedStruct<T>) {
    Value::Map entries;
    for_each_member<T>(
        [&](const char* name, auto member) { entries.emplace_back(name, to_value(from.*member)); });
    return entries;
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

template <class T>
void assign_value(T& target, const Value& from);

/// `from` already has the type that `type_of<T>` describes.
template <class T>
T from_value(const Value& from) {
  if constexpr (Optional<T>) {
    if (from.kind() == Value::Kind::null) return std::nullopt;
    return from_value<typename T::value_type>(from);
  } else if constexpr (DescribedEnum<T>) {
    for (const auto& [name, enumerator] : description_of<T>()) {
      if (name == from.text()) return enumerator;
    }
    return T{};
  } else if constexpr (DescribedStruct<T>) {
    T made{};
    assign_value(made, from);
    return made;
  } else if constexpr (std::integral<T>) {
    return static_cast<T>(from.integer());
  } else if constexpr (std::floating_point<T>) {
    return static_cast<T>(from.real());
  } else if constexpr (Text<T>) {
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

/// Of a struct, sets only the members that `from` has.
template <class T>
void assign_value(T& target, const Value& from) {
  if constexpr (DescribedStruct<T>) {
    for_each_member<T>([&](const char* name, auto member) {
      const auto given = std::ranges::find(from.map(), name, &Value::Map::value_type::first);
      if (given != from.map().end()) assign_value(target.*member, given->second);
    });
  } else {
    target = from_value<T>(from);
  }
}

/// Lets a struct, and the structs in it, be given in part.
inline void allow_partial(Type& type) {
  if (type.fields.empty()) return;
  type.partial = true;
  for (Type& field : type.element) allow_partial(field);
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
  std::function<Value(const void* settings)> get;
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
  bool forks_runs = false;
};

/// The spec lives, at a fixed address, until the program ends.
SystemSpec& register_system(std::string name, std::string help);

}  // namespace heddle::detail
