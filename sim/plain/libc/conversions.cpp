// The accesses of the functions that turn values into text in memory, and back.
#include <cstdarg>
#include <cstdint>
#include <ctime>

#include "plain/libc/format_accesses.hpp"

namespace heddle::detail::plain {
namespace {

using std::size_t;
using std::va_list;

/// `print` does the work, and gives the length of the whole text.
template <class Print>
int print_to_buffer(LibraryCall call, const char* buffer, size_t room, const char* format,
                    va_list arguments, Print print) {
  note_print_arguments(call, format, arguments);
  const int length = print();
  if (length >= 0) call.writes(buffer, std::min(room, static_cast<size_t>(length) + 1));
  return length;
}

template <class Print>
int print_to_new_buffer(LibraryCall call, char** buffer, const char* format, va_list arguments,
                        Print print) {
  note_print_arguments(call, format, arguments);
  const int length = print();
  if (length < 0) return length;
  call.writes(buffer, sizeof *buffer);
  call.writes(*buffer, static_cast<size_t>(length) + 1);
  return length;
}

template <class Scan>
int scan_text(LibraryCall call, const char* text, const char* format, va_list arguments,
              Scan scan) {
  call.reads_text(text);
  va_list copy;
  va_copy(copy, arguments);
  const int assigned = scan();
  note_scan_arguments(call, format, copy, assigned);
  va_end(copy);
  return assigned;
}

/// `parse` is given where to store the end of the number.
template <class Parse>
auto parse_number(LibraryCall call, const char* text, char** end, Parse parse) {
  char* found = nullptr;
  const auto number = parse(&found);
  // With a base that is not valid, nothing is read or stored.
  if (found == nullptr) return number;
  call.reads(text, static_cast<size_t>(found - text) + 1);
  if (end != nullptr) {
    call.writes(end, sizeof *end);
    *end = found;
  }
  return number;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_SPREAD(...) __VA_ARGS__
/// A function that takes a format and then any arguments, and the one that takes a `va_list`.
#define HEDDLE_FORMATS(name, symbol, list_symbol, parameters, passed, helper, told)             \
  HEDDLE_REPLACE_SYMBOL(int, v##name, list_symbol,                                              \
                        (HEDDLE_SPREAD parameters, const char* format, va_list arguments)) {    \
    return helper(HEDDLE_LIBRARY_CALL, HEDDLE_SPREAD told, format, arguments,                   \
                  [&] { return real_v##name()(HEDDLE_SPREAD passed, format, arguments); });     \
  }                                                                                             \
  [[gnu::noinline]] int replaced_##name(HEDDLE_SPREAD parameters, const char* format,           \
                                        ...) asm(symbol);                                       \
  int replaced_##name(HEDDLE_SPREAD parameters, const char* format, ...) {                      \
    va_list arguments;                                                                          \
    va_start(arguments, format);                                                                \
    const int result = helper(HEDDLE_LIBRARY_CALL, HEDDLE_SPREAD told, format, arguments, [&] { \
      return real_v##name()(HEDDLE_SPREAD passed, format, arguments);                           \
    });                                                                                         \
    va_end(arguments);                                                                          \
    return result;                                                                              \
  }
#define HEDDLE_SCANS(name, prefix)                                                               \
  HEDDLE_FORMATS(name, prefix "sscanf", prefix "vsscanf", (const char* text), (text), scan_text, \
                 (text))
#define HEDDLE_PARSES_INTEGER(Number, name, symbol)                                       \
  HEDDLE_REPLACE_SYMBOL(Number, name, symbol, (const char* text, char** end, int base)) { \
    return parse_number(HEDDLE_LIBRARY_CALL, text, end,                                   \
                        [&](char** found) { return real_##name()(text, found, base); });  \
  }
#define HEDDLE_PARSES_INTEGERS(edition, prefix)                                   \
  HEDDLE_PARSES_INTEGER(long, edition##strtol, prefix "strtol")                   \
  HEDDLE_PARSES_INTEGER(unsigned long, edition##strtoul, prefix "strtoul")        \
  HEDDLE_PARSES_INTEGER(long long, edition##strtoll, prefix "strtoll")            \
  HEDDLE_PARSES_INTEGER(unsigned long long, edition##strtoull, prefix "strtoull") \
  HEDDLE_PARSES_INTEGER(std::intmax_t, edition##strtoimax, prefix "strtoimax")    \
  HEDDLE_PARSES_INTEGER(std::uintmax_t, edition##strtoumax, prefix "strtoumax")
#define HEDDLE_PARSES_REAL(Number, name)                                           \
  HEDDLE_REPLACE(Number, name, (const char* text, char** end)) {                   \
    return parse_number(HEDDLE_LIBRARY_CALL, text, end,                            \
                        [&](char** found) { return real_##name()(text, found); }); \
  }
/// The C standard defines each of these by a call of another.
#define HEDDLE_PARSES_BRIEFLY(Number, name, parsing)                                            \
  [[gnu::noinline]] Number replaced_##name(const char* text) asm(#name);                        \
  Number replaced_##name(const char* text) {                                                    \
    return static_cast<Number>(                                                                 \
        parse_number(HEDDLE_LIBRARY_CALL, text, nullptr, [&](char** end) { return parsing; })); \
  }
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_FORMATS(sprintf, "sprintf", "vsprintf", (char* buffer), (buffer), print_to_buffer,
               (buffer, SIZE_MAX))
HEDDLE_FORMATS(snprintf, "snprintf", "vsnprintf", (char* buffer, size_t size), (buffer, size),
               print_to_buffer, (buffer, size))
HEDDLE_FORMATS(asprintf, "asprintf", "vasprintf", (char** buffer), (buffer), print_to_new_buffer,
               (buffer))
HEDDLE_FORMATS(sprintf_chk, "__sprintf_chk", "__vsprintf_chk",
               (char* buffer, int level, size_t room), (buffer, level, room), print_to_buffer,
               (buffer, SIZE_MAX))
HEDDLE_FORMATS(snprintf_chk, "__snprintf_chk", "__vsnprintf_chk",
               (char* buffer, size_t size, int level, size_t room), (buffer, size, level, room),
               print_to_buffer, (buffer, size))

HEDDLE_SCANS(c89_sscanf, "")
HEDDLE_SCANS(c99_sscanf, "__isoc99_")
HEDDLE_PARSES_INTEGERS(c89_, "")
#if __GLIBC_PREREQ(2, 38)
HEDDLE_SCANS(c23_sscanf, "__isoc23_")
HEDDLE_PARSES_INTEGERS(c23_, "__isoc23_")
#endif
HEDDLE_PARSES_REAL(float, strtof)
HEDDLE_PARSES_REAL(double, strtod)
HEDDLE_PARSES_REAL(long double, strtold)
HEDDLE_PARSES_BRIEFLY(int, atoi, real_c89_strtol()(text, end, 10))
HEDDLE_PARSES_BRIEFLY(long, atol, real_c89_strtol()(text, end, 10))
HEDDLE_PARSES_BRIEFLY(long long, atoll, real_c89_strtoll()(text, end, 10))
HEDDLE_PARSES_BRIEFLY(double, atof, real_strtod()(text, end))

HEDDLE_REPLACE(size_t, strftime,
               (char* buffer, size_t size, const char* format, const std::tm* time)) {
  const size_t length = real_strftime()(buffer, size, format, time);
  HEDDLE_LIBRARY_CALL.reads_text(format);
  if (length != 0) HEDDLE_LIBRARY_CALL.writes(buffer, length + 1);
  return length;
}

}  // namespace heddle::detail::plain
