// file_sequences DESCRIPTOR FIRST COUNT [USER]
//
// For each seed from FIRST on, makes generated file calls in the folder of that number, and writes
// their results to DESCRIPTOR. No path leads out of the folder: ".." only ever follows a name, and
// links only lead down.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { slots = 5, calls = 150, window = 12288 };

static FILE* transcript;
static uint64_t state;
static int files[slots];
static char bytes[window];
static char top[PATH_MAX];
static struct {
  char* memory;
  int file;
  int protection;
} maps[2];

static int below(int count) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (int)((state >> 33) % (unsigned)count);
}

#define ONE_OF(type, ...) \
  (((type[]){__VA_ARGS__})[below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))])

static long tell(long result, const char* format, ...) {
  const int error = errno;
  va_list values;
  va_start(values, format);
  vfprintf(transcript, format, values);
  va_end(values);
  result < 0 ? fprintf(transcript, " -> %s\n", strerrorname_np(error))
             : fprintf(transcript, " -> %ld\n", result);
  return result;
}

static const char* any_path(void) {
  if (below(3) != 0) return ONE_OF(const char*, "a", "b", "c", "d", "d/a", "d/b", "e");
  return ONE_OF(const char*, "a/", "d/", "e/", "l", "l/", "l/a", "d/d", "d/d/a", "e/a", "d/..",
                "d/../a", "a/..", ".", "d/.", "./b", "d//a", "", "twin");
}

static int ends_in_slash(const char* path) { return *path != 0 && path[strlen(path) - 1] == '/'; }
static int any_folder(void) { return below(6) == 0 ? files[below(slots)] : AT_FDCWD; }
static int any_size(void) { return ONE_OF(int, 0, 1, 7, 512, 4095, 4096, 4097, 9000); }

static long checksum(const char* begin, long count) {
  long sum = 0;
  for (long index = 0; index < count; ++index)
    sum = (sum * 31 + (unsigned char)begin[index]) % 1000003;
  return sum;
}

static int is_regular(int file) {
  struct stat status;
  return fstat(file, &status) == 0 && S_ISREG(status.st_mode);
}

static void tell_status(const struct stat* status) {
  const int is_folder = S_ISDIR(status->st_mode);
  tell(is_folder ? 0 : status->st_size, "  mode %o, %d links, size", status->st_mode,
       is_folder ? 0 : (int)status->st_nlink);
}

static void open_one(void) {
  const int slot = below(slots);
  const int folder = any_folder();
  const char* path = any_path();
  int flags = ONE_OF(int, O_RDONLY, O_WRONLY, O_RDWR, O_RDWR, O_RDWR);
  flags |= ONE_OF(int, 0, 0, 0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_DIRECTORY, O_TMPFILE, O_PATH);
  flags |= ONE_OF(int, 0, 0, 0, 0, O_TRUNC, O_APPEND, O_NOFOLLOW, O_DSYNC);
  const int mode = ONE_OF(int, 0666, 0666, 0600, 0400);
  const int file = openat(folder, path, flags, mode);
  if (tell(file < 0 ? -1 : 0, "open %d \"%s\" %#o as %d", folder != AT_FDCWD, path, flags, slot) <
      0)
    return;
  close(files[slot]);
  files[slot] = file;
}

