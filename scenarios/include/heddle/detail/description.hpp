// What HEDDLE_ENUM and HEDDLE_STRUCT expand to. Nothing here is public API.
#pragma once

#include <tuple>
#include <type_traits>

/// Makes argument-dependent lookup search the global namespace, as well as that of the type.
struct HeddleDetailGlobal {};

namespace heddle::detail {

template <class T>
struct TypeTag : HeddleDetailGlobal {};

/// An enumerator, or a pointer to a member.
template <class Part>
struct NamedPart {
  const char* name;
  Part part;
};
template <class Part>
NamedPart(const char*, Part) -> NamedPart<Part>;

template <class T>
concept Described = requires { heddle_description(TypeTag<T>{}); };
template <class T>
concept DescribedEnum = Described<T> && std::is_enum_v<T>;
template <class T>
concept DescribedStruct = Described<T> && std::is_class_v<T>;

template <Described T>
constexpr auto description_of() {
  return heddle_description(TypeTag<T>{});
}

/// Calls `visit(name, pointer to member)` for each member in turn.
template <DescribedStruct T, class Visit>
constexpr void for_each_member(Visit visit) {
  std::apply([&](auto... member) { (visit(member.name, member.part), ...); }, description_of<T>());
}

template <class Member, class Struct>
std::remove_cv_t<Member> member_type(Member Struct::*);

}  // namespace heddle::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types, members and macros
#define HEDDLE_DETAIL_DESCRIBE(Type, Parts, part, ...)                                  \
  [[maybe_unused]] constexpr auto heddle_description(::heddle::detail::TypeTag<Type>) { \
    using HeddleType = Type;                                                            \
    return Parts{HEDDLE_DETAIL_RESCAN(HEDDLE_DETAIL_EACH(part, __VA_ARGS__))};          \
  }                                                                                     \
  static_assert(true)
#define HEDDLE_DETAIL_ENUMERATOR(name) ::heddle::detail::NamedPart{#name, HeddleType::name},
#define HEDDLE_DETAIL_MEMBER(name) ::heddle::detail::NamedPart{#name, &HeddleType::name},

// A macro cannot call itself, so each call is put off until the next rescan. There are over 256.
#define HEDDLE_DETAIL_EACH(part, ...) __VA_OPT__(HEDDLE_DETAIL_FIRST(part, __VA_ARGS__, ))
#define HEDDLE_DETAIL_FIRST(part, first, ...) \
  part(first) __VA_OPT__(HEDDLE_DETAIL_NEXT HEDDLE_DETAIL_BRACKETS(part, __VA_ARGS__))
#define HEDDLE_DETAIL_NEXT() HEDDLE_DETAIL_FIRST
#define HEDDLE_DETAIL_BRACKETS ()
#define HEDDLE_DETAIL_RESCAN(...) \
  HEDDLE_DETAIL_64(HEDDLE_DETAIL_64(HEDDLE_DETAIL_64(HEDDLE_DETAIL_64(__VA_ARGS__))))
#define HEDDLE_DETAIL_64(...) \
  HEDDLE_DETAIL_16(HEDDLE_DETAIL_16(HEDDLE_DETAIL_16(HEDDLE_DETAIL_16(__VA_ARGS__))))
#define HEDDLE_DETAIL_16(...) \
  HEDDLE_DETAIL_4(HEDDLE_DETAIL_4(HEDDLE_DETAIL_4(HEDDLE_DETAIL_4(__VA_ARGS__))))
#define HEDDLE_DETAIL_4(...) \
  HEDDLE_DETAIL_1(HEDDLE_DETAIL_1(HEDDLE_DETAIL_1(HEDDLE_DETAIL_1(__VA_ARGS__))))
#define HEDDLE_DETAIL_1(...) __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)
