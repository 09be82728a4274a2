// The accesses of string streams and file streams. Every input and output begins by making a
// sentry, which here counts as moving the position of the stream's buffer. Other buffers, such as
// that of `std::cout` or one of the program's own, may be safe to share, and are left alone.
#include <cstddef>
#include <istream>
#include <typeinfo>

#include "plain/library_call.hpp"

namespace heddle::detail::plain {
namespace {

/// What libstdc++ and libc++ have in common of a `basic_streambuf`. Each has two triples of
/// pointers, for input and for output, with the position in the middle.
struct BufferLayout {
  std::size_t input_position, output_position;
};
constexpr BufferLayout libstdcxx_buffer{2, 5};
constexpr BufferLayout libcxx_buffer{3, 6};

enum class Direction : std::uint8_t { input, output, looking };

/// The Itanium ABI puts these before the functions in a virtual table.
const std::type_info* dynamic_type_of(const void* object) {
  return (*static_cast<const std::type_info* const* const*>(object))[-1];
}
const void* virtual_base_of(const void* stream) {
  return static_cast<const char*>(stream) +
         (*static_cast<const std::ptrdiff_t* const*>(stream))[-3];
}

bool is_unshareable(const void* buffer) {
  const std::type_info* type = dynamic_type_of(buffer);
  if (type == nullptr) return false;
  const Call call;
  const std::string_view name = type->name();
  return name.starts_with("NSt7__cxx1115basic_stringbufI") ||
         name.starts_with("St13basic_filebufI") || name.starts_with("NSt3__115basic_stringbufI") ||
         name.starts_with("NSt3__113basic_filebufI");
}

void note_buffer_use(LibraryCall call, const void* buffer, BufferLayout layout,
                     Direction direction) {
  if (buffer == nullptr) return;
  call.reads(buffer, sizeof(void*));
  if (!is_unshareable(buffer)) return;
  const auto* fields = static_cast<const void* const*>(buffer);
  if (direction == Direction::input) call.writes(fields + layout.input_position, sizeof(void*));
  direction == Direction::output ? call.writes(fields + layout.output_position, sizeof(void*))
                                 : call.reads(fields + layout.output_position, sizeof(void*));
}

void note_libstdcxx_stream(LibraryCall call, const void* stream, Direction direction) {
  if (!call) return;
  call.reads(stream, sizeof(void*));
  // A wide stream keeps its buffer in the same place.
  const auto* state = static_cast<const std::ios*>(virtual_base_of(stream));
  note_buffer_use(call, state->rdbuf(), libstdcxx_buffer, direction);
}

void note_libcxx_stream(LibraryCall call, const void* stream, Direction direction) {
  constexpr std::size_t buffer_field = 5;
  if (!call) return;
  call.reads(stream, sizeof(void*));
  const auto* state = static_cast<const void* const*>(virtual_base_of(stream));
  note_buffer_use(call, state[buffer_field], libcxx_buffer, direction);
}

/// A sentry flushes the stream that is tied to its own. While the replaced function's frame is on
/// the stack, that does not count as the program's doing.
void keep_frame() { asm volatile(""); }

}  // namespace

#define HEDDLE_OUTPUT_SENTRY(name, symbol, note)                            \
  HEDDLE_REPLACE_SYMBOL(void, name, symbol, (void* sentry, void* stream)) { \
    note(HEDDLE_LIBRARY_CALL, stream, Direction::output);                   \
    real_##name()(sentry, stream);                                          \
    keep_frame();                                                           \
  }
#define HEDDLE_INPUT_SENTRY(name, symbol, note)                                                \
  HEDDLE_REPLACE_SYMBOL(void, name, symbol, (void* sentry, void* stream, bool keeps_spaces)) { \
    note(HEDDLE_LIBRARY_CALL, stream, Direction::input);                                       \
    real_##name()(sentry, stream, keeps_spaces);                                               \
    keep_frame();                                                                              \
  }

HEDDLE_OUTPUT_SENTRY(output_sentry, "_ZNSo6sentryC1ERSo", note_libstdcxx_stream)
HEDDLE_OUTPUT_SENTRY(wide_output_sentry, "_ZNSt13basic_ostreamIwSt11char_traitsIwEE6sentryC1ERS2_",
                     note_libstdcxx_stream)
HEDDLE_OUTPUT_SENTRY(libcxx_output_sentry,
                     "_ZNSt3__113basic_ostreamIcNS_11char_traitsIcEEE6sentryC1ERS3_",
                     note_libcxx_stream)
HEDDLE_INPUT_SENTRY(input_sentry, "_ZNSi6sentryC1ERSib", note_libstdcxx_stream)
HEDDLE_INPUT_SENTRY(wide_input_sentry, "_ZNSt13basic_istreamIwSt11char_traitsIwEE6sentryC1ERS2_b",
                    note_libstdcxx_stream)
HEDDLE_INPUT_SENTRY(libcxx_input_sentry,
                    "_ZNSt3__113basic_istreamIcNS_11char_traitsIcEEE6sentryC1ERS3_b",
                    note_libcxx_stream)

// `str()`, whose result is made where its first argument points. Each of these classes has its
// buffer as its first member, after so many words of its bases.
#define HEDDLE_STREAM_TEXT(name, symbol, words)                                         \
  HEDDLE_REPLACE_SYMBOL(void*, name, symbol, (void* text, const void* const* stream)) { \
    if (const LibraryCall call = HEDDLE_LIBRARY_CALL)                                   \
      note_buffer_use(call, stream + (words), libstdcxx_buffer, Direction::looking);    \
    return real_##name()(text, stream);                                                 \
  }

HEDDLE_STREAM_TEXT(ostringstream_text,
                   "_ZNKSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEE3strEv", 1)
HEDDLE_STREAM_TEXT(stringstream_text,
                   "_ZNKSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE3strEv", 3)
// C++20 has it for lvalues.
HEDDLE_STREAM_TEXT(ostringstream_lvalue_text,
                   "_ZNKRSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEE3strEv", 1)
HEDDLE_STREAM_TEXT(stringstream_lvalue_text,
                   "_ZNKRSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE3strEv", 3)

}  // namespace heddle::detail::plain
