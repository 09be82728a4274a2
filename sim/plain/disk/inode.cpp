#include "plain/disk/inode.hpp"

#include <unistd.h>

#include "plain/clocks.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::disk {

struct stat Inode::describe() const {
  constexpr auto blocks_per_page = static_cast<blkcnt_t>(Contents::page_size / sector_size);
  struct stat now = status;
  now.st_nlink =
      names == 0 || !is_folder() ? names : static_cast<nlink_t>(2 + std::max(subfolders, 0L));
  if (type() != S_IFREG) return now;
  now.st_size = static_cast<off_t>(data.size());
  if (is_rewritten)
    now.st_blocks =
        static_cast<blkcnt_t>((data.size() + Contents::page_size - 1) / Contents::page_size) *
        blocks_per_page;
  return now;
}

std::string Inode::path() const {
  std::string text;
  for (const Inode* part = this; part->parent != nullptr; part = part->parent.get())
    text.insert(0, part->name).insert(0, 1, '/');
  return text.empty() ? "/" : text;
}

bool Inode::lies_in(const Inode& folder) const {
  const Inode* part = this;
  while (part != nullptr && part != &folder) part = part->parent.get();
  return part != nullptr;
}

bool Inode::permits(int wanted) const {
  const auto has = [&](int shift) {
    return (static_cast<int>(status.st_mode >> shift) & wanted) == wanted;
  };
  if (has(0) && has(3) && has(6)) return true;
  const long user = raw_system_call(SYS_geteuid);
  if (user == 0) return (wanted & X_OK) == 0 || is_folder() || (status.st_mode & 0111) != 0;
  if (user == status.st_uid) return has(6);
  return has(getegid() == status.st_gid || group_member(status.st_gid) != 0 ? 3 : 0);
}

bool Inode::is_owned_by_program() const {
  const long user = raw_system_call(SYS_geteuid);
  return user == 0 || user == status.st_uid;
}

void Inode::touch(bool is_modified) {
  is_changed = true;
  status.st_ctim = timespec_of(wall_time(*this_thread));
  if (is_modified) status.st_mtim = status.st_ctim;
  this_thread->release(order);
}

void Inode::set_entry(std::string_view entry_name, InodeRef inode) {
  const auto entry = entries.try_emplace(String(entry_name)).first;
  if (const InodeRef& old = entry->second) {
    --old->names;
    subfolders -= old->is_folder() ? 1 : 0;
  }
  if (inode) {
    ++inode->names;
    subfolders += inode->is_folder() ? 1 : 0;
    inode->parent = shared_from_this();
    inode->name = entry->first;
  }
  entry->second = std::move(inode);
  if (!entry->second && !is_real()) entries.erase(entry);
}

}  // namespace heddle::detail::plain::disk
