#include "plain/disk/file_tree.hpp"

#include <dirent.h>
#include <unistd.h>

#include <climits>

#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::disk {

FileTree::FileTree(const DiskImage* image) {
  if (image == nullptr) {
    root_ = load_real("/");
    return;
  }
  Vector<InodeRef> inodes;
  for (const StoredFile& stored : image->files) inodes.push_back(load(stored));
  for (std::size_t index = 0; index < inodes.size(); ++index) {
    for (const auto& [name, child] : image->files[index].entries) {
      inodes[index]->entries.emplace(name, child ? inodes[*child] : nullptr);
      if (!child) continue;
      inodes[*child]->parent = inodes[index];
      inodes[*child]->name = name;
    }
  }
  root_ = inodes.front();
  files_made_ = image->files_made;
}

InodeRef FileTree::load(const StoredFile& stored) {
  InodeRef inode = make<Inode>(quota, ++inodes_);
  const struct stat& status = inode->status = stored.status;
  inode->real_path = stored.real_path;
  inode->target = stored.target;
  inode->is_changed = stored.is_changed;
  inode->is_rewritten = stored.is_rewritten;
  inode->names = inode->is_folder() ? 1 : status.st_nlink;
  inode->subfolders = static_cast<std::int64_t>(status.st_nlink) - 2;
  if (inode->type() == S_IFREG) inode->data.contents.load(inode->real_path.c_str(), stored);
  if (inode->is_real() && !inode->is_folder() && (status.st_nlink > 1 || stored.is_changed))
    linked_[{status.st_dev, status.st_ino}] = inode;
  return inode;
}

InodeRef FileTree::load_real(const std::string& path) {
  StoredFile real;
  const struct stat& status = real.status;
  if (raw_system_call(SYS_lstat, path.c_str(), &status) != 0) return nullptr;
  if (const auto known = linked_.find(std::pair(status.st_dev, status.st_ino));
      known != linked_.end())
    return known->second;
  real.real_path = path;
  real.real_size = static_cast<std::uint64_t>(status.st_size);
  if (S_ISLNK(status.st_mode)) {
    real.target.resize(PATH_MAX);
    real.target.resize(static_cast<std::size_t>(
        std::max(raw_system_call(SYS_readlink, path.c_str(), real.target.data(), PATH_MAX), 0L)));
  }
  return load(real);
}

InodeRef FileTree::child_of(Inode& folder, std::string_view name) {
  if (name.empty() || name == ".") return folder.shared_from_this();
  if (name == "..") return folder.parent ? folder.parent : root_;
  if (const auto known = folder.entries.find(name); known != folder.entries.end())
    return known->second;
  if (!folder.is_real() || folder.is_listed) return nullptr;
  const std::string_view above = &folder != root_.get() ? std::string_view(folder.real_path) : "";
  InodeRef inode = load_real(fmt::format("{}/{}", above, name));
  if (inode && !inode->parent) {
    inode->parent = folder.shared_from_this();
    inode->name = name;
  }
  return folder.entries.emplace(name, std::move(inode)).first->second;
}

long FileTree::find(Inode& start, std::string_view path, LastPart last, Place& place) {
  if (path.empty() || path.size() >= PATH_MAX) return path.empty() ? -ENOENT : -ENAMETOOLONG;
  String expanded;
  Inode* folder = path.starts_with('/') ? root_.get() : &start;
  for (int links = 0;;) {
    path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
    const std::string_view name = path.substr(0, path.find('/'));
    const std::string_view rest = path.substr(name.size());
    if (!folder->is_folder()) return -ENOTDIR;
    if (folder->real_path == "/proc" || folder->real_path == "/sys") {
      place = {};
      place.outside.append(folder->real_path).append("/").append(path);
      return 0;
    }
    if (!name.empty() && !folder->permits(X_OK)) return -EACCES;
    const bool is_last = rest.find_first_not_of('/') == std::string_view::npos;
    if (is_last && (last == LastPart::follow_to_create || last == LastPart::create) &&
        !rest.empty() && name != "." && name != "..")
      return -EISDIR;
    if (name.size() > NAME_MAX) return -ENAMETOOLONG;
    InodeRef inode = child_of(*folder, name);
    const bool follows = !is_last || last == LastPart::follow ||
                         last == LastPart::follow_to_create ||
                         (last == LastPart::no_follow && !rest.empty());
    if (inode && inode->type() == S_IFLNK && follows) {
      if (++links > most_links) return -ELOOP;
      path = expanded = String(inode->target).append(rest);
      if (path.starts_with('/')) folder = root_.get();
    } else if (is_last) {
      if (inode && !inode->is_folder() && !rest.empty() && last != LastPart::entry) return -ENOTDIR;
      this_thread->acquire(folder->order);
      if (inode) this_thread->acquire(inode->order);
      place = {folder->shared_from_this(), String(name), std::move(inode), !rest.empty()};
      return 0;
    } else if (inode) {
      folder = inode.get();
      path = rest;
    } else {
      return -ENOENT;
    }
  }
}

