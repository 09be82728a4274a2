#pragma once

#include <optional>

#include "plain/disk/write_log.hpp"

namespace heddle::detail::plain::disk {

/// The data of a file as the program sees it, and if the power may fail, as the disk has it.
class FileData {
 public:
  explicit FileData(Quota& quota) : contents(quota) {}
  FileData(const FileData&) = delete;
  FileData& operator=(const FileData&) = delete;

  [[nodiscard]] std::uint64_t size() const { return contents.size(); }
  /// It must all lie within the file.
  void read(std::uint64_t offset, std::span<char> into) const;
  void write(std::uint64_t offset, Vector<char> bytes);
  void resize(std::uint64_t size);
  void sync(Range range = {});

  /// Gives a real descriptor of a copy in memory that the program can map. From now on that copy is
  /// what counts.
  int share();
  /// Call it once no shared mapping is left.
  void stop_sharing();
  [[nodiscard]] int shared_copy() const { return shared_; }
  /// Takes what the program has stored through mappings as written now.
  void collect_stores(Range range = {});

  Contents contents;
  std::optional<WriteLog> log;  ///< From the first change on.
  /// The latest call that let the program store into the shared copy.
  std::optional<Cause> writable_mapping;

 private:
  /// Null if the power cannot fail. Call it before `contents` changes.
  WriteLog* open_log();
  void collect_stores_in(std::uint64_t offset, std::size_t size);

  int shared_ = -1;
  std::uint64_t real_bytes_shared_ = 0;
};

}  // namespace heddle::detail::plain::disk
