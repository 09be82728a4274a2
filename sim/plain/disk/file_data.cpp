#include "plain/disk/file_data.hpp"

#include <sys/mman.h>

#include <cstring>

#include "base/descriptors.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::disk {

namespace {

constexpr std::uint64_t copy_chunk = 1 << 18;

long require_shared_copy(long result) {
  if (result >= 0) return result;
  stop_without_verdict(this_thread->run,
                       fmt::format("heddle cannot keep a mapped file in memory: {}; raise the "
                                   "limits of the machine or of ulimit",
                                   strerrordesc_np(static_cast<int>(-result))));
}

}  // namespace

WriteLog* FileData::open_log() {
  if (!log && this_thread->host->power_can_fail) log.emplace(contents);
  return log ? &*log : nullptr;
}

void FileData::read(std::uint64_t offset, std::span<char> into) const {
  if (!writable_mapping) return contents.read(offset, into);
  require_shared_copy(raw_system_call(SYS_pread64, shared_, into.data(), into.size(), offset));
}

void FileData::write(std::uint64_t offset, Vector<char> bytes) {
  collect_stores({offset, offset + bytes.size()});
  WriteLog* changes = open_log();
  contents.write(offset, {bytes.data(), bytes.size()});
  if (shared_ >= 0)
    require_shared_copy(raw_system_call(SYS_pwrite64, shared_, bytes.data(), bytes.size(), offset));
  if (changes != nullptr) changes->add_write(offset, std::move(bytes), Cause::now());
}

void FileData::resize(std::uint64_t size) {
  collect_stores({size});
  if (WriteLog* changes = open_log()) changes->add_resize(size);
  contents.resize(size);
  if (shared_ >= 0) require_shared_copy(raw_system_call(SYS_ftruncate, shared_, size));
}

void FileData::sync(Range range) {
  if (this_thread->host->power_can_fail) collect_stores(range);
  if (log) log->sync(range);
}

int FileData::share() {
  if (shared_ >= 0) return shared_;
  contents.quota.take(real_bytes_shared_ = contents.real_size());
  shared_ = moved_out_of_the_way(static_cast<int>(
      require_shared_copy(raw_system_call(SYS_memfd_create, "heddle-file", MFD_CLOEXEC))));
  require_shared_copy(raw_system_call(SYS_ftruncate, shared_, size()));
  Vector<char> chunk;
  for (const Range range : contents.used_ranges()) {
    for (std::uint64_t offset = range.begin; offset < range.end; offset += chunk.size()) {
      chunk.resize(std::min(copy_chunk, range.end - offset));
      contents.read(offset, chunk);
      require_shared_copy(
          raw_system_call(SYS_pwrite64, shared_, chunk.data(), chunk.size(), offset));
    }
  }
  return shared_;
}

void FileData::stop_sharing() {
  contents.quota.give_back(std::exchange(real_bytes_shared_, 0));
  collect_stores();
  writable_mapping.reset();
  raw_system_call(SYS_close, std::exchange(shared_, -1));
}

void FileData::collect_stores(Range range) {
  if (!writable_mapping) return;
  const std::uint64_t end =
      std::min(size(), (std::min(range.end, size()) / sector_size + 1) * sector_size);
  for (std::uint64_t offset = range.begin / sector_size * sector_size; offset < end;) {
    const long data = raw_system_call(SYS_lseek, shared_, offset, SEEK_DATA);
    if (data < 0 || std::cmp_greater_equal(data, end)) return;
    offset = static_cast<std::uint64_t>(data);
    const std::uint64_t count = std::min(copy_chunk, end - offset);
    collect_stores_in(offset, count);
    offset += count;
  }
}

// Sectors that have changed side by side count as one write.
void FileData::collect_stores_in(std::uint64_t offset, std::size_t size) {
  Vector<char> known(size);
  Vector<char> now(size);
  contents.read(offset, known);
  read(offset, now);
  const auto has_changed = [&](std::size_t at) {
    return at < size && std::memcmp(&known[at], &now[at], std::min(sector_size, size - at)) != 0;
  };
  for (std::size_t begin = 0, end = 0; begin < size; begin = end + sector_size) {
    for (end = begin; has_changed(end);) end += sector_size;
    if (end == begin) continue;
    const std::string_view bytes = std::string_view(now.data(), size).substr(begin, end - begin);
    if (WriteLog* changes = open_log())
      changes->add_write(offset + begin, {bytes.begin(), bytes.end()}, *writable_mapping, true);
    contents.write(offset + begin, bytes);
  }
}

}  // namespace heddle::detail::plain::disk
