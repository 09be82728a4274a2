#include "plain/disk/file_system.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <cstdio>

#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::disk {

namespace {

/// How a sampled run spreads its losses over the names and the files.
class LossPlan {
 public:
  LossPlan(Rng* sampler, std::uint64_t files)
      : rng_(sampler != nullptr ? sampler->next() : 0),
        kind_(kinds[rng_.below(kinds.size())]),
        for_all_(rng_),
        victim_(rng_.below(files + 1)) {}

  LossPattern next() {
    const bool is_victim = victim_-- == 0;
    if (kind_ == Kind::everything) return LossPattern(LossPattern::Shape::everything);
    if (kind_ == Kind::nothing || (kind_ == Kind::one && !is_victim))
      return LossPattern(LossPattern::Shape::nothing);
    return kind_ == Kind::alike ? for_all_ : LossPattern(rng_);
  }

 private:
  enum class Kind : std::uint8_t { nothing, everything, alike, one, each };
  static constexpr std::array kinds{Kind::nothing, Kind::everything, Kind::alike, Kind::one,
                                    Kind::one,     Kind::each,       Kind::each,  Kind::each};

  Rng rng_;
  Kind kind_;
  LossPattern for_all_;
  std::uint64_t victim_;
};

bool has_pending_writes(const Inode* inode) { return inode->data.log && !inode->data.log->empty(); }

}  // namespace

FileSystem::FileSystem(const DiskImage* image) : tree(image) {
  std::array<char, PATH_MAX> path{};
  raw_system_call(SYS_getcwd, path.data(), path.size());
  first_folder = path.data();
  begin_process();
}

void FileSystem::begin_process() {
  Place place;
  // The program may have removed it before a power loss.
  tree.find(tree.root(), first_folder, LastPart::follow, place);
  working_folder = place.inode ? place.inode : tree.make_inode(S_IFDIR | ACCESSPERMS, tree.root());
  umask = static_cast<mode_t>(raw_system_call(SYS_umask, S_IWGRP | S_IWOTH));
  raw_system_call(SYS_umask, umask);
}

void FileSystem::end_process() {
  constexpr std::uint64_t highest_address = std::uint64_t{1} << 56;
  mappings.collect_stores();
  mappings.forget({0, highest_address});
  for (Inode* inode : tree.known_inodes()) inode->record_locks = inode->whole_locks = {};
  begin_process();
}

void FileSystem::discard() {
  mappings.close_copies();
  for (Inode* inode : tree.known_inodes()) {
    inode->data.log.reset();
    inode->data.contents.resize(0);
  }
}

std::string FileSystem::name_of(const Inode& inode) const {
  const std::string path = inode.path();
  if (path == std::string_view(first_folder)) return ".";
  const bool is_within = path.starts_with(first_folder) && path[first_folder.size()] == '/';
  return is_within ? path.substr(first_folder.size() + 1) : path;
}

std::string FileSystem::name_of(const Place& place) const {
  std::string path = name_of(*place.folder);
  if (path == ".") return std::string(place.name);
  return (path == "/" ? path : path += '/') += place.name;
}

std::string FileSystem::name_for_loss(const Inode& inode) const {
  const std::string now = name_of(inode);
  const std::string_view then = inode.written_as;
  return then.empty() || then == now ? now : fmt::format("{} (now {})", then, now);
}

void FileSystem::change_names(std::string_view verb,
                              std::initializer_list<std::pair<const Place&, InodeRef>> edits) {
  ++version_;
  const bool is_logged = this_thread->host->power_can_fail;
  NameChange change;
  for (const auto& [place, inode] : edits) {
    if (is_logged) change.edits.push_back({place.folder, place.name, place.inode, inode});
    if (is_logged && is_reporting())
      change.text += change.text.empty() ? fmt::format("the {} of {}", verb, name_of(place))
                                         : " to " + name_of(place);
    place.folder->set_entry(place.name, inode);
    place.folder->touch(true);
    if (place.inode) place.inode->touch(false);
    if (inode) inode->touch(false);
  }
  if (is_logged) names_.add(std::move(change));
}

long FileSystem::check_new_name(const Place& place, mode_t type) {
  if (place.inode) return -EEXIST;
  if (place.folder->names == 0 || (place.ends_in_slash && type != S_IFDIR)) return -ENOENT;
  return place.folder->permits(W_OK | X_OK) ? 0 : -EACCES;
}

long FileSystem::create(Place& place, mode_t mode, std::string_view target) {
  if (const long refusal = check_new_name(place, mode & S_IFMT); refusal != 0) return refusal;
  InodeRef inode = tree.make_inode(S_ISLNK(mode) ? mode : mode & ~umask, *place.folder);
  inode->target = target;
  inode->status.st_size += std::ssize(target);
  change_names("creation", {{place, inode}});
  place.inode = std::move(inode);
  return 0;
}

long FileSystem::link(Inode& inode, const Place& place) {
  if (const long refusal = check_new_name(place, S_IFREG); refusal != 0) return refusal;
  if (inode.status.st_dev != place.folder->status.st_dev && inode.parent &&
      inode.parent->status.st_dev != place.folder->status.st_dev)
    return -EXDEV;
  if (inode.is_folder()) return -EPERM;
  if (inode.names == 0 && !std::exchange(inode.can_be_linked, false)) return -ENOENT;
  change_names("creation", {{place, inode.shared_from_this()}});
  return 0;
}

