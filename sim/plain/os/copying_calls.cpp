// The calls that copy from one descriptor to another.
#include "plain/os/calls.hpp"
#include "plain/os/disk_calls.hpp"
#include "plain/os/pipe.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

namespace {

/// One side of a copy.
struct SpliceEnd {
  SpliceEnd(SystemCall& call, int its_number, off_t* its_offset)
      : number(its_number), offset(its_offset) {
    if (File* found = call.machine.descriptors.find(number)) file = found->shared_from_this();
  }

  [[nodiscard]] PipeEnd* pipe() const { return dynamic_cast<PipeEnd*>(file.get()); }

  [[nodiscard]] DiskFile* disk_file() const { return dynamic_cast<DiskFile*>(file.get()); }
  [[nodiscard]] bool is_stream() const { return file && disk_file() == nullptr; }
  /// Where the copy begins, or an error.
  [[nodiscard]] off_t position() const {
    if (offset != nullptr) return *offset < 0 ? -EINVAL : *offset;
    return file ? static_cast<off_t>(disk_file()->offset)
                : raw_system_call(SYS_lseek, number, 0, SEEK_CUR);
  }
  void move_to(off_t place) const {
    if (offset != nullptr) {
      *offset = place;
    } else if (file) {
      disk_file()->offset = static_cast<std::uint64_t>(place);
    } else {
      raw_system_call(SYS_lseek, number, place, SEEK_SET);
    }
  }

  long transfer(SystemCall& call, Vector<char>& bytes, bool writes) const {
    if (file && offset == nullptr)
      return (writes ? calls::write : calls::read)(call, *file, bytes.data(), bytes.size());
    const long number_of_call = offset != nullptr ? (writes ? SYS_pwrite64 : SYS_pread64)
                                : writes          ? SYS_write
                                                  : SYS_read;
    const long result = file ? (writes ? disk_calls::pwrite64 : disk_calls::pread64)(
                                   call, *disk_file(), bytes.data(), bytes.size(), *offset)
                             : raw_system_call(number_of_call, number, bytes.data(), bytes.size(),
                                               offset != nullptr ? *offset : 0);
    if (offset != nullptr && result > 0) *offset += result;
    return result;
  }

  int number;
  off_t* offset;
  FileRef file;  ///< Null if it is real.
};

/// Cuts `count` down to what the pipes among the two ends can move, once that is anything.
long await_pipes(SystemCall& call, PipeEnd* from, PipeEnd* to, unsigned flags, std::size_t& count) {
  for (PipeEnd* end : {from, to}) {
    if (end == nullptr) continue;
    if (end->reads() != (end == from)) return -EBADF;
    const Events wanted = end == from ? readable : writable;
    const long result =
        call.retry(*end, wanted, (flags & SPLICE_F_NONBLOCK) != 0 ? 0 : timeout_of(*end),
                   [&] { return end->readiness() != 0 ? 0L : -EAGAIN; });
    if (result != 0) return result;
  }
  if (from != nullptr) count = std::min(count, from->pipe->bytes.size());
  if (to != nullptr)
    count = std::min(count, std::max<std::size_t>(to->pipe->capacity - to->pipe->bytes.size(), 1));
  return 0;
}

long copy_through_pipe(SystemCall& call, const SpliceEnd& from, const SpliceEnd& to,
                       std::size_t count, unsigned flags, bool consumes) {
  PipeEnd* source = from.pipe();
  if ((from.is_stream() && from.offset != nullptr) || (to.is_stream() && to.offset != nullptr))
    return -ESPIPE;
  if (source == nullptr && to.pipe() == nullptr)
    call.refuse("between a real pipe and something simulated");
  if (const long refusal = await_pipes(call, source, to.pipe(), flags, count);
      refusal != 0 || count == 0)
    return refusal;
  call.caller = 0;
  Vector<char> bytes(count);
  const long got = source != nullptr
                       ? static_cast<long>(source->pipe->bytes.view().copy(bytes.data(), count))
                       : from.transfer(call, bytes, false);
  if (got <= 0) return got;
  bytes.resize(static_cast<std::size_t>(got));
  if (source != nullptr) call.self.acquire(source->order);
  const long sent = to.transfer(call, bytes, true);
  if (sent > 0 && source != nullptr && consumes) {
    bytes.resize(static_cast<std::size_t>(sent));
    from.transfer(call, bytes, false);
  }
  return sent;
}

bool begin_if_simulated(SystemCall& call, int source, int target) {
  if (call.machine.descriptors.find(source) == nullptr &&
      call.machine.descriptors.find(target) == nullptr)
    return false;
  call.begin();
  return true;
}

long copy_from_file(SystemCall& call, const SpliceEnd& from, const SpliceEnd& to,
                    std::size_t count) {
  constexpr std::size_t chunk_size = 65536;
  if (from.is_stream()) call.refuse("from a pipe or a socket");
  const off_t begin = from.position();
  if (begin < 0) return begin;
  call.caller = 0;
  Vector<char> chunk;
  long sent = 0;
  do {
    off_t next = begin + sent;
    SpliceEnd reader = from;
    reader.offset = &next;
    chunk.resize(std::min(chunk_size, count - static_cast<std::size_t>(sent)));
    const long size = reader.transfer(call, chunk, false);
    chunk.resize(static_cast<std::size_t>(std::max(size, 0L)));
    const long last = size > 0 ? to.transfer(call, chunk, true) : size;
    if (last < 0 && sent == 0) return last;
    sent += std::max(last, 0L);
    if (last < size || size <= 0) break;
  } while (static_cast<std::size_t>(sent) < count);
  call.only_looked = sent == 0;
  from.move_to(begin + sent);
  return sent;
}

/// 0, or why Linux would not copy between these files.
long check_files_of_copy(const SpliceEnd& from, const SpliceEnd& to) {
  const DiskFile* source = from.disk_file();
  const DiskFile* target = to.disk_file();
  if ((source != nullptr && !source->can_read()) || (target != nullptr && !target->can_write()))
    return -EBADF;
  return target != nullptr && (target->flags & O_APPEND) != 0 ? -EINVAL : 0;
}

}  // namespace

