/* A library in C89 whose only access is made by memcpy. */
#include <string.h>

static char buffer[64];

const char* copy(const char* text, size_t size) {
  memcpy(buffer, text, size);
  return buffer;
}
