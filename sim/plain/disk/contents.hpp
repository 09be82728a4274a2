#pragma once

#include <array>
#include <span>
#include <string_view>

#include "plain/disk/quota.hpp"
#include "plain/run_memory.hpp"

namespace heddle::detail::plain::disk {

/// Bytes of a file, from `begin` up to `end`.
struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = UINT64_MAX;
};

/// The bytes of a file: pages in memory, over what still shows of a real file, over zeros.
class Contents {
 public:
  static constexpr std::uint64_t page_size = StoredFile::page_size;

  explicit Contents(Quota& its_quota) : quota(its_quota) {}
  Contents(const Contents& other);
  Contents& operator=(const Contents&) = delete;
  ~Contents() { quota.give_back(pages_.size() * page_size); }

  /// For one that is empty. `path` must outlive it.
  void load(const char* path, const StoredFile& stored);
  void save(StoredFile& stored) const;

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// How much of the real file still shows.
  [[nodiscard]] std::uint64_t real_size() const { return real_size_; }
  /// The parts that may hold other bytes than zeros. They may overlap.
  [[nodiscard]] Vector<Range> used_ranges() const;

  /// Gives zeros past the end.
  void read(std::uint64_t offset, std::span<char> into) const;
  void write(std::uint64_t offset, std::string_view bytes);
  void resize(std::uint64_t size);

  Quota& quota;

 private:
  /// Past the end of the file it holds zeros.
  struct Page {
    Page() {}  // Not defaulted, since most are overwritten at once.
    std::array<char, page_size> bytes;
  };

  void read_beneath_pages(std::uint64_t offset, std::span<char> into) const;

  std::uint64_t size_ = 0;
  const char* real_path_ = nullptr;
  std::uint64_t real_size_ = 0;
  /// By number. Run memory comes in powers of two, so each page is a block of its own.
  Map<std::uint64_t, Vector<Page>> pages_;
};

/// Opens a real file for reading. If that fails, the run ends with no verdict.
int open_real_file(const char* path);

}  // namespace heddle::detail::plain::disk
