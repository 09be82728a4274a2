#include "plain/disk/write_log.hpp"

#include <ranges>

namespace heddle::detail::plain::disk {

namespace {

std::string describe_lost_write(std::uint64_t lost, Range range, bool is_mapped, Cause cause,
                                std::string_view name) {
  const std::uint64_t size = range.end - range.begin;
  return fmt::format("lost_write: {}the {} byte{} {} {} at offset {}{} {} not yet durable",
                     lost == size ? "" : fmt::format("{} of ", lost), size, size == 1 ? "" : "s",
                     is_mapped ? "stored through a mapping of" : "written to", name, range.begin,
                     is_mapped ? "" : fmt::format(" in step {}", cause.step),
                     lost == 1 ? "was" : "were");
}

}  // namespace

WriteLog::~WriteLog() {
  for (const Change& change : changes_) durable_.quota.give_back(change.bytes.size());
}

void WriteLog::add_write(std::uint64_t offset, Vector<char> bytes, Cause cause, bool is_mapped) {
  durable_.quota.take(bytes.size());
  const std::uint64_t end = offset + bytes.size();
  changes_.push_back({Change::Kind::write,
                      {offset, end},
                      size(),
                      std::max(size(), end),
                      cause,
                      std::move(bytes),
                      is_mapped});
}

void WriteLog::add_resize(std::uint64_t new_size) {
  if (new_size != size())
    changes_.push_back({Change::Kind::resize, {}, size(), new_size, Cause::now()});
}

void WriteLog::sync(Range range) {
  const Change sync{Change::Kind::sync, range, size(), size()};
  const auto is_covered = [&](const Change& change) {
    return change.kind != Change::Kind::write ||
           (change.failed_after == UINT64_MAX && change.sectors().begin >= sync.sectors().begin &&
            change.sectors().end <= sync.sectors().end);
  };
  // From the end, where a look is short if there is nothing to settle.
  if (std::ranges::all_of(changes_ | std::views::reverse, is_covered)) return settle(count());
  changes_.push_back(sync);
}

void WriteLog::fail_sync() {
  for (Change& change : changes_) change.failed_after = std::min(change.failed_after, count());
}

void WriteLog::settle(std::uint64_t count) {
  if (count <= settled_) return;
  const auto end = changes_.begin() + static_cast<std::ptrdiff_t>(count - settled_);
  for (const Change& change : std::span(changes_.begin(), end)) {
    durable_.quota.give_back(change.bytes.size());
    if (change.kind == Change::Kind::write)
      durable_.write(change.range.begin, {change.bytes.data(), change.bytes.size()});
    durable_.resize(change.size_after);
  }
  changes_.erase(changes_.begin(), end);
  settled_ = count;
}

bool WriteLog::is_lost(const LossPattern& pattern, std::size_t index, std::uint64_t sector) const {
  const Change& change = changes_[index];
  if (change.kind != Change::Kind::write) return pattern.loses(index, changes_.size());
  const Range sectors = change.sectors();
  return pattern.loses(index, changes_.size(), sector - sectors.begin, sectors.end - sectors.begin);
}

WriteLog::Length WriteLog::choose_length(const LossPattern& pattern, FaultId fault) const {
  Vector<Length> lengths{{0, durable_.size()}};
  for (std::size_t index = 0; index < changes_.size(); ++index) {
    const Change& change = changes_[index];
    if (change.kind == Change::Kind::sync) lengths = {{index + 1, change.size_after}};
    if (change.size_after == change.size_before) continue;
    if (change.kind == Change::Kind::write) {
      const std::uint64_t grown_from = std::max(change.size_before, change.range.begin);
      for (std::uint64_t size = (grown_from / sector_size + 1) * sector_size;
           size < change.size_after; size += sector_size)
        lengths.push_back({index + 1, size});
    }
    lengths.push_back({index + 1, change.size_after});
  }
  const auto first_lost = std::find_if(lengths.begin() + 1, lengths.end(), [&](Length length) {
    return !pattern.keeps_length &&
           is_lost(pattern, length.changes - 1, (length.size - 1) / sector_size);
  });
  const auto drawn = static_cast<std::uint64_t>(lengths.end() - first_lost);
  return lengths[lengths.size() - 1 - choose_loss(fault, drawn, lengths.size() - 1)];
}

WriteLog::BySector WriteLog::choose_first_lost(const LossPattern& pattern, FaultId fault,
                                               Length length, std::size_t changes) const {
  Map<std::uint64_t, Vector<std::size_t>> pending;
  for (std::size_t index = 0; index < changes; ++index) {
    const Change& change = changes_[index];
    const Range sectors = change.sectors();
    if (change.kind == Change::Kind::write) {
      for (std::uint64_t sector = sectors.begin;
           sector < sectors.end && std::max(sector * sector_size, change.range.begin) < length.size;
           ++sector)
        pending[sector].push_back(index);
    } else if (change.kind == Change::Kind::sync) {
      for (auto& [sector, writes] : std::ranges::subrange(pending.lower_bound(sectors.begin),
                                                          pending.lower_bound(sectors.end))) {
        // A write that has failed gets to the disk along with a later one to its sector.
        if (!writes.empty() && changes_[writes.back()].failed_after > settled_ + index)
          writes.clear();
      }
    }
  }
  BySector first_lost;
  for (const auto& entry : pending) {
    const Vector<std::size_t>& writes = entry.second;
    const auto drawn = std::ranges::find_if(
        writes, [&](std::size_t index) { return is_lost(pattern, index, entry.first); });
    const std::uint64_t lost =
        choose_loss(fault, static_cast<std::uint64_t>(writes.end() - drawn), writes.size());
    if (lost != 0) first_lost[entry.first] = writes[writes.size() - lost];
  }
  return first_lost;
}

std::uint64_t WriteLog::keep_part_of_write(std::size_t index, Length length,
                                           const BySector& first_lost) {
  const Change& write = changes_[index];
  std::uint64_t lost = 0;
  for (std::uint64_t begin = write.range.begin, end = 0; begin < write.range.end; begin = end) {
    end = std::min((begin / sector_size + 1) * sector_size, write.range.end);
    const auto loss = first_lost.find(begin / sector_size);
    if (loss != first_lost.end() && loss->second <= index) {
      lost += end - begin;
      continue;
    }
    durable_.write(begin, {write.bytes.data() + (begin - write.range.begin), end - begin});
    // What lies past the end is lost, unless the program has cut it off itself.
    if (index + 1 >= length.changes) lost += end - std::clamp(length.size, begin, end);
  }
  return lost;
}

const Contents& WriteLog::lose_power(const LossPattern& pattern, std::uint64_t number,
                                     std::string_view name) {
  // A name for each file, so that the shrinker's changes to one do not shift the choices of others.
  const FaultId fault = FaultId::named(fmt::format("lost_write/{}", number));
  const Length length = choose_length(pattern, fault);
  std::size_t survivors = changes_.size();
  if (this_thread->host->disk_model == DiskModel::ext4) {
    survivors = length.changes;
    while (survivors < changes_.size() && !changes_[survivors].cuts()) ++survivors;
  }
  const BySector first_lost = choose_first_lost(pattern, fault, length, survivors);
  for (std::size_t index = 0; index < changes_.size(); ++index) {
    const Change& change = changes_[index];
    if (change.kind == Change::Kind::write) {
      const std::uint64_t lost =
          index < survivors ? keep_part_of_write(index, length, first_lost) : change.bytes.size();
      if (lost == 0) continue;
      tell_loss(change.cause, [&] {
        return describe_lost_write(lost, change.range, change.is_mapped, change.cause, name);
      });
    } else if (change.kind == Change::Kind::resize && index < length.changes) {
      durable_.resize(change.size_after);
    } else if (change.kind == Change::Kind::resize) {
      tell_loss(change.cause, [&] {
        return fmt::format("lost_write: that {} was {} to {} bytes in step {} was not yet durable",
                           name, change.cuts() ? "cut" : "extended", change.size_after,
                           change.cause.step);
      });
    }
  }
  durable_.resize(length.size);
  return durable_;
}

}  // namespace heddle::detail::plain::disk
