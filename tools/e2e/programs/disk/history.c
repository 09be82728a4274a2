// history CALL...: makes the calls, and prints a dot after each.
// history recover DESCRIPTOR: writes one line there, with the number of dots and every file.
//
// Offsets and sizes are in units of half a sector, and each unit is shown as one letter.
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { unit = 256 };

static FILE* states;

static int tell_file(const char* path, const struct stat* status, int kind) {
  fprintf(states, " %s=%s", path, kind == FTW_D ? "/" : "");
  const int file = S_ISREG(status->st_mode) ? open(path, O_RDONLY) : -1;
  for (char bytes[unit]; read(file, bytes, unit) > 0;)
    fputc(memcmp(bytes, bytes + 1, unit - 1) != 0 ? '?' : bytes[0] != 0 ? bytes[0] : '0', states);
  close(file);
  return 0;
}

static int write_units(const char* path, int flags, const char* letters, long offset) {
  char bytes[8 * unit];
  const long size = (long)strlen(letters) * unit;
  for (long index = 0; index < size; ++index) bytes[index] = letters[index / unit];
  return pwrite(open(path, O_WRONLY | flags), bytes, size, offset * unit) != size;
}

static int make_call(char* call) {
  const char* verb = strsep(&call, " ");
  const char* path = strsep(&call, " ");
  const char* other = strsep(&call, " ");
  if (strcmp(verb, "create") == 0) return creat(path, 0666) < 0;
  if (strcmp(verb, "write") == 0) return write_units(path, 0, other, atol(call));
  if (strcmp(verb, "dsync") == 0) return write_units(path, O_DSYNC, other, atol(call));
  if (strcmp(verb, "truncate") == 0) return truncate(path, atol(other) * unit);
  if (strcmp(verb, "fsync") == 0) return fsync(open(path, O_RDONLY));
  if (strcmp(verb, "rename") == 0) return rename(path, other);
  if (strcmp(verb, "link") == 0) return link(path, other);
  if (strcmp(verb, "remove") == 0) return remove(path);
  if (strcmp(verb, "mkdir") == 0) return mkdir(path, 0777);
  return syncfs(open(".", O_RDONLY));
}

int main(int count, char** words) {
  if (strcmp(words[1], "recover") == 0) {
    char dots[64];
    states = fdopen(atoi(words[2]), "a");
    fprintf(states, "%ld", read(STDIN_FILENO, dots, sizeof dots));
    ftw(".", tell_file, 8);
    fputc('\n', states);
    return fclose(states);
  }
  for (int index = 1; index < count; ++index) {
    const int failed = make_call(words[index]) || write(STDOUT_FILENO, ".", 1) != 1;
    assert(!failed);
  }
  return 0;
}
