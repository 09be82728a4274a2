#include "plain/libc/format_accesses.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace heddle::detail::plain {
namespace {

/// Reads a format. It calls nothing of the C library's, since that would come back to the hooks.
class FormatReader {
 public:
  explicit FormatReader(const char* format) : next_(format) {}

  /// Goes past the next `%`. False at the end.
  bool find_conversion() {
    while (*next_ != 0 && *next_ != '%') ++next_;
    return skip("%");
  }
  /// Goes past the next letter if it is one of these.
  bool skip(const char* letters) {
    for (; *letters != 0; ++letters) {
      if (*letters != *next_) continue;
      ++next_;
      return true;
    }
    return false;
  }
  std::optional<std::size_t> number() {
    std::optional<std::size_t> value;
    while (skip("0123456789"))
      value = value.value_or(0) * 10 + static_cast<std::size_t>(next_[-1] - '0');
    return value;
  }

  struct Sizes {
    std::size_t integer = sizeof(int);
    std::size_t real = sizeof(float);
    bool wide = false;
  };
  Sizes sizes() {
    if (skip("h")) return {.integer = skip("h") ? sizeof(char) : sizeof(short)};
    if (skip("l")) return {sizeof(long), skip("l") ? sizeof(long double) : sizeof(double), true};
    if (skip("Lq")) return {sizeof(long long), sizeof(long double)};
    if (skip("jzZt")) return {.integer = sizeof(std::size_t)};
    return {};
  }

  /// Goes past the rest of a set such as `[^]a]`.
  void skip_set() {
    skip("^");
    skip("]");
    while (*next_ != 0 && !skip("]")) ++next_;
  }

 private:
  const char* next_;
};

/// False if the arguments that follow cannot be found.
bool note_printed(LibraryCall call, FormatReader& format, std::va_list arguments) {
  while (format.skip("-+ #0'I")) {
  }
  if (format.skip("*")) static_cast<void>(va_arg(arguments, int));
  format.number();
  std::size_t precision = SIZE_MAX;
  if (format.skip(".")) {
    const bool is_given = format.skip("*");
    const int given = is_given ? va_arg(arguments, int) : -1;
    if (!is_given) precision = format.number().value_or(0);
    if (given >= 0) precision = static_cast<std::size_t>(given);
  }
  const FormatReader::Sizes sizes = format.sizes();
  if (format.skip("s")) {
    const char* text = va_arg(arguments, const char*);
    if (text != nullptr && !sizes.wide) call.reads_text(text, precision);
    if (text != nullptr && sizes.wide && precision == SIZE_MAX)
      call.reads_text(reinterpret_cast<const wchar_t*>(text));
  } else if (format.skip("n")) {
    call.writes(va_arg(arguments, void*), sizes.integer);
  } else if (format.skip("diouxXbBcCpS")) {
    // Each takes a whole register or a whole word of the stack.
    static_cast<void>(va_arg(arguments, long));
  } else if (format.skip("aAeEfFgG")) {
    static_cast<void>(sizes.real == sizeof(long double) ? va_arg(arguments, long double)
                                                        : va_arg(arguments, double));
  } else {
    return format.skip("%m");
  }
  return true;
}

}  // namespace

void note_print_arguments(LibraryCall call, const char* format, std::va_list arguments) {
  if (!call || format == nullptr) return;
  call.reads_text(format);
  std::va_list copy;
  va_copy(copy, arguments);
  for (FormatReader reader(format); reader.find_conversion() && note_printed(call, reader, copy);) {
  }
  va_end(copy);
}

void note_scan_arguments(LibraryCall call, const char* format, std::va_list arguments,
                         int assigned) {
  if (!call) return;
  call.reads_text(format);
  for (FormatReader reader(format); assigned > 0 && reader.find_conversion();) {
    if (reader.skip("%")) continue;
    const bool discards = reader.skip("*");
    const std::optional<std::size_t> width = reader.number();
    const bool allocates = reader.skip("m");
    const FormatReader::Sizes sizes = reader.sizes();
    const bool is_count = reader.skip("n");
    std::size_t size = 0;  // For a text, it stays 0.
    if (is_count || reader.skip("diouxX")) {
      size = sizes.integer;
    } else if (reader.skip("aAeEfFgG")) {
      size = sizes.real;
    } else if (reader.skip("p")) {
      size = sizeof(void*);
    } else if (reader.skip("c")) {
      size = std::max<std::size_t>(width.value_or(1), 1);
    } else if (reader.skip("[")) {
      reader.skip_set();
    } else if (!reader.skip("s")) {
      return;
    }
    if (discards) continue;
    const char* variable = va_arg(arguments, const char*);
    if (allocates) size = sizeof(void*);
    call.writes(variable, size != 0 ? size : LibraryCall::extent_of(variable));
    if (!is_count) --assigned;
  }
}

}  // namespace heddle::detail::plain
