// The C library makes up temporary names from the real clock. Among private files they repeat.
#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "plain/libc/simulated.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail::plain {
namespace {

/// Fills in the six Xs before the suffix, until `attempt` finds the name free.
template <class Attempt>
int try_temporary_names(char* pattern, int suffix, Attempt attempt) {
  constexpr std::string_view blank = "XXXXXX";
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  const std::size_t length = LibraryCall::extent_of(pattern) - 1;
  const std::size_t tail = blank.size() + static_cast<std::size_t>(suffix);
  if (suffix < 0 || length < tail ||
      std::string_view(pattern + length - tail, blank.size()) != blank)
    return through_errno(EINVAL);
  for (;;) {
    Rng rng(
        derive(this_thread->run.boot->number, this_thread->runtime.process().temporary_names++));
    for (char& letter : std::span(pattern + length - tail, blank.size()))
      letter = letters[rng.below(letters.size())];
    if (const int result = attempt(); result >= 0 || errno != EEXIST) return result;
  }
}

int make_temporary_file(char* pattern, int suffix, int flags) {
  return try_temporary_names(pattern, suffix, [&] {
    return open(pattern, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  });
}

int find_free_name(char* pattern) {
  return try_temporary_names(
      pattern, 0, [&] { return through_errno(access(pattern, F_OK) == 0 ? EEXIST : 0); });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_TEMPORARY_FILE(name, parameters, arguments, suffix, flags)    \
  HEDDLE_REPLACE(int, name, parameters) {                                    \
    return has_private_files() ? make_temporary_file(pattern, suffix, flags) \
                               : real_##name() arguments;                    \
  }
#define HEDDLE_TEMPORARY_FILES(name, ...) \
  HEDDLE_TEMPORARY_FILE(name, __VA_ARGS__) HEDDLE_TEMPORARY_FILE(name##64, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_TEMPORARY_FILES(mkstemp, (char* pattern), (pattern), 0, 0)
HEDDLE_TEMPORARY_FILES(mkostemp, (char* pattern, int flags), (pattern, flags), 0, flags)
HEDDLE_TEMPORARY_FILES(mkstemps, (char* pattern, int suffix), (pattern, suffix), suffix, 0)
HEDDLE_TEMPORARY_FILES(mkostemps, (char* pattern, int suffix, int flags), (pattern, suffix, flags),
                       suffix, flags)

HEDDLE_REPLACE(char*, mkdtemp, (char* pattern)) {
  if (!has_private_files()) return real_mkdtemp()(pattern);
  return try_temporary_names(pattern, 0, [&] { return mkdir(pattern, S_IRWXU); }) == 0 ? pattern
                                                                                       : nullptr;
}

HEDDLE_REPLACE(char*, mktemp, (char* pattern)) {
  if (!has_private_files()) return real_mktemp()(pattern);
  if (find_free_name(pattern) != 0) *pattern = '\0';
  return pattern;
}

HEDDLE_REPLACE(char*, tmpnam, (char* name)) {
  if (!has_private_files()) return real_tmpnam()(name);
  static constinit std::array<char, L_tmpnam> own{};
  constexpr std::array<char, L_tmpnam> pattern{P_tmpdir "/fileXXXXXX"};
  if (name == nullptr) name = own.data();
  for (std::size_t index = 0; index < pattern.size(); ++index) name[index] = pattern[index];
  return find_free_name(name) == 0 ? name : nullptr;
}

}  // namespace heddle::detail::plain
