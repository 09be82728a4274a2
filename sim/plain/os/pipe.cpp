#include "plain/os/pipe.hpp"

#include <bit>
#include <climits>

#include "plain/os/machine.hpp"

namespace heddle::detail::plain::os {

PipeEnd::PipeEnd(std::shared_ptr<Shared> its_pipe, int its_flags)
    : File(its_flags), pipe(std::move(its_pipe)) {
  (reads() ? pipe->reader : pipe->writer) = this;
}

PipeEnd::~PipeEnd() {
  (reads() ? pipe->reader : pipe->writer) = nullptr;
  if (PipeEnd* other = reads() ? pipe->writer : pipe->reader) {
    other->release_to_readers();
    other->notify(any_event);
  }
}

Events PipeEnd::readiness() {
  if (reads())
    return (pipe->bytes.empty() ? 0 : readable) | (pipe->writer == nullptr ? POLLHUP : 0);
  return (room() >= PIPE_BUF ? writable : 0) | (pipe->reader == nullptr ? POLLERR : 0);
}

long PipeEnd::read(SystemCall& call, Buffers& into) {
  if (!reads()) return -EBADF;
  if (into.left() == 0) return 0;
  return call.retry(*this, readable, timeout_of(*this), [&]() -> long {
    if (pipe->bytes.empty() && pipe->writer != nullptr) return -EAGAIN;
    call.self.acquire(order);
    const bool was_full = room() < PIPE_BUF;
    pipe->bytes.pop(into.fill(pipe->bytes.view()));
    if (was_full && pipe->writer != nullptr) {
      pipe->writer->release_to_readers();
      pipe->writer->notify(writable);
    }
    return static_cast<long>(into.done());
  });
}

long PipeEnd::write(SystemCall& call, Buffers& from) {
  if (reads()) return -EBADF;
  if (from.left() == 0) return 0;
  const bool is_atomic = from.left() <= PIPE_BUF;
  const long result = call.retry(*this, writable, timeout_of(*this), [&]() -> long {
    if (pipe->reader == nullptr) return -EPIPE;
    if (room() == 0 || (is_atomic && room() < from.left())) return -EAGAIN;
    pipe->bytes.push(from, std::min(room(), from.left()));
    pipe->reader->release_to_readers();
    pipe->reader->notify(readable);
    return from.left() == 0 ? 0 : -EAGAIN;
  });
  if (result == -EPIPE) call.machine.signals.send({SIGPIPE}, &call.self);
  return from.done() != 0 ? static_cast<long>(from.done()) : result;
}

long PipeEnd::resize(unsigned size) {
  constexpr unsigned most_unprivileged = 1 << 20;
  if (size > most_unprivileged) return -EPERM;
  const std::size_t capacity = std::bit_ceil(std::max<unsigned>(size, PIPE_BUF));
  if (capacity < pipe->bytes.size()) return -EBUSY;
  pipe->capacity = capacity;
  if (pipe->writer != nullptr) pipe->writer->notify(writable);
  return static_cast<long>(capacity);
}

}  // namespace heddle::detail::plain::os