Vector<String> FileTree::list(Inode& folder) {
  if (DIR* real =
          folder.is_real() && !folder.is_listed ? opendir(folder.real_path.c_str()) : nullptr) {
    Set<String> real_names;
    while (const dirent* entry = readdir(real)) real_names.emplace(entry->d_name);
    closedir(real);
    for (const String& name : real_names) child_of(folder, name);
    folder.is_listed = true;
  }
  // The name of a file that the run has made may hold the number of the process.
  Set<std::pair<std::uint64_t, String>> ordered;
  for (const auto& [name, inode] : folder.entries) {
    if (!inode) continue;
    ordered.emplace(
        inode->is_real() ? std::hash<std::string_view>()(name) : scramble(inode->status.st_ino),
        name);
  }
  Vector<String> names;
  for (const auto& entry : ordered) names.push_back(entry.second);
  return names;
}

InodeRef FileTree::make_inode(mode_t mode, const Inode& folder) {
  InodeRef inode = make<Inode>(quota, ++inodes_);
  struct stat& status = inode->status;
  status.st_dev = folder.status.st_dev;
  status.st_ino = first_made_inode + ++files_made_;
  status.st_mode = mode;
  status.st_uid = static_cast<uid_t>(raw_system_call(SYS_geteuid));
  status.st_gid = static_cast<gid_t>(raw_system_call(SYS_getegid));
  if ((folder.status.st_mode & S_ISGID) != 0) {
    status.st_gid = folder.status.st_gid;
    if (S_ISDIR(mode)) status.st_mode |= S_ISGID;
  }
  status.st_blksize = Contents::page_size;
  status.st_size = S_ISDIR(mode) ? status.st_blksize : 0;
  inode->touch(true);
  status.st_atim = status.st_mtim;
  return inode;
}

Vector<Inode*> FileTree::known_inodes() const {
  Map<std::uint64_t, Inode*> found{{root_->number, root_.get()}};
  for (Vector<Inode*> unvisited{root_.get()}; !unvisited.empty();) {
    const Inode& folder = *unvisited.back();
    unvisited.pop_back();
    for (const auto& [name, inode] : folder.entries) {
      if (inode && found.emplace(inode->number, inode.get()).second)
        unvisited.push_back(inode.get());
    }
  }
  // A real file may have lost the one name that it is known by, and still have another.
  for (const auto& [key, inode] : linked_) {
    if (inode->names != 0) found.emplace(inode->number, inode.get());
  }
  Vector<Inode*> inodes;
  for (const auto& [number, inode] : found) inodes.push_back(inode);
  return inodes;
}

DiskImage FileTree::save(const std::function<const Contents&(Inode&)>& contents_of) const {
  const Vector<Inode*> inodes = known_inodes();
  DiskImage image{{}, files_made_};
  for (Inode* inode : inodes) {
    StoredFile& stored = image.files.emplace_back();
    stored.status = inode->describe();
    stored.is_changed = inode->is_changed;
    stored.is_rewritten = inode->is_rewritten;
    stored.real_path = inode->real_path;
    stored.target = inode->target;
    if (inode->type() == S_IFREG) contents_of(*inode).save(stored);
    for (const auto& [name, child] : inode->entries) {
      std::optional<std::uint32_t>& index = stored.entries[std::string(name)];
      if (!child) continue;
      index = std::ranges::lower_bound(inodes, child->number, {}, &Inode::number) - inodes.begin();
    }
  }
  return image;
}

}  // namespace heddle::detail::plain::disk
