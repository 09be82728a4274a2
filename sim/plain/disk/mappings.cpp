#include "plain/disk/mappings.hpp"

#include <sys/mman.h>

#include <ranges>

#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::disk {

namespace {

Range whole_pages(Range addresses) {
  constexpr std::uint64_t page = Contents::page_size;
  return {addresses.begin, (addresses.end + page - 1) / page * page};
}

long map_descriptor(const Mappings::Mapping& mapping, int flags, int file) {
  return raw_system_call(SYS_mmap, mapping.addresses.begin,
                         mapping.addresses.end - mapping.addresses.begin, mapping.protection, flags,
                         file, mapping.offset);
}

/// Mapping a file takes no step, so the cause is the caller itself.
void allow_stores(Inode& inode) {
  Cause cause = Cause::now();
  if (JournalWriter* journal = this_thread->run.journal)
    cause.backtrace = journal->capture_backtrace();
  inode.data.writable_mapping = cause;
  inode.is_rewritten = true;
  inode.touch(true);
}

}  // namespace

long Mappings::map(Mapping wanted, int flags) {
  Inode& inode = *wanted.inode;
  const bool is_shared = (flags & MAP_SHARED) != 0;
  const bool stores = is_shared && (wanted.protection & PROT_WRITE) != 0;
  if (stores && !wanted.may_write) return -EACCES;
  if (inode.type() != S_IFREG) return -ENODEV;
  const bool is_direct = inode.has_real_contents() && !stores;
  const int file = is_direct ? open_real_file(inode.real_path.c_str()) : share(inode);
  const long address = map_descriptor(wanted, flags, file);
  if (is_direct) raw_system_call(SYS_close, file);
  if (address < 0) return address;
  const auto begin = static_cast<std::uint64_t>(address);
  wanted.addresses = whole_pages({begin, begin + wanted.addresses.end - wanted.addresses.begin});
  inode.mappings += is_shared ? 1 : 0;
  if (stores) allow_stores(inode);
  forget(wanted.addresses);
  if (is_shared) shared_.emplace(begin, std::move(wanted));
  return address;
}

int Mappings::share(Inode& inode) {
  if (inode.data.shared_copy() >= 0) return inode.data.shared_copy();
  const int file = inode.data.share();
  copied_.push_back(inode.shared_from_this());
  for (const auto& [begin, mapping] : shared_) {
    if (mapping.inode.get() == &inode) map_descriptor(mapping, MAP_SHARED | MAP_FIXED, file);
  }
  return file;
}

void Mappings::before_change(Inode& inode) {
  if (inode.mappings != 0) share(inode);
}

void Mappings::split_at(std::uint64_t address) {
  const auto next = shared_.lower_bound(address);
  if (next == shared_.begin() || std::prev(next)->second.addresses.end <= address) return;
  Mapping& lower = std::prev(next)->second;
  Mapping& upper = shared_.emplace(address, lower).first->second;
  upper.offset += address - lower.addresses.begin;
  lower.addresses.end = upper.addresses.begin = address;
  ++upper.inode->mappings;
}

void Mappings::forget(Range addresses) {
  addresses = whole_pages(addresses);
  split_at(addresses.begin);
  split_at(addresses.end);
  for (auto next = shared_.lower_bound(addresses.begin);
       next != shared_.end() && next->first < addresses.end; next = shared_.erase(next))
    --next->second.inode->mappings;
  close_idle_copies();
}

// A large file is often mapped piece by piece, and must not be copied for each.
void Mappings::close_idle_copies() {
  constexpr std::uint64_t large = 1 << 20;
  std::erase_if(copied_, [](const InodeRef& inode) {
    if (inode->mappings != 0 || (inode->names != 0 && inode->data.size() > large)) return false;
    inode->data.stop_sharing();
    return true;
  });
}

void Mappings::move(Range from, Range to) {
  const Vector<Mapping> found = within({from.begin, from.begin + 1});
  if (!found.empty()) ++found[0].inode->mappings;
  forget(from);
  forget(to);
  if (!found.empty()) shared_.emplace(to.begin, found[0]).first->second.addresses = whole_pages(to);
}

long Mappings::protect(Range addresses, int protection) {
  if (addresses.begin % Contents::page_size != 0) return -EINVAL;
  addresses = whole_pages(addresses);
  split_at(addresses.begin);
  split_at(addresses.end);
  for (auto& [begin, mapping] : std::ranges::subrange(shared_.lower_bound(addresses.begin),
                                                      shared_.lower_bound(addresses.end))) {
    if ((protection & PROT_WRITE) != 0) {
      if (!mapping.may_write) return -EACCES;
      share(*mapping.inode);
      allow_stores(*mapping.inode);
    }
    mapping.protection = protection;
  }
  return 0;
}

Vector<Mappings::Mapping> Mappings::within(Range addresses) const {
  addresses = whole_pages(addresses);
  Vector<Mapping> found;
  auto next = shared_.upper_bound(addresses.begin);
  if (next != shared_.begin()) --next;
  for (; next != shared_.end() && next->first < addresses.end; ++next) {
    Mapping part = next->second;
    part.addresses = {std::max(next->first, addresses.begin),
                      std::min(part.addresses.end, addresses.end)};
    part.offset += part.addresses.begin - next->first;
    if (part.addresses.begin < part.addresses.end) found.push_back(std::move(part));
  }
  return found;
}

bool Mappings::any_can_store() const {
  return std::ranges::any_of(
      copied_, [](const InodeRef& inode) { return inode->data.writable_mapping.has_value(); });
}

void Mappings::collect_stores() {
  for (const InodeRef& inode : copied_) inode->data.collect_stores();
}

void Mappings::unmap_all() const {
  for (const auto& [begin, mapping] : shared_)
    raw_system_call(SYS_munmap, begin, mapping.addresses.end - begin);
}

void Mappings::close_copies() {
  for (const InodeRef& inode : copied_) raw_system_call(SYS_close, inode->data.shared_copy());
}

}  // namespace heddle::detail::plain::disk