long FileSystem::check_removal(const Place& place, bool as_folder) {
  const Inode& folder = *place.folder;
  if (!folder.permits(W_OK | X_OK)) return -EACCES;
  if ((folder.status.st_mode & S_ISVTX) != 0 && !folder.is_owned_by_program() &&
      !place.inode->is_owned_by_program())
    return -EPERM;
  if (place.inode->is_folder() != as_folder) return as_folder ? -ENOTDIR : -EISDIR;
  return 0;
}

long FileSystem::unlink(const Place& place) {
  if (!place.inode) return -ENOENT;
  if (place.is_nameless() || place.ends_in_slash)
    return place.inode->is_folder() ? -EISDIR : -ENOTDIR;
  if (const long refusal = check_removal(place, false); refusal != 0) return refusal;
  change_names("removal", {{place, nullptr}});
  return 0;
}

long FileSystem::remove_folder(const Place& place) {
  if (place.is_nameless())
    return place.name == ".." ? -ENOTEMPTY : place.name == "." ? -EINVAL : -EBUSY;
  if (!place.inode) return -ENOENT;
  if (const long refusal = check_removal(place, true); refusal != 0) return refusal;
  if (!tree.list(*place.inode).empty()) return -ENOTEMPTY;
  change_names("removal", {{place, nullptr}});
  return 0;
}

long FileSystem::check_rename_names(const Place& from, const Place& to, unsigned flags) {
  const bool exchanges = flags == RENAME_EXCHANGE;
  if (from.folder->status.st_dev != to.folder->status.st_dev) return -EXDEV;
  if (from.is_nameless()) return -EBUSY;
  if (to.is_nameless()) return flags == RENAME_NOREPLACE ? -EEXIST : -EBUSY;
  if (!from.inode || to.folder->names == 0 || (exchanges && !to.inode)) return -ENOENT;
  if (to.inode && flags == RENAME_NOREPLACE) return -EEXIST;
  if ((from.ends_in_slash && !from.inode->is_folder()) ||
      (to.ends_in_slash && !(exchanges ? to : from).inode->is_folder()))
    return -ENOTDIR;
  if (to.folder->lies_in(*from.inode)) return -EINVAL;
  if (to.inode && from.folder->lies_in(*to.inode)) return exchanges ? -EINVAL : -ENOTEMPTY;
  return 0;
}

long FileSystem::check_rename_rights(const Place& from, const Place& to, bool exchanges) {
  const bool is_folder = from.inode->is_folder();
  if (const long refusal = check_removal(from, is_folder); refusal != 0) return refusal;
  if (const long refusal = to.inode
                               ? check_removal(to, exchanges ? to.inode->is_folder() : is_folder)
                               : check_new_name(to, from.inode->type());
      refusal != 0)
    return refusal;
  // A directory that moves has its entry ".." changed.
  const auto can_move = [](const Inode& inode) {
    return !inode.is_folder() || inode.permits(W_OK);
  };
  if (from.folder != to.folder && (!can_move(*from.inode) || (exchanges && !can_move(*to.inode))))
    return -EACCES;
  return to.inode && is_folder && !exchanges && !tree.list(*to.inode).empty() ? -ENOTEMPTY : 0;
}

long FileSystem::rename(const Place& from, const Place& to, unsigned flags) {
  const bool exchanges = flags == RENAME_EXCHANGE;
  if (const long refusal = check_rename_names(from, to, flags);
      refusal != 0 || from.inode == to.inode)
    return refusal;
  if (const long refusal = check_rename_rights(from, to, exchanges); refusal != 0) return refusal;
  if (this_thread->host->power_can_fail) from.inode->data.collect_stores();
  change_names("rename", {{from, exchanges ? to.inode : nullptr}, {to, from.inode}});
  return 0;
}

void FileSystem::before_change_of_data(Inode& inode) {
  ++version_;
  mappings.before_change(inode);
  inode.is_rewritten = true;
  if (is_reporting() && inode.parent) inode.written_as = name_of(inode);
  inode.touch(true);
}

void FileSystem::write(Inode& inode, std::uint64_t offset, Vector<char> bytes) {
  before_change_of_data(inode);
  inode.data.write(offset, std::move(bytes));
}

void FileSystem::resize(Inode& inode, std::uint64_t size) {
  before_change_of_data(inode);
  inode.data.resize(size);
}

void FileSystem::sync(Inode& inode, Range range) {
  ++version_;
  inode.data.sync(range);
  names_.sync(inode);
}

void FileSystem::sync_all() {
  ++version_;
  if (!this_thread->host->power_can_fail) return;
  names_.sync_all();
  for (Inode* inode : tree.known_inodes()) inode->data.sync();
}

bool FileSystem::has_pending_changes() {
  mappings.collect_stores();
  return !names_.empty() || std::ranges::any_of(tree.known_inodes(), has_pending_writes);
}

DiskImage FileSystem::lose_power() {
  mappings.collect_stores();
  // From the newest, which is the same file in many a run whose power fails a little earlier.
  Vector<Inode*> unsynced = tree.known_inodes();
  std::erase_if(unsynced, std::not_fn(has_pending_writes));
  std::ranges::reverse(unsynced);
  LossPlan plan(this_thread->run.scheduler.strategy().sampling_rng(), unsynced.size());
  names_.lose_power(plan.next());
  return tree.save([&](Inode& inode) -> const Contents& {
    if (!has_pending_writes(&inode)) return inode.data.contents;
    const auto place =
        static_cast<std::uint64_t>(std::ranges::find(unsynced, &inode) - unsynced.begin());
    return inode.data.log->lose_power(plan.next(), place,
                                      is_reporting() ? name_for_loss(inode) : "");
  });
}

}  // namespace heddle::detail::plain::disk
