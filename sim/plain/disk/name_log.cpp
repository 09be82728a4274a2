#include "plain/disk/name_log.hpp"

#include <ranges>

namespace heddle::detail::plain::disk {

namespace {

bool keeps_order() { return this_thread->host->disk_model == DiskModel::ext4; }

/// The names whose earlier changes must survive, since some later changes do.
class NeededNames {
 public:
  [[nodiscard]] bool include(const NameChange& change) const {
    return std::ranges::any_of(change.edits, [&](const NameChange::Edit& edit) {
      return names_.contains({edit.folder.get(), edit.name}) ||
             emptied_.contains(edit.folder.get());
    });
  }
  void add(const NameChange::Edit& edit) { names_.insert({edit.folder.get(), edit.name}); }
  void add(const NameChange& change) {
    for (const NameChange::Edit& edit : change.edits) add(edit);
    for (const auto& [folder, name] : change.path) names_.insert({folder.get(), name});
    const InodeRef& removed = change.edits.back().before;
    if (removed && removed != change.edits.front().after) emptied_.insert(removed.get());
  }

 private:
  Set<std::pair<const Inode*, String>> names_;
  Set<const Inode*> emptied_;  ///< Directories that have been removed.
};

}  // namespace

void NameLog::add(NameChange change) {
  const NameChange::Edit& target = change.edits.back();
  change.cause = Cause::now();
  if (target.before && target.after && target.after->data.log && keeps_order()) {
    change.writes_before = target.after->data.log->count();
  }
  if (change.edits.front().folder != target.folder) {
    for (const Inode* part = target.folder.get(); part->parent; part = part->parent.get())
      change.path.emplace_back(part->parent, part->name);
  }
  changes_.push_back(std::move(change));
}

void NameLog::sync(const Inode& inode) {
  if (!keeps_order()) return inode.is_folder() ? sync_folder(inode) : void();
  const auto concerns_it = [&](const NameChange& change) {
    return std::ranges::any_of(change.edits, [&](const NameChange::Edit& edit) {
      return edit.folder.get() == &inode || edit.before.get() == &inode ||
             edit.after.get() == &inode;
    });
  };
  settle(static_cast<std::size_t>(changes_.rend() -
                                  std::find_if(changes_.rbegin(), changes_.rend(), concerns_it)));
}

void NameLog::sync_folder(const Inode& folder) {
  NeededNames needed;
  for (NameChange& change : changes_ | std::views::reverse) {
    const NameChange::Edit& first = change.edits.front();
    const bool is_first_here = first.folder.get() == &folder;
    if (change.edits.back().folder.get() == &folder || (is_first_here && first.after) ||
        needed.include(change)) {
      needed.add(change);
      change.edits.clear();
    } else if (is_first_here) {
      // The file has left this directory for good, but may never arrive in the other.
      needed.add(first);
      change.edits.erase(change.edits.begin());
    }
  }
  std::erase_if(changes_, [](const NameChange& change) { return change.edits.empty(); });
}

void NameLog::settle(std::size_t count) {
  for (const NameChange& change : std::span(changes_).first(count)) {
    if (change.writes_before != 0)
      change.edits.back().after->data.log->settle(change.writes_before);
  }
  changes_.erase(changes_.begin(), changes_.begin() + static_cast<std::ptrdiff_t>(count));
}

void NameLog::undo(std::size_t index) {
  for (const NameChange::Edit& edit : changes_[index].edits | std::views::reverse)
    edit.folder->set_entry(edit.name, edit.before);
}

void NameLog::lose_power(const LossPattern& pattern) {
  const FaultId fault = FaultId::named("lost_name");
  const std::size_t count = changes_.size();
  Vector<std::size_t> lost;  // Newest first.
  if (keeps_order()) {
    std::size_t drawn = count;
    while (drawn != 0 && !pattern.loses(count - drawn, count)) --drawn;
    for (const std::uint64_t most = choose_loss(fault, drawn, count); lost.size() < most;)
      lost.push_back(count - 1 - lost.size());
  } else {
    NeededNames needed;
    for (std::size_t index = count; index-- > 0;) {
      if (!needed.include(changes_[index]) &&
          choose_loss(fault, pattern.loses(index, count) ? 1 : 0, 1) != 0) {
        lost.push_back(index);
      } else {
        needed.add(changes_[index]);
      }
    }
  }
  for (const std::size_t index : lost) undo(index);
  for (const std::size_t index : lost | std::views::reverse) {
    const NameChange& change = changes_[index];
    tell_loss(change.cause, [&] {
      return fmt::format("lost_name: {} in step {} was not yet durable",
                         std::string_view(change.text), change.cause.step);
    });
  }
  if (keeps_order()) settle(count - lost.size());
}

}  // namespace heddle::detail::plain::disk
