// The calls that copy from one descriptor to another.
#include "plain/os/calls.hpp"
#include "plain/os/pipe.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

namespace {

/// One side of a `splice`.
struct SpliceEnd {
  SpliceEnd(SystemCall& call, int its_number, off_t* its_offset)
      : number(its_number), offset(its_offset) {
    if (File* found = call.machine.descriptors.find(number)) file = found->shared_from_this();
  }

  [[nodiscard]] PipeEnd* pipe() const { return dynamic_cast<PipeEnd*>(file.get()); }

  long transfer(SystemCall& call, Vector<char>& bytes, bool writes) const {
    if (file) return (writes ? calls::write : calls::read)(call, *file, bytes.data(), bytes.size());
    const long number_of_call = offset != nullptr ? (writes ? SYS_pwrite64 : SYS_pread64)
                                : writes          ? SYS_write
                                                  : SYS_read;
    const long result = raw_system_call(number_of_call, number, bytes.data(), bytes.size(),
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
  if ((from.file && from.offset != nullptr) || (to.file && to.offset != nullptr)) return -ESPIPE;
  if (source == nullptr && to.pipe() == nullptr) call.refuse("between a real pipe and a socket");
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

}  // namespace

long calls::sendfile(SystemCall& call, File& file, int source, off_t* offset, std::size_t count) {
  if (call.machine.descriptors.find(source) != nullptr) call.refuse("from a pipe or a socket");
  const off_t begin = offset != nullptr ? *offset : raw_system_call(SYS_lseek, source, 0, SEEK_CUR);
  if (begin < 0) return offset != nullptr ? -EINVAL : begin;
  constexpr std::size_t chunk_size = 65536;
  Vector<char> chunk(std::min(count, chunk_size));
  call.caller = 0;
  long sent = 0;
  for (long last = 0; static_cast<std::size_t>(sent) < count;) {
    const long size = raw_system_call(
        SYS_pread64, source, chunk.data(),
        std::min(chunk.size(), count - static_cast<std::size_t>(sent)), begin + sent);
    last = size > 0 ? write(call, file, chunk.data(), static_cast<std::size_t>(size)) : size;
    if (last < 0 && sent == 0) return last;
    sent += std::max(last, 0L);
    if (last < size || size <= 0) break;
  }
  if (offset != nullptr) {
    *offset += sent;
  } else {
    raw_system_call(SYS_lseek, source, sent, SEEK_CUR);
  }
  return sent;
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
