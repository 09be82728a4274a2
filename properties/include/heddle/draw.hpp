#pragma once

#include <rapidcheck.h>

#include <cstdint>
#include <heddle/require.hpp>
#include <string_view>
#include <vector>

namespace heddle {
namespace detail {

/// Makes the choices of one draw. RapidCheck is not thread-safe, so while this lives, no other OS
/// thread draws.
class Drawing {
 public:
  Drawing();
  Drawing(const Drawing&) = delete;
  Drawing& operator=(const Drawing&) = delete;
  ~Drawing();

  static void overrun();
  /// Adds the value to the story.
  static void tell(std::string_view value);

  std::uint64_t seed;
  int size;
  std::vector<std::uint64_t> path;  ///< Which shrink to take at each level, from 1.
};

}  // namespace detail

/// A value from a RapidCheck generator. It shrinks together with the schedule. The generator must
/// not use heddle itself.
template <class T>
T draw(const rc::Gen<T>& generator) {
  const detail::Drawing drawing;
  rc::Shrinkable<T> node = generator(rc::Random(drawing.seed), drawing.size);
  for (const std::uint64_t child : drawing.path) {
    auto smaller = rc::seq::at(node.shrinks(), child - 1);
    if (!smaller) {
      detail::Drawing::overrun();
      break;
    }
    node = std::move(*smaller);
  }
  T value = node.value();
  if (detail::recording()) detail::Drawing::tell(rc::toString(value));
  return value;
}

}  // namespace heddle
