#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace heddle::detail::plain {

/// The thread-local block of a real thread that does nothing but keep it alive.
struct TlsBlock {
  struct Segment {
    std::span<std::byte> memory;
    std::span<const std::byte> image;
  };

  /// Gives every variable its initial value, but for the C library's own.
  void reset() const;
  /// The same for the libraries that `dlopen` has loaded, and passes the memory of each to `visit`.
  /// It must be the calling thread's block.
  void reset_loaded_libraries(const std::function<void(std::span<std::byte>)>& visit);
  /// Where the calling thread's `variable` lies in this block.
  template <class T>
  T& own_copy_of(T& variable) const {
    const auto offset = reinterpret_cast<std::byte*>(&variable) -
                        static_cast<std::byte*>(__builtin_thread_pointer());
    return *reinterpret_cast<T*>(static_cast<std::byte*>(base) + offset);
  }

  void* base = nullptr;  ///< Also its `pthread_t`.
  std::size_t index = 0;
  std::array<Segment, 32> segments{};
  std::size_t segment_count = 0;
  /// How many modules had ever been loaded when `segments` was last found to cover them all.
  std::uint64_t complete_at = 0;
  bool in_use = false;
};

/// Blocks at fixed addresses, so that a thread's id is the same in every run and every process.
class TlsBlocks {
 public:
  explicit TlsBlocks(std::byte* region) : next_stack_(region) {}

  void reserve(std::size_t count);
  /// The first that is free. Null if the system will start no more threads.
  TlsBlock* take();
  void give_back(TlsBlock& block);
  void give_back_all();

  static constexpr std::size_t region_size = std::size_t{64} << 30;

 private:
  bool grow();

  static constexpr std::size_t most_blocks = 16'384;

  std::byte* next_stack_;
  std::array<TlsBlock*, most_blocks> blocks_;
  std::size_t count_ = 0;
  std::size_t first_free_ = 0;
};

}  // namespace heddle::detail::plain
