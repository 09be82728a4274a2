// The locks of streams, and the buffers that their functions read and fill.
//
// The real lock stays free. A function on a stream takes no step, so it is never torn, and has only
// to wait while another thread has the stream locked by `flockfile`.
#include <stdio_ext.h>

#include <cstdarg>
#include <cstdio>

#include "plain/clocks.hpp"
#include "plain/libc/format_accesses.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"
#include "plain/sync/mutex.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

constexpr MutexType stream_lock{.recursive = true};

/// With no place in the code, since the stream's own bytes are no concern of the program's.
MutexUse use_of_stream(Thread& self, std::FILE* stream) { return {self, stream, "stream", 0}; }

int lock_stream(Thread& self, std::FILE* stream, Expiry expiry) {
  const int error = lock_mutex(use_of_stream(self, stream), stream_lock, expiry);
  if (error == 0) ++self.runtime.process().locked_streams;
  return error;
}

void await_stream(std::FILE* stream) {
  const Call call;
  if (!call || stream == nullptr || call->runtime.process().locked_streams == 0) return;
  const MutexUse use = use_of_stream(*call, stream);
  if (use.state.owner == nullptr || use.state.owner == &*call) return;
  lock_mutex(use, stream_lock, {});
  unlock_mutex(use, stream_lock);
}

int print_to_stream(LibraryCall call, std::FILE* stream, const char* format, std::va_list values) {
  await_stream(stream);
  note_print_arguments(call, format, values);
  return HEDDLE_REAL(vfprintf)(stream, format, values);
}

std::FILE* note_opened(std::FILE* stream) {
  if (const Call call; call && stream != nullptr && call->host->is_node())
    call->runtime.node_streams().add(stream, *call->host);
  return stream;
}

void note_closing(std::FILE* stream) {
  if (const Call call; call) call->runtime.node_streams().remove(stream);
}

/// What `fflush` of no stream does on a machine, which has only its own to flush.
int flush_streams_of_node() {
  const Thread& self = *this_thread;
  int result = HEDDLE_REAL(fflush)(stdout);
  for (std::FILE* stream = nullptr;
       (stream = self.runtime.node_streams().next_of(*self.host, stream)) != nullptr;) {
    if (__fwriting(stream) != 0 && HEDDLE_REAL(fflush)(stream) != 0) result = EOF;
  }
  return result;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
/// `accesses` may use `call`, and the function's result as `given`.
#define HEDDLE_ON_STREAM(result, name, parameters, arguments, stream, accesses) \
  HEDDLE_REPLACE(result, name, parameters) {                                    \
    [[maybe_unused]] const LibraryCall call = HEDDLE_LIBRARY_CALL;              \
    await_stream(stream);                                                       \
    result given = real_##name() arguments;                                     \
    accesses;                                                                   \
    return given;                                                               \
  }
#define HEDDLE_OPENS(name, parameters, arguments) \
  HEDDLE_REPLACE(FILE*, name, parameters) { return note_opened(real_##name() arguments); }
// The forms that `_FORTIFY_SOURCE` calls go without their check of "%n".
#define HEDDLE_PRINT(name, parameters, stream)                                      \
  int printing_##name parameters asm(#name);                                        \
  [[gnu::noinline]] int printing_##name parameters {                                \
    std::va_list values;                                                            \
    va_start(values, format);                                                       \
    const int given = print_to_stream(HEDDLE_LIBRARY_CALL, stream, format, values); \
    va_end(values);                                                                 \
    return given;                                                                   \
  }
#define HEDDLE_PRINT_LIST(name, parameters, stream)                      \
  int printing_##name parameters asm(#name);                             \
  [[gnu::noinline]] int printing_##name parameters {                     \
    return print_to_stream(HEDDLE_LIBRARY_CALL, stream, format, values); \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void flockfile(std::FILE* stream) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(flockfile)(stream);
  lock_stream(*call, stream, {});
}

int ftrylockfile(std::FILE* stream) noexcept {
  const Call call;
  return call ? lock_stream(*call, stream, {no_wait}) : HEDDLE_REAL(ftrylockfile)(stream);
}

void funlockfile(std::FILE* stream) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(funlockfile)(stream);
  if (unlock_mutex(use_of_stream(*call, stream), stream_lock) == 0)
    --call->runtime.process().locked_streams;
}

HEDDLE_REPLACE(int, fflush, (std::FILE * stream)) {
  await_stream(stream);
  if (stream == nullptr && Call() && this_thread->host->is_node()) return flush_streams_of_node();
  return real_fflush()(stream);
}

HEDDLE_REPLACE(int, fclose, (std::FILE * stream)) {
  await_stream(stream);
  note_closing(stream);
  return real_fclose()(stream);
}

// clang-format off
HEDDLE_OPENS(fopen, (const char* path, const char* mode), (path, mode))
HEDDLE_OPENS(fopen64, (const char* path, const char* mode), (path, mode))
HEDDLE_OPENS(fdopen, (int file, const char* mode), (file, mode))
HEDDLE_OPENS(tmpfile, (), ())
HEDDLE_OPENS(tmpfile64, (), ())
HEDDLE_ON_STREAM(int, fputs, (const char* text, FILE* to), (text, to), to, call.reads_text(text))
HEDDLE_ON_STREAM(int, puts, (const char* text), (text), stdout, call.reads_text(text))
HEDDLE_ON_STREAM(int, fputc, (int byte, FILE* to), (byte, to), to, )
HEDDLE_ON_STREAM(int, putc, (int byte, FILE* to), (byte, to), to, )
HEDDLE_ON_STREAM(int, putchar, (int byte), (byte), stdout, )
HEDDLE_ON_STREAM(size_t, fwrite, (const void* items, size_t each, size_t count, FILE* to), (items, each, count, to), to, call.reads(items, each * given))
HEDDLE_ON_STREAM(int, fseek, (FILE* file, long offset, int from), (file, offset, from), file, )
HEDDLE_ON_STREAM(long, ftell, (FILE* file), (file), file, )
HEDDLE_ON_STREAM(int, fgetc, (FILE* from), (from), from, )
HEDDLE_ON_STREAM(int, getc, (FILE* from), (from), from, )
HEDDLE_ON_STREAM(int, ungetc, (int byte, FILE* from), (byte, from), from, )
HEDDLE_ON_STREAM(char*, fgets, (char* line, int size, FILE* from), (line, size, from), from, call.writes(line, given != nullptr ? LibraryCall::extent_of(line) : 0))
HEDDLE_ON_STREAM(size_t, fread, (void* items, size_t each, size_t count, FILE* from), (items, each, count, from), from, call.writes(items, each * given))
HEDDLE_ON_STREAM(ssize_t, getline, (char** line, size_t* size, FILE* from), (line, size, from), from, )
HEDDLE_ON_STREAM(ssize_t, __getdelim, (char** line, size_t* size, int end, FILE* from), (line, size, end, from), from, )
HEDDLE_PRINT(printf, (const char* format, ...), stdout)
HEDDLE_PRINT(fprintf, (FILE* to, const char* format, ...), to)
HEDDLE_PRINT(__printf_chk, (int, const char* format, ...), stdout)
HEDDLE_PRINT(__fprintf_chk, (FILE* to, int, const char* format, ...), to)
HEDDLE_PRINT_LIST(vprintf, (const char* format, va_list values), stdout)
HEDDLE_PRINT_LIST(vfprintf, (FILE* to, const char* format, va_list values), to)
HEDDLE_PRINT_LIST(__vfprintf_chk, (FILE* to, int, const char* format, va_list values), to)
// clang-format on

}  // extern "C"
