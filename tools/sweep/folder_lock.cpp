#include "sweep/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "check/saved_traces.hpp"
#include "cli/results.hpp"

namespace heddle::detail {
namespace {

// Whoever comes or goes holds the gate. Shard I holds byte I, and all shards of a sweep share the
// byte that their work is hashed to. Some file servers take no offset of 32 bits.
constexpr off_t gate_byte = 0;
constexpr off_t first_sweep_byte = off_t{1} << 29;
constexpr off_t end_of_sweep_bytes = first_sweep_byte + (off_t{1} << 30);

off_t byte_of_sweep(const SweepState& state) {
  const auto hash = static_cast<off_t>(std::stoul(checksum_of(identity_of(state)), nullptr, 16));
  return first_sweep_byte + hash % (end_of_sweep_bytes - first_sweep_byte);
}

struct flock byte_range(short type, off_t begin, off_t end) {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = begin;
  range.l_len = end - begin;
  return range;
}

bool is_still_at(int file, const std::filesystem::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(file, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder) : path_(folder / ".heddle-sweep.lock") {
  if (folder.empty()) return;
  // If this or the opening fails, the sweep says so when it first saves its results.
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  while ((file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) >= 0) {
    const int error = lock_byte(F_SETLKW, F_WRLCK, gate_byte) ? 0 : errno;
    // The last sweep to leave removes the file.
    if (error == 0 && is_still_at(file_, path_)) return;
    close(std::exchange(file_, -1));
    if (error == 0 || error == EINTR || error == ESTALE) continue;
    print_error(fmt::format("warning: {}: cannot lock it, so other sweeps are not kept out: {}",
                            path_.string(), std::strerror(error)));
    return;
  }
}

FolderLock::~FolderLock() {
  if (file_ < 0) return;
  if (lock_byte(F_SETLKW, F_WRLCK, gate_byte) && !is_locked(gate_byte + 1, end_of_sweep_bytes) &&
      is_still_at(file_, path_))
    unlink(path_.c_str());
  close(file_);
}

void FolderLock::claim(const SweepState& state) {
  if (file_ < 0) return;
  const std::string folder = path_.parent_path();
  const off_t own = byte_of_sweep(state);
  if (is_locked(first_sweep_byte, own) || is_locked(own + 1, end_of_sweep_bytes)) {
    throw InputError(fmt::format(
        "{}: the folder is in use by another sweep; wait for that to end, or name another with "
        "--out{}",
        folder,
        state.shards == 1 ? ""
                          : ". Shards share a folder only with the same files, flags and seed"));
  }
  if (!lock_byte(F_SETLK, F_WRLCK, static_cast<off_t>(state.shard))) {
    throw InputError(
        fmt::format("{}: the folder is in use by {}this same sweep, which is still running", folder,
                    state.shards == 1 ? "" : fmt::format("shard {} of ", state.shard)));
  }
  lock_byte(F_SETLK, F_RDLCK, own);
  lock_byte(F_SETLK, F_UNLCK, gate_byte);
}

bool FolderLock::lock_byte(int command, short type, off_t place) const {
  struct flock range = byte_range(type, place, place + 1);
  return fcntl(file_, command, &range) == 0;
}

bool FolderLock::is_locked(off_t begin, off_t end) const {
  struct flock range = byte_range(F_WRLCK, begin, end);
  return begin != end && fcntl(file_, F_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

}  // namespace heddle::detail