static void use_name(void) {
  const int folder = any_folder();
  const int other_folder = any_folder();
  const char* path = any_path();
  const char* other = any_path();
  const int choice = below(6);
  struct stat status;
  fprintf(transcript, "\"%s\" \"%s\" %d %d %d ", path, other, folder != AT_FDCWD,
          other_folder != AT_FDCWD, choice);
  switch (below(14)) {
    case 0:
      tell(mkdirat(folder, path, 0777), "mkdir");
      break;
    case 1:
      tell(unlinkat(folder, path, choice < 2 ? AT_REMOVEDIR : 0), "unlink");
      break;
    case 2:
    case 3: {
      const int result = renameat2(folder, path, other_folder, other, choice < 3 ? choice : 0);
      // Versions of Linux differ in whether they first object to a slash at the end.
      if ((errno == ENOTEMPTY || errno == EINVAL) && (ends_in_slash(path) || ends_in_slash(other)))
        errno = ENOTDIR;
      tell(result, "rename");
      break;
    }
    case 4:
      tell(linkat(folder, path, other_folder, other, choice < 2 ? AT_SYMLINK_FOLLOW : 0), "link");
      break;
    case 5:
      tell(symlinkat(ONE_OF(const char*, "a", "b", "d", "d/a", "e", "d/"), folder, path),
           "symlink");
      break;
    case 6:
      tell(checksum(bytes, tell(readlinkat(folder, path, bytes, choice), "readlink")), "  sum");
      break;
    case 7:
    case 8:
      if (tell(fstatat(folder, path, &status, choice < 3 ? AT_SYMLINK_NOFOLLOW : 0), "stat") == 0)
        tell_status(&status);
      break;
    case 9:
      tell(faccessat(folder, path, choice, 0), "access");
      break;
    case 10:
      tell(truncate(path, any_size()), "truncate");
      break;
    case 11:
      tell(fchmodat(folder, path, ONE_OF(int, 0755, 0755, 0700, 0500, 0600, 0300), 0), "chmod");
      break;
    case 12:
      tell(choice < 3 ? chdir(top) : choice < 5 ? chdir(path) : fchdir(folder), "chdir");
      tell(getcwd(bytes, sizeof bytes) != NULL
               ? checksum(bytes + strlen(top), (long)strlen(bytes + strlen(top)))
               : -1,
           "getcwd");
      break;
    default:
      if (tell(utimensat(folder, path, (struct timespec[]){{0, UTIME_OMIT}, {choice, 5}}, 0),
               "utimensat") == 0 &&
          fstatat(folder, path, &status, 0) == 0)
        tell(status.st_mtim.tv_sec + status.st_mtim.tv_nsec, "  time");
  }
}

static void use_data(void) {
  const int slot = below(slots);
  const int file = files[slot];
  const int other = files[below(slots)];
  const int size = any_size();
  off_t offset = any_size();
  off_t other_offset = any_size();
  const int choice = below(3);
  const struct iovec parts[] = {{bytes, size / 2}, {bytes + size / 2, size - size / 2}};
  const int both_are_files = is_regular(file) && is_regular(other);
  for (int index = 0; index < size; ++index)
    bytes[index] = (char)(state >> 40) + (char)(index % 61);
  fprintf(transcript, "%d %d %ld %d ", slot, size, offset, choice);
  switch (below(11)) {
    case 0:
    case 1:
      tell(choice == 0   ? write(file, bytes, size)
           : choice == 1 ? pwrite(file, bytes, size, offset)
                         : writev(file, parts, 2),
           "write");
      break;
    case 2:
    case 3:
      if (size == 0) return (void)tell(0, "nothing");
      tell(checksum(bytes, tell(choice == 0   ? read(file, bytes, size)
                                : choice == 1 ? pread(file, bytes, size, offset)
                                              : preadv(file, parts, 2, offset),
                                "read")),
           "  sum");
      break;
    case 4:
      tell(is_regular(file) ? lseek(file, offset - size, choice) : 0, "lseek");
      break;
    case 5:
      tell(ftruncate(file, size), "ftruncate");
      break;
    case 6:
      tell(fallocate(
               file,
               choice == 0 ? 0 : FALLOC_FL_KEEP_SIZE | (choice == 1 ? FALLOC_FL_PUNCH_HOLE : 0),
               offset, size),
           "fallocate");
      break;
    case 7:
      tell(choice == 0   ? fsync(file)
           : choice == 1 ? fcntl(file, F_GETFL)
                         : fcntl(file, F_SETFL, size % 2 == 0 ? O_APPEND : 0),
           "flags");
      break;
    case 8:
      tell(both_are_files
               ? copy_file_range(file, choice == 0 ? NULL : &offset, other, &other_offset, size, 0)
               : 0,
           "copy");
      break;
    case 9: {
      struct stat one;
      struct stat two;
      // Within one file, Linux may read what it has just written.
      const int differ = both_are_files && fstat(file, &one) == 0 && fstat(other, &two) == 0 &&
                         one.st_ino != two.st_ino;
      tell(differ && size != 0 ? sendfile(other, file, choice == 0 ? NULL : &offset, size) : 0,
           "sendfile");
      break;
    }
    default:
      snprintf(bytes, sizeof bytes, "/proc/self/fd/%d", file);
      tell(is_regular(file) ? linkat(AT_FDCWD, bytes, AT_FDCWD, any_path(), AT_SYMLINK_FOLLOW) : 0,
           "link by descriptor");
  }
}

