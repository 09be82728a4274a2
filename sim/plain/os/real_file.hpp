#pragma once

#include "plain/os/file.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

inline Events real_readiness(int descriptor) {
  pollfd entry{descriptor, static_cast<short>(readable | writable | POLLPRI | POLLRDHUP), 0};
  raw_system_call(SYS_poll, &entry, 1, 0);
  return static_cast<std::uint16_t>(entry.revents);
}

/// A real descriptor, for an `epoll` to watch or a socket to carry. It never notifies.
class RealFile final : public File {
 public:
  explicit RealFile(int number, bool is_owned = false) : File(O_RDWR), is_owned_(is_owned) {
    descriptor = number;
  }
  ~RealFile() override {
    if (is_owned_) raw_system_call(SYS_close, descriptor);
  }

  Events readiness() override { return real_readiness(descriptor); }
  [[nodiscard]] std::string kind() const override { return "real"; }

 private:
  bool is_owned_;
};

}  // namespace heddle::detail::plain::os
