// The locks of streams, and the buffers that their functions read and fill.
//
// The real lock stays free. A function on a stream takes no step, so it is never torn, and has only
// to wait while another thread has the stream locked by `flockfile`.
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "plain/clocks.hpp"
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

void access_stream_buffer(const void* buffer, std::size_t size, Mode mode, std::uintptr_t pc) {
  if (const Call call; call && size != 0 && is_instrumented(pc))
    call->memory.races.access(*call, buffer, size, mode, pc);
}

}  // namespace

// The C library's headers define some of these inline, so all are given by label.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_ON_STREAM(result, name, parameters, arguments, stream, afterwards) \
  result stream_##name parameters asm(#name);                                     \
  result stream_##name parameters {                                               \
    await_stream(stream);                                                         \
    const result given = HEDDLE_REAL_NAMED(stream_##name, #name) arguments;       \
    afterwards;                                                                   \
    return given;                                                                 \
  }
#define HEDDLE_READS(buffer, size) access_stream_buffer(buffer, size, Mode::read, HEDDLE_CALLER)
#define HEDDLE_FILLS(buffer, size) access_stream_buffer(buffer, size, Mode::write, HEDDLE_CALLER)
#define HEDDLE_VARIADIC(name, parameters, call) \
  int stream_##name parameters asm(#name);      \
  int stream_##name parameters {                \
    std::va_list values;                        \
    va_start(values, format);                   \
    const int given = call;                     \
    va_end(values);                             \
    return given;                               \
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

using Text = char*;

// clang-format off
HEDDLE_ON_STREAM(int, fputs, (const char* text, FILE* to), (text, to), to, HEDDLE_READS(text, std::strlen(text) + 1))
HEDDLE_ON_STREAM(int, puts, (const char* text), (text), stdout, HEDDLE_READS(text, std::strlen(text) + 1))
HEDDLE_ON_STREAM(int, fputc, (int byte, FILE* to), (byte, to), to, )
HEDDLE_ON_STREAM(int, putc, (int byte, FILE* to), (byte, to), to, )
HEDDLE_ON_STREAM(int, putchar, (int byte), (byte), stdout, )
HEDDLE_ON_STREAM(size_t, fwrite, (const void* items, size_t each, size_t count, FILE* to), (items, each, count, to), to, HEDDLE_READS(items, each * given))
HEDDLE_ON_STREAM(int, vfprintf, (FILE* to, const char* format, va_list values), (to, format, values), to, )
HEDDLE_ON_STREAM(int, vprintf, (const char* format, va_list values), (format, values), stdout, )
HEDDLE_ON_STREAM(int, __vfprintf_chk, (FILE* to, int level, const char* format, va_list values), (to, level, format, values), to, )
HEDDLE_ON_STREAM(int, fflush, (FILE* to), (to), to, )
HEDDLE_ON_STREAM(int, fclose, (FILE* file), (file), file, )
HEDDLE_ON_STREAM(int, fseek, (FILE* file, long offset, int from), (file, offset, from), file, )
HEDDLE_ON_STREAM(long, ftell, (FILE* file), (file), file, )
HEDDLE_ON_STREAM(int, fgetc, (FILE* from), (from), from, )
HEDDLE_ON_STREAM(int, getc, (FILE* from), (from), from, )
HEDDLE_ON_STREAM(int, ungetc, (int byte, FILE* from), (byte, from), from, )
HEDDLE_ON_STREAM(Text, fgets, (char* line, int size, FILE* from), (line, size, from), from, HEDDLE_FILLS(line, given != nullptr ? std::strlen(line) + 1 : 0))
HEDDLE_ON_STREAM(size_t, fread, (void* items, size_t each, size_t count, FILE* from), (items, each, count, from), from, HEDDLE_FILLS(items, each * given))
HEDDLE_ON_STREAM(ssize_t, getline, (char** line, size_t* size, FILE* from), (line, size, from), from, )
HEDDLE_ON_STREAM(ssize_t, __getdelim, (char** line, size_t* size, int end, FILE* from), (line, size, end, from), from, )
HEDDLE_VARIADIC(printf, (const char* format, ...), stream_vprintf(format, values))
HEDDLE_VARIADIC(fprintf, (FILE* to, const char* format, ...), stream_vfprintf(to, format, values))
HEDDLE_VARIADIC(__printf_chk, (int level, const char* format, ...), stream___vfprintf_chk(stdout, level, format, values))
HEDDLE_VARIADIC(__fprintf_chk, (FILE* to, int level, const char* format, ...), stream___vfprintf_chk(to, level, format, values))
// clang-format on

}  // extern "C"