static void use_lock(void) {
  const int slot = below(slots);
  const int file = files[slot];
  const int operation = ONE_OF(int, LOCK_SH, LOCK_EX, LOCK_UN);
  const int command = ONE_OF(int, 0, F_SETLK, F_GETLK, F_OFD_SETLK, F_OFD_SETLK, F_OFD_GETLK);
  struct flock lock = {.l_type = operation == LOCK_SH ? F_RDLCK : F_WRLCK};
  if (operation == LOCK_UN && command != F_GETLK && command != F_OFD_GETLK) lock.l_type = F_UNLCK;
  lock.l_start = below(6);
  lock.l_len = below(5) - 1;
  fprintf(transcript, "%d %d %d %ld %ld ", slot, command, operation, lock.l_start, lock.l_len);
  if (tell(command == 0 ? flock(file, operation | LOCK_NB) : fcntl(file, command, &lock), "lock") ==
      0)
    tell(lock.l_type == F_UNLCK, "  is free");
}

static void unmap(int index) {
  if (maps[index].memory == NULL) return;
  munmap(maps[index].memory, window);
  close(maps[index].file);
  maps[index].memory = NULL;
}

static void use_mapping(void) {
  const int index = below(2);
  const int file = files[below(slots)];
  struct stat status;
  if (maps[index].memory == NULL || below(4) == 0) {
    unmap(index);
    maps[index].protection = ONE_OF(int, PROT_READ, PROT_READ | PROT_WRITE);
    char* memory = mmap(NULL, window, maps[index].protection, MAP_SHARED, file, 0);
    if (tell(memory == MAP_FAILED ? -1 : 0, "mmap %d", maps[index].protection) < 0) return;
    maps[index].memory = memory;
    maps[index].file = dup(file);
  }
  if (below(5) == 0 &&
      tell(mprotect(maps[index].memory, window, PROT_READ | PROT_WRITE), "mprotect") == 0)
    maps[index].protection |= PROT_WRITE;
  fstat(maps[index].file, &status);
  const int size = status.st_size < window ? (int)status.st_size : window;
  if (size != 0 && (maps[index].protection & PROT_WRITE) != 0)
    maps[index].memory[below(size)] = (char)(state >> 40);
  tell(checksum(maps[index].memory, size), "mapped sum");
}

static void tell_tree(const char* path) {
  struct stat status;
  struct dirent** entries = NULL;
  if (tell(lstat(path, &status), "%s", path + strlen(top)) != 0) return;
  tell_status(&status);
  if (S_ISLNK(status.st_mode)) return;
  chmod(path, 0700);
  const int file = S_ISREG(status.st_mode) ? open(path, O_RDONLY) : -1;
  for (long got = 0; (got = read(file, bytes, sizeof bytes)) > 0;)
    tell(checksum(bytes, got), "  sum");
  close(file);
  const int count = scandir(path, &entries, NULL, alphasort);
  for (int index = 0; index < count; ++index) {
    char child[PATH_MAX];
    snprintf(child, sizeof child, "%s/%s", path, entries[index]->d_name);
    if (entries[index]->d_name[0] != '.') tell_tree(child);
    free(entries[index]);
  }
  free(entries);
}

int main(int count, char** words) {
  char base[PATH_MAX - 32];
  transcript = fdopen(atoi(words[1]), "a");
  if (getcwd(base, sizeof base) == NULL || (count > 4 && setuid(atoi(words[4])) != 0)) return 1;
  for (int seed = atoi(words[2]); seed < atoi(words[2]) + atoi(words[3]); ++seed) {
    snprintf(top, sizeof top, "%s/%d", base, seed);
    if (tell(chdir(top), "seed %d", seed) != 0) return 1;
    state = seed;
    umask(ONE_OF(int, 022, 077));
    for (int slot = 0; slot < slots; ++slot)
      files[slot] = open(ONE_OF(const char*, "a", "twin", "d/a"), O_RDWR);
    for (int call = 0; call < calls; ++call)
      ONE_OF(typeof(&open_one), open_one, use_name, use_name, use_name, use_data, use_data,
             use_data, use_lock, use_mapping)
    ();
    for (int slot = 0; slot < slots; ++slot) close(files[slot]);
    unmap(0);
    unmap(1);
    tell_tree(top);
  }
  fputs("end\n", transcript);
  return fclose(transcript);
}
