#include "plain/os/buffers.hpp"

#include <fmt/format.h>

#include <climits>
#include <cstring>

#include "memory/call_stacks.hpp"

namespace heddle::detail::plain::os {

namespace {

void note_access(std::uintptr_t caller, const void* address, std::size_t size, Mode mode) {
  Thread& self = *this_thread;
  RaceDetector& races = self.memory.races;
  if (caller == 0) return races.check_not_freed(self, address, mode == Mode::write, 0);
  if (self.memory.order.slots.size() > 1 || races.is_freed(address))
    races.access(self, address, size, mode, caller | through_library);
}

}  // namespace

Buffers::Buffers(std::span<const iovec> parts, std::uintptr_t caller)
    : parts_(parts), caller_(caller) {
  for (const iovec& part : parts) size_ += std::min<std::size_t>(part.iov_len, INT_MAX);
}

long Buffers::check() const {
  for (const iovec& part : parts_) {
    if (part.iov_len > SSIZE_MAX) return -EINVAL;
    if (part.iov_base == nullptr && part.iov_len != 0) return -EFAULT;
  }
  return 0;
}

template <class Visit>
void Buffers::advance(std::size_t count, Visit visit) {
  done_ += count;
  while (count != 0) {
    const iovec& part = parts_[part_];
    const std::size_t piece = std::min(count, part.iov_len - offset_);
    if (piece != 0) visit(static_cast<char*>(part.iov_base) + offset_, piece);
    count -= piece;
    offset_ += piece;
    if (offset_ < part.iov_len) continue;
    ++part_;
    offset_ = 0;
  }
}

std::size_t Buffers::fill(std::string_view bytes) {
  const std::size_t count = std::min(bytes.size(), left());
  advance(count, [&](char* place, std::size_t size) {
    note_access(caller_, place, size, Mode::write);
    bytes.remove_prefix(bytes.copy(place, size));
  });
  return count;
}

void Buffers::take(std::size_t count, Vector<char>& to) {
  advance(count, [&](const char* place, std::size_t size) {
    note_access(caller_, place, size, Mode::read);
    to.resize(to.size() + size);
    std::memcpy(to.data() + to.size() - size, place, size);
  });
}

void Buffers::skip(std::size_t count) {
  advance(count, [](const char*, std::size_t) {});
}

std::string Buffers::excerpt() const {
  constexpr std::size_t longest = 24;
  std::string text = "\"";
  Buffers(parts_, 0).advance(std::min(done_, longest), [&](const char* place, std::size_t size) {
    for (const char byte : std::string_view(place, size)) {
      const std::size_t escape = std::string_view("\n\r\t\"\\").find(byte);
      text += escape != std::string_view::npos ? std::string{'\\', "nrt\"\\"[escape]}
              : byte >= ' ' && byte <= '~'
                  ? std::string(1, byte)
                  : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  });
  return text + (done_ > longest ? "\"..." : "\"");
}

void ByteQueue::pop(std::size_t count) {
  begin_ += count;
  if (begin_ < size()) return;
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(begin_));
  begin_ = 0;
}

}  // namespace heddle::detail::plain::os
