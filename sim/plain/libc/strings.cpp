// The accesses of <string.h> and its kin. A search or a comparison of texts reads only as far as it
// has to, as in ThreadSanitizer.
#include "plain/libc/strings.hpp"

#include <cctype>
#include <cstddef>

#include "plain/library_call.hpp"

namespace heddle::detail::plain {
namespace {

using std::size_t;

size_t bytes_through(const void* begin, const void* last) {
  return static_cast<size_t>(static_cast<const char*>(last) - static_cast<const char*>(begin)) + 1;
}

template <class Char>
void note_text_copy(LibraryCall call, const Char* to, const Char* from) {
  if (call) call.copies(to, from, LibraryCall::extent_of(from) * sizeof(Char));
}

template <class Char>
void note_padded_copy(LibraryCall call, const Char* to, const Char* from, size_t size) {
  call.reads_text(from, size);
  call.writes(to, size * sizeof(Char));
}

template <class Char>
void note_append(LibraryCall call, const Char* to, const Char* from, size_t most = SIZE_MAX) {
  if (!call) return;
  const size_t length = LibraryCall::extent_of(to) - 1;
  const size_t taken = LibraryCall::extent_of(from, most);
  const bool adds_zero = taken == 0 || from[taken - 1] != 0;
  call.reads(to, length * sizeof(Char));
  call.reads(from, taken * sizeof(Char));
  call.writes(to + length, (taken + (adds_zero ? 1 : 0)) * sizeof(Char));
}

template <bool ignores_case = false, class Char>
void note_text_comparison(LibraryCall call, const Char* left, const Char* right,
                          size_t most = SIZE_MAX) {
  if (!call) return;
  const auto folded = [](Char letter) -> int {
    return ignores_case ? std::tolower(static_cast<unsigned char>(letter)) : letter;
  };
  size_t size = 0;
  for (bool equal = true; equal && size < most; ++size)
    equal = left[size] != 0 && folded(left[size]) == folded(right[size]);
  call.reads(left, size * sizeof(Char));
  call.reads(right, size * sizeof(Char));
}

char* note_text_search(LibraryCall call, const char* text, char* found) {
  found != nullptr ? call.reads(text, bytes_through(text, found)) : call.reads_text(text);
  return found;
}

char* note_part_search(LibraryCall call, const char* text, const char* part, char* found) {
  if (!call) return found;
  call.reads_text(part);
  call.reads_text(text, found != nullptr
                            ? static_cast<size_t>(found - text) + LibraryCall::extent_of(part) - 1
                            : SIZE_MAX);
  return found;
}

/// `rest` is where the next search will begin. A separator before it has become a zero.
void note_token(LibraryCall call, const char* token, const char* rest) {
  if (!call || token == nullptr) return;
  const size_t size = LibraryCall::extent_of(token);
  call.reads(token, size);
  if (rest == token + size) call.writes(rest - 1, 1);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_UNBRACKETED(...) __VA_ARGS__
/// A function whose accesses are known beforehand, and its checked form, which is told the room.
#define HEDDLE_WITH_CHECKED(result, name, parameters, arguments, accesses)             \
  HEDDLE_REPLACE(result, name, parameters) {                                           \
    const LibraryCall call = HEDDLE_LIBRARY_CALL;                                      \
    accesses;                                                                          \
    return real_##name() arguments;                                                    \
  }                                                                                    \
  HEDDLE_REPLACE_CHECKED(result, name, (HEDDLE_UNBRACKETED parameters, size_t room)) { \
    const LibraryCall call = HEDDLE_LIBRARY_CALL;                                      \
    accesses;                                                                          \
    return real_##name##_chk()(HEDDLE_UNBRACKETED arguments, room);                    \
  }
#define HEDDLE_COPIES(name, Item, item_size)                                                       \
  HEDDLE_WITH_CHECKED(Item*, name, (Item * to, const Item* from, size_t count), (to, from, count), \
                      call.copies(to, from, count* item_size))
#define HEDDLE_COPIES_TEXT(name, Char)                                        \
  HEDDLE_WITH_CHECKED(Char*, name, (Char * to, const Char* from), (to, from), \
                      note_text_copy(call, to, from))
#define HEDDLE_COPIES_PADDED(name, Char)                                                         \
  HEDDLE_WITH_CHECKED(Char*, name, (Char * to, const Char* from, size_t size), (to, from, size), \
                      note_padded_copy(call, to, from, size))
#define HEDDLE_APPENDS(name, bounded_name, Char)                                       \
  HEDDLE_WITH_CHECKED(Char*, name, (Char * to, const Char* from), (to, from),          \
                      note_append(call, to, from))                                     \
  HEDDLE_WITH_CHECKED(Char*, bounded_name, (Char * to, const Char* from, size_t most), \
                      (to, from, most), note_append(call, to, from, most))
#define HEDDLE_COMPARES(name, item_size)                                           \
  HEDDLE_REPLACE(int, name, (const void* left, const void* right, size_t count)) { \
    HEDDLE_LIBRARY_CALL.reads(left, count* item_size);                             \
    HEDDLE_LIBRARY_CALL.reads(right, count* item_size);                            \
    return real_##name()(left, right, count);                                      \
  }
#define HEDDLE_COMPARES_TEXT(name, bounded_name, Char, ignores_case)                      \
  HEDDLE_REPLACE(int, name, (const Char* left, const Char* right)) {                      \
    note_text_comparison<ignores_case>(HEDDLE_LIBRARY_CALL, left, right);                 \
    return real_##name()(left, right);                                                    \
  }                                                                                       \
  HEDDLE_REPLACE(int, bounded_name, (const Char* left, const Char* right, size_t most)) { \
    note_text_comparison<ignores_case>(HEDDLE_LIBRARY_CALL, left, right, most);           \
    return real_##bounded_name()(left, right, most);                                      \
  }
#define HEDDLE_MEASURES(name, bounded_name, Char)                               \
  HEDDLE_REPLACE(size_t, name, (const Char* text)) {                            \
    const size_t length = real_##name()(text);                                  \
    HEDDLE_LIBRARY_CALL.reads(text, (length + 1) * sizeof(Char));               \
    return length;                                                              \
  }                                                                             \
  HEDDLE_REPLACE(size_t, bounded_name, (const Char* text, size_t most)) {       \
    const size_t length = real_##bounded_name()(text, most);                    \
    HEDDLE_LIBRARY_CALL.reads(text, std::min(length + 1, most) * sizeof(Char)); \
    return length;                                                              \
  }
#define HEDDLE_FINDS(name)                                                           \
  HEDDLE_REPLACE(char*, name, (const char* text, int letter)) {                      \
    return note_text_search(HEDDLE_LIBRARY_CALL, text, real_##name()(text, letter)); \
  }
#define HEDDLE_FINDS_PART(name)                                                          \
  HEDDLE_REPLACE(char*, name, (const char* text, const char* part)) {                    \
    return note_part_search(HEDDLE_LIBRARY_CALL, text, part, real_##name()(text, part)); \
  }
#define HEDDLE_SPANS(name)                                                \
  HEDDLE_REPLACE(size_t, name, (const char* text, const char* letters)) { \
    const size_t length = real_##name()(text, letters);                   \
    HEDDLE_LIBRARY_CALL.reads_text(letters);                              \
    HEDDLE_LIBRARY_CALL.reads(text, length + 1);                          \
    return length;                                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_COPIES(memcpy, void, 1)
HEDDLE_COPIES(memmove, void, 1)
HEDDLE_COPIES(mempcpy, void, 1)
HEDDLE_COPIES(wmemcpy, wchar_t, sizeof(wchar_t))
HEDDLE_COPIES(wmemmove, wchar_t, sizeof(wchar_t))
HEDDLE_COPIES_TEXT(strcpy, char)
HEDDLE_COPIES_TEXT(stpcpy, char)
HEDDLE_COPIES_TEXT(wcscpy, wchar_t)
HEDDLE_COPIES_PADDED(strncpy, char)
HEDDLE_COPIES_PADDED(stpncpy, char)
HEDDLE_COPIES_PADDED(wcsncpy, wchar_t)
HEDDLE_APPENDS(strcat, strncat, char)
HEDDLE_APPENDS(wcscat, wcsncat, wchar_t)
HEDDLE_COMPARES(memcmp, 1)
HEDDLE_COMPARES(bcmp, 1)
HEDDLE_COMPARES(wmemcmp, sizeof(wchar_t))
HEDDLE_COMPARES_TEXT(strcmp, strncmp, char, false)
HEDDLE_COMPARES_TEXT(strcasecmp, strncasecmp, char, true)
HEDDLE_COMPARES_TEXT(wcscmp, wcsncmp, wchar_t, false)
HEDDLE_MEASURES(strlen, strnlen, char)
HEDDLE_MEASURES(wcslen, wcsnlen, wchar_t)
HEDDLE_FINDS(strchr)
HEDDLE_FINDS(strchrnul)
HEDDLE_FINDS_PART(strstr)
HEDDLE_FINDS_PART(strcasestr)
HEDDLE_SPANS(strspn)
HEDDLE_SPANS(strcspn)

HEDDLE_WITH_CHECKED(void*, memset, (void* to, int byte, size_t size), (to, byte, size),
                    call.writes(to, size))
HEDDLE_WITH_CHECKED(wchar_t*, wmemset, (wchar_t * to, wchar_t letter, size_t count),
                    (to, letter, count), call.writes(to, count * sizeof(wchar_t)))
HEDDLE_WITH_CHECKED(void, explicit_bzero, (void* to, size_t size), (to, size),
                    call.writes(to, size))

HEDDLE_REPLACE(void, bzero, (void* to, size_t size)) {
  HEDDLE_LIBRARY_CALL.writes(to, size);
  real_bzero()(to, size);
}

HEDDLE_REPLACE(void, bcopy, (const void* from, void* to, size_t size)) {
  HEDDLE_LIBRARY_CALL.copies(to, from, size);
  real_bcopy()(from, to, size);
}

HEDDLE_REPLACE(void*, memccpy, (void* to, const void* from, int last, size_t size)) {
  void* end = real_memccpy()(to, from, last, size);
  HEDDLE_LIBRARY_CALL.copies(to, from, end != nullptr ? bytes_through(to, end) - 1 : size);
  return end;
}

HEDDLE_REPLACE(void*, memchr, (const void* bytes, int byte, size_t size)) {
  void* found = real_memchr()(bytes, byte, size);
  HEDDLE_LIBRARY_CALL.reads(bytes, found != nullptr ? bytes_through(bytes, found) : size);
  return found;
}

HEDDLE_REPLACE(void*, memrchr, (const char* bytes, int byte, size_t size)) {
  void* found = real_memrchr()(bytes, byte, size);
  const size_t skipped = found != nullptr ? bytes_through(bytes, found) - 1 : 0;
  HEDDLE_LIBRARY_CALL.reads(bytes + skipped, size - skipped);
  return found;
}

HEDDLE_REPLACE(void*, memmem, (const void* bytes, size_t size, const void* part, size_t length)) {
  void* found = real_memmem()(bytes, size, part, length);
  HEDDLE_LIBRARY_CALL.reads(part, length);
  HEDDLE_LIBRARY_CALL.reads(bytes,
                            found != nullptr ? bytes_through(bytes, found) - 1 + length : size);
  return found;
}

HEDDLE_REPLACE(char*, strrchr, (const char* text, int letter)) {
  HEDDLE_LIBRARY_CALL.reads_text(text);
  return real_strrchr()(text, letter);
}

HEDDLE_REPLACE(char*, strpbrk, (const char* text, const char* letters)) {
  HEDDLE_LIBRARY_CALL.reads_text(letters);
  return note_text_search(HEDDLE_LIBRARY_CALL, text, real_strpbrk()(text, letters));
}

HEDDLE_REPLACE(int, strcoll, (const char* left, const char* right)) {
  note_text_comparison(HEDDLE_LIBRARY_CALL, left, right);
  return real_strcoll()(left, right);
}

HEDDLE_REPLACE(char*, strdup, (const char* text)) {
  HEDDLE_LIBRARY_CALL.reads_text(text);
  char* copy = real_strdup()(text);
  if (const LibraryCall call = HEDDLE_LIBRARY_CALL; call && copy != nullptr)
    call.writes(copy, LibraryCall::extent_of(copy));
  return copy;
}

HEDDLE_REPLACE(char*, strndup, (const char* text, size_t most)) {
  HEDDLE_LIBRARY_CALL.reads_text(text, most);
  char* copy = real_strndup()(text, most);
  if (const LibraryCall call = HEDDLE_LIBRARY_CALL; call && copy != nullptr)
    call.writes(copy, LibraryCall::extent_of(copy));
  return copy;
}

HEDDLE_REPLACE(char*, strtok, (char* text, const char* separators)) {
  char* token = real_strtok()(text, separators);
  HEDDLE_LIBRARY_CALL.reads_text(separators);
  note_token(HEDDLE_LIBRARY_CALL, token, nullptr);
  return token;
}

HEDDLE_REPLACE(char*, strtok_r, (char* text, const char* separators, char** rest)) {
  char* token = real_strtok_r()(text, separators, rest);
  HEDDLE_LIBRARY_CALL.reads_text(separators);
  HEDDLE_LIBRARY_CALL.writes(rest, sizeof *rest);
  note_token(HEDDLE_LIBRARY_CALL, token, *rest);
  return token;
}

HEDDLE_REPLACE(char*, strsep, (char** rest, const char* separators)) {
  char* token = real_strsep()(rest, separators);
  HEDDLE_LIBRARY_CALL.reads_text(separators);
  if (token != nullptr) HEDDLE_LIBRARY_CALL.writes(rest, sizeof *rest);
  note_token(HEDDLE_LIBRARY_CALL, token, *rest);
  return token;
}

using Comparator = int (*)(const void*, const void*);

// Sorting counts as a write even if the items are in order.
HEDDLE_REPLACE(void, qsort, (void* items, size_t count, size_t size, Comparator compare)) {
  if (count > 1) HEDDLE_LIBRARY_CALL.writes(items, count * size);
  real_qsort()(items, count, size, compare);
}

HEDDLE_REPLACE(void, qsort_r,
               (void* items, size_t count, size_t size, void (*compare)(), void* argument)) {
  if (count > 1) HEDDLE_LIBRARY_CALL.writes(items, count * size);
  real_qsort_r()(items, count, size, compare, argument);
}

void* copy_unobserved(void* to, const void* from, size_t size) {
  return real_memmove()(to, from, size);
}
void* fill_unobserved(void* to, int byte, size_t size) { return real_memset()(to, byte, size); }

}  // namespace heddle::detail::plain
