// The user's values as text, for the story of a failure. Nothing here is public API.
#pragma once

#include <fmt/format.h>

#include <chrono>
#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>

namespace heddle::detail {

/// Gives "" for a type that cannot be shown.
using Show = std::string (*)(const void* value);

/// Calls `show` in such a way that the run goes on as if it had not. Unless the run is for a
/// report, or if `show` throws, it gives "".
std::string shown(Show show, const void* value);
/// Adds the same to the line of the current step.
void show_in_step(Show show, const void* value);
std::string show_nanoseconds(std::int64_t count);

namespace showing {

// So that only the user's overloads are found, by the types of their arguments.
void showValue() = delete;

template <class T>
std::string text_of(const T& value);

template <class T>
std::string part_of(const T& value) {
  std::string text = text_of(value);
  return text.empty() ? "?" : text;
}

template <class Items>
std::string list_of(const Items& items) {
  constexpr std::size_t longest = 200;
  std::string text;
  for (const auto& item : items) {
    if (text.size() > longest) break;
    text += (text.empty() ? "" : ", ") + part_of(item);
  }
  return '[' + text + ']';
}

template <class T>
concept Duration = std::is_same_v<T, std::chrono::duration<typename T::rep, typename T::period>>;

template <template <class...> class Template, class T>
inline constexpr bool is_made_of = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool is_made_of<Template, Template<Parts...>> = true;

/// One that owns its items. What a view refers to may be gone.
template <class T>
concept Container =
    requires(const T& items) { items.begin() != items.end(); } &&
    (
        requires { typename T::allocator_type; } || requires(T items) { items.fill(items[0]); });

/// `fmt::is_formattable` also accepts some types that `fmt::format` then refuses to compile with.
template <class T>
concept HasFormatter = requires(const T& value, fmt::format_context& context) {
  fmt::formatter<T>().format(value, context);
};

/// Its own `operator<<` would show an address, and what it points to may be gone.
template <class T>
concept Pointer =
    std::is_pointer_v<T> || std::is_member_pointer_v<T> || requires { typename T::element_type; };

template <class T>
std::string text_of(const T& value) {
  std::ostringstream text;
  if constexpr (requires { showValue(value, text); }) {
    showValue(value, text);
  } else if constexpr (Pointer<T> || std::is_null_pointer_v<T>) {
    return "";
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
    text << '"' << value << '"';
  } else if constexpr (std::is_arithmetic_v<T>) {
    text << std::boolalpha
         << std::conditional_t<std::is_same_v<T, bool>, bool, decltype(+value)>(value);
  } else if constexpr (Duration<T>) {
    return show_nanoseconds(std::chrono::duration_cast<std::chrono::nanoseconds>(value).count());
  } else if constexpr (requires { static_cast<std::ostream&>(text) << value; }) {
    static_cast<std::ostream&>(text) << value;
  } else if constexpr (std::is_enum_v<T>) {
    return text_of(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (requires { value.has_value(), *value; }) {
    return value.has_value() ? text_of(*value) : "nothing";
  } else if constexpr (Container<T>) {
    return list_of(value);
  } else if constexpr (is_made_of<std::pair, T> || is_made_of<std::tuple, T>) {
    std::string parts;
    std::apply([&](const auto&... each) { ((parts += ", " + part_of(each)), ...); }, value);
    return parts.empty() ? "()" : '(' + parts.substr(2) + ')';
  } else if constexpr (is_made_of<std::variant, T>) {
    return std::visit([](const auto& held) { return text_of(held); }, value);
  } else if constexpr (HasFormatter<T>) {
    return fmt::format("{}", value);
  }
  return text.str();
}

}  // namespace showing

template <class T>
std::string show_as(const void* value) {
  return showing::text_of(*static_cast<const T*>(value));
}

}  // namespace heddle::detail
