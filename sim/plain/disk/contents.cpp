#include "plain/disk/contents.hpp"

#include <fcntl.h>

#include <cstring>

#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::disk {

int open_real_file(const char* path) {
  const long file = raw_system_call(SYS_open, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    stop_without_verdict(this_thread->run,
                         fmt::format("heddle cannot read the real file {}: {}", path,
                                     strerrordesc_np(static_cast<int>(-file))));
  }
  return static_cast<int>(file);
}

Contents::Contents(const Contents& other)
    : quota(other.quota),
      size_(other.size_),
      real_path_(other.real_path_),
      real_size_(other.real_size_) {
  quota.take(other.pages_.size() * page_size);
  pages_ = other.pages_;
}

void Contents::load(const char* path, const StoredFile& stored) {
  for (const auto& [number, bytes] : stored.pages) write(number * page_size, bytes);
  size_ = static_cast<std::uint64_t>(stored.status.st_size);
  real_path_ = path;
  real_size_ = stored.real_size;
}

void Contents::save(StoredFile& stored) const {
  stored.status.st_size = static_cast<off_t>(size_);
  stored.real_size = real_size_;
  for (const auto& [number, page] : pages_)
    stored.pages.try_emplace(stored.pages.end(), number, page[0].bytes.data(), page_size);
}

Vector<Range> Contents::used_ranges() const {
  Vector<Range> ranges{{0, real_size_}};
  for (const auto& [number, page] : pages_) {
    const Range range{number * page_size, std::min((number + 1) * page_size, size_)};
    if (range.begin > ranges.back().end) ranges.push_back(range);
    ranges.back().end = std::max(ranges.back().end, range.end);
  }
  return ranges;
}

void Contents::read_beneath_pages(std::uint64_t offset, std::span<char> into) const {
  std::size_t done = 0;
  if (offset < real_size_ && !into.empty()) {
    const int file = open_real_file(real_path_);
    const long got =
        raw_system_call(SYS_pread64, file, into.data(),
                        std::min<std::uint64_t>(into.size(), real_size_ - offset), offset);
    raw_system_call(SYS_close, file);
    done = static_cast<std::size_t>(std::max(got, 0L));
  }
  std::ranges::fill(into.subspan(done), '\0');
}

void Contents::read(std::uint64_t offset, std::span<char> into) const {
  for (auto page = pages_.lower_bound(offset / page_size); !into.empty();) {
    const std::uint64_t next = page != pages_.end() ? page->first * page_size : UINT64_MAX;
    const std::size_t count =
        std::min<std::uint64_t>(into.size(), (offset < next ? next : next + page_size) - offset);
    if (offset < next) {
      read_beneath_pages(offset, into.first(count));
    } else {
      std::memcpy(into.data(), (page++)->second[0].bytes.data() + (offset - next), count);
    }
    offset += count;
    into = into.subspan(count);
  }
}

void Contents::write(std::uint64_t offset, std::string_view bytes) {
  size_ = std::max(size_, offset + bytes.size());
  while (!bytes.empty()) {
    const std::uint64_t within = offset % page_size;
    const std::size_t count = std::min<std::uint64_t>(bytes.size(), page_size - within);
    const auto [page, is_new] = pages_.try_emplace(offset / page_size, 1);
    if (is_new) quota.take(page_size);
    if (is_new && count != page_size) read_beneath_pages(offset - within, page->second[0].bytes);
    std::memcpy(page->second[0].bytes.data() + within, bytes.data(), count);
    offset += count;
    bytes.remove_prefix(count);
  }
}

void Contents::resize(std::uint64_t size) {
  if (std::exchange(size_, size) <= size) return;
  real_size_ = std::min(real_size_, size);
  auto page = pages_.lower_bound(size / page_size);
  if (page != pages_.end() && page->first * page_size < size)
    std::ranges::fill(std::span((page++)->second[0].bytes).subspan(size % page_size), '\0');
  quota.give_back(static_cast<std::uint64_t>(std::distance(page, pages_.end())) * page_size);
  pages_.erase(page, pages_.end());
}

}  // namespace heddle::detail::plain::disk
