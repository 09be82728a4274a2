#pragma once

#include "plain/os/system_call.hpp"

namespace heddle::detail::plain::os {

/// One end of a pipe.
class PipeEnd final : public File {
 public:
  struct Shared {
    ByteQueue bytes;
    std::size_t capacity = 65536;
    PipeEnd* reader = nullptr;
    PipeEnd* writer = nullptr;
  };

  /// `its_flags` say which end it is.
  PipeEnd(std::shared_ptr<Shared> its_pipe, int its_flags);
  ~PipeEnd() override;

  Events readiness() override;
  long read(SystemCall& call, Buffers& into) override;
  long write(SystemCall& call, Buffers& from) override;
  long count_unread(SystemCall& /*call*/) override { return static_cast<long>(pipe->bytes.size()); }
  [[nodiscard]] mode_t type() const override { return S_IFIFO; }
  [[nodiscard]] std::string kind() const override { return "pipe"; }
  [[nodiscard]] const File* other_end() const override {
    return reads() ? pipe->writer : pipe->reader;
  }

  [[nodiscard]] bool reads() const { return (flags & O_ACCMODE) == O_RDONLY; }
  /// For `F_SETPIPE_SZ`.
  long resize(unsigned size);

  std::shared_ptr<Shared> pipe;

 private:
  [[nodiscard]] std::size_t room() const { return pipe->capacity - pipe->bytes.size(); }
};

}  // namespace heddle::detail::plain::os
