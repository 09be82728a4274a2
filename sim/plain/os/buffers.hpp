#pragma once

#include <sys/uio.h>

#include <span>
#include <string_view>

#include "plain/run_memory.hpp"

namespace heddle::detail::plain::os {

/// The program's memory that a call reads or fills, and how far the call has got.
class Buffers {
 public:
  /// `caller` is the instrumented code that the accesses count for, or 0.
  Buffers(std::span<const iovec> parts, std::uintptr_t caller);

  /// 0, or why Linux would refuse them.
  [[nodiscard]] long check() const;
  [[nodiscard]] std::size_t done() const { return done_; }
  [[nodiscard]] std::size_t left() const { return size_ - done_; }

  /// Copies as much as fits into the program's memory, and gives how much that was.
  std::size_t fill(std::string_view bytes);
  /// Appends the next `count` bytes of the program's to `to`.
  void take(std::size_t count, Vector<char>& to);
  /// Counts bytes as done without touching them.
  void skip(std::size_t count);
  /// The first few bytes that are done, in quotes.
  [[nodiscard]] std::string excerpt() const;

 private:
  template <class Visit>
  void advance(std::size_t count, Visit visit);

  std::span<const iovec> parts_;
  std::uintptr_t caller_;
  std::size_t size_ = 0;
  std::size_t done_ = 0;
  std::size_t part_ = 0;
  std::size_t offset_ = 0;  ///< In that part.
};

/// First in, first out.
class ByteQueue {
 public:
  [[nodiscard]] std::size_t size() const { return bytes_.size() - begin_; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::string_view view() const { return {bytes_.data() + begin_, size()}; }
  void push(Buffers& from, std::size_t count) { from.take(count, bytes_); }
  void pop(std::size_t count);
  /// Drops all but the first `count`.
  void truncate(std::size_t count) { bytes_.resize(begin_ + count); }

 private:
  Vector<char> bytes_;
  std::size_t begin_ = 0;
};

}  // namespace heddle::detail::plain::os
