#pragma once

#include "plain/disk/inode.hpp"

namespace heddle::detail::plain::disk {

/// The files that a run makes are numbered from here, far above the real ones.
inline constexpr ino_t first_made_inode = ino_t{1} << 48;
/// How many symbolic links one path may pass through.
inline constexpr int most_links = 40;

/// Where a path leads. It holds until the next step.
struct Place {
  /// Whether the path ends in ".", ".." or no name at all, and so in nothing that could be changed.
  [[nodiscard]] bool is_nameless() const { return name.empty() || name == "." || name == ".."; }

  InodeRef folder{};
  String name{};
  InodeRef inode{};  ///< Null if the name is free.
  bool ends_in_slash = false;
  /// For a path into /proc or /sys, whose files only Linux can answer for. Nothing else is set.
  String outside{};
};

/// What is done with the last part of a path.
enum class LastPart : std::uint8_t {
  follow,
  follow_to_create,
  create,     ///< A file is to have that name, so a link is not followed.
  no_follow,  ///< But for a slash after it.
  entry,      ///< It is a name to add or to remove.
};

/// The directories and files of one boot. Each is read from the real file system when it is first
/// looked for.
class FileTree {
 public:
  /// `image` is null for the real files as they are.
  explicit FileTree(const DiskImage* image);

  [[nodiscard]] Inode& root() const { return *root_; }
  /// Gives 0 or an error. A last part that does not exist is no error.
  long find(Inode& start, std::string_view path, LastPart last, Place& place);
  /// Its names, in an order that is arbitrary but always the same.
  Vector<String> list(Inode& folder);
  /// One without a name.
  InodeRef make_inode(mode_t mode, const Inode& folder);

  /// All that have been looked at and can be reached from the root, by their number.
  [[nodiscard]] Vector<Inode*> known_inodes() const;
  /// `contents_of` is called for each of those, in order.
  [[nodiscard]] DiskImage save(const std::function<const Contents&(Inode&)>& contents_of) const;

  Quota quota;

 private:
  InodeRef child_of(Inode& folder, std::string_view name);
  InodeRef load_real(const std::string& path);
  InodeRef load(const StoredFile& stored);

  InodeRef root_;
  /// The real files that have several names, by device and number.
  Map<std::pair<dev_t, ino_t>, InodeRef> linked_;
  std::uint64_t inodes_ = 0;
  std::uint64_t files_made_ = 0;  ///< In all boots.
};

}  // namespace heddle::detail::plain::disk
