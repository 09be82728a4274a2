#pragma once

#include "plain/disk/file_tree.hpp"
#include "plain/disk/mappings.hpp"
#include "plain/disk/name_log.hpp"

namespace heddle::detail::plain::disk {

/// A run's own copy of the files, and all that changes it. Results are as Linux gives them, with
/// its errors in its order.
class FileSystem {
 public:
  /// `image` is null for the real files as they are.
  explicit FileSystem(const DiskImage* image);

  // The places of these must have been found with `LastPart::entry`.

  /// 0 if a file of that type could be given the name.
  [[nodiscard]] static long check_new_name(const Place& place, mode_t type);
  /// `place.inode` is then the new one.
  long create(Place& place, mode_t mode, std::string_view target = {});
  long link(Inode& inode, const Place& place);
  long unlink(const Place& place);
  long remove_folder(const Place& place);
  long rename(const Place& from, const Place& to, unsigned flags);

  void write(Inode& inode, std::uint64_t offset, Vector<char> bytes);
  void resize(Inode& inode, std::uint64_t size);
  void sync(Inode& inode, Range range = {});
  void sync_all();

  /// Grows with each change and each sync.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  /// Whether a power loss could take anything.
  bool has_pending_changes();
  /// Lets the search pick what survives. Nothing else may be done afterwards.
  DiskImage lose_power();
  /// Frees most of its memory. Nothing else may be done afterwards.
  void discard();
  /// Drops what belongs to a process, for one that has been killed: its locks, its mappings, which
  /// must have been unmapped, its working folder and its umask.
  void end_process();

  /// For reports: from the folder that the run began in, if it lies there.
  [[nodiscard]] std::string name_of(const Inode& inode) const;
  [[nodiscard]] std::string name_of(const Place& place) const;

  FileTree tree;
  Mappings mappings;
  String first_folder;  ///< Where the run began.
  InodeRef working_folder;
  mode_t umask = 0;

 private:
  [[nodiscard]] static long check_removal(const Place& place, bool as_folder);
  [[nodiscard]] static long check_rename_names(const Place& from, const Place& to, unsigned flags);
  [[nodiscard]] long check_rename_rights(const Place& from, const Place& to, bool exchanges);
  void begin_process();
  /// `verb` is for reports.
  void change_names(std::string_view verb,
                    std::initializer_list<std::pair<const Place&, InodeRef>> edits);
  [[nodiscard]] std::string name_for_loss(const Inode& inode) const;
  void before_change_of_data(Inode& inode);

  NameLog names_;
  std::uint64_t version_ = 0;
};

}  // namespace heddle::detail::plain::disk