long calls::sendfile(SystemCall& call, int target, int source, off_t* offset, std::size_t count) {
  if (!begin_if_simulated(call, source, target)) return pass_on;
  const SpliceEnd from(call, source, offset);
  const SpliceEnd to(call, target, nullptr);
  if (to.file) call.concerns(*to.file);
  const long refusal = check_files_of_copy(from, to);
  return refusal != 0 ? refusal : copy_from_file(call, from, to, count);
}

long disk_calls::copy_file_range(SystemCall& call, int source, off_t* source_offset, int target,
                                 off_t* target_offset, std::size_t count, unsigned flags) {
  if (!begin_if_simulated(call, source, target)) return pass_on;
  const SpliceEnd from(call, source, source_offset);
  const SpliceEnd to(call, target, target_offset);
  if (flags != 0 || from.is_stream() || to.is_stream()) return -EINVAL;
  if (!from.file || !to.file)
    return is_really_open(source) || is_really_open(target) ? -EXDEV : -EBADF;
  if (from.file->type() == S_IFDIR || to.file->type() == S_IFDIR) return -EISDIR;
  if (check_files_of_copy(from, to) != 0) return -EBADF;
  const disk::InodeRef& inode = from.disk_file()->inode;
  const off_t left = std::max<off_t>(static_cast<off_t>(inode->data.size()) - from.position(), 0);
  count = std::min(count, static_cast<std::size_t>(left));
  if (inode == to.disk_file()->inode &&
      std::cmp_less(std::abs(from.position() - to.position()), count))
    return -EINVAL;
  call.concerns(*to.file);
  return copy_from_file(call, from, to, count);
}

long calls::splice(SystemCall& call, int source, off_t* source_offset, int target,
                   off_t* target_offset, std::size_t count, unsigned flags) {
  if (!begin_if_simulated(call, source, target)) return pass_on;
  return copy_through_pipe(call, {call, source, source_offset}, {call, target, target_offset},
                           count, flags, true);
}

long calls::tee(SystemCall& call, int source, int target, std::size_t count, unsigned flags) {
  if (!begin_if_simulated(call, source, target)) return pass_on;
  const SpliceEnd from(call, source, nullptr);
  if (from.pipe() == nullptr) call.refuse("from something other than a simulated pipe");
  return copy_through_pipe(call, from, {call, target, nullptr}, count, flags, false);
}

long calls::vmsplice(SystemCall& call, File& file, const iovec* parts, unsigned count) {
  const auto* end = dynamic_cast<const PipeEnd*>(&file);
  if (end == nullptr) return -EBADF;
  return end->reads() ? readv(call, file, parts, count) : writev(call, file, parts, count);
}

}  // namespace heddle::detail::plain::os
