#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <optional>
#include <string>

#include "plain/run_memory.hpp"

namespace heddle::detail::plain::os {

class Buffers;
class File;
class SystemCall;

using FileRef = std::shared_ptr<File>;

/// The bits of `poll` and `epoll`, which are the same.
using Events = std::uint32_t;
inline constexpr Events readable = POLLIN | POLLRDNORM;
inline constexpr Events writable = POLLOUT | POLLWRNORM;
/// These are reported whether or not they were asked for.
inline constexpr Events always_reported = POLLERR | POLLHUP;
/// No program can ask for it.
inline constexpr Events lock_released = Events{1} << 20;
inline constexpr Events any_event = ~Events{0};

/// Hears when a file may have become ready.
class Listener {
 public:
  explicit Listener(File& its_file);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  /// It must not add or remove a listener.
  virtual void on_events(Events events) = 0;
  /// The file is being destroyed, and the listener must now destroy itself.
  virtual void on_file_closed() {}

  File& file;

 protected:
  ~Listener();

 private:
  List<Listener*>::iterator place_;
};

/// What POSIX calls an open file description. Descriptors and calls in progress keep it open.
/// Results are as the kernel gives them: an error is a negative number.
class File : public std::enable_shared_from_this<File> {
 public:
  explicit File(int its_flags) : flags(its_flags & (O_ACCMODE | O_NONBLOCK)) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  virtual ~File();

  /// What `poll` would report. As in Linux, to ask may arm a later notification.
  virtual Events readiness() = 0;
  virtual long read(SystemCall& /*call*/, Buffers& /*into*/) { return -EINVAL; }
  virtual long write(SystemCall& /*call*/, Buffers& /*from*/) { return -EINVAL; }
  /// For `FIONREAD`.
  virtual long count_unread(SystemCall& /*call*/) { return -ENOTTY; }
  /// One of its descriptors is being closed.
  virtual void on_descriptor_closed() {}
  [[nodiscard]] virtual mode_t type() const { return 0; }

  /// For reports: "pipe", "TCP 127.0.0.1:32768 to 127.0.0.1:80".
  [[nodiscard]] virtual std::string kind() const = 0;
  [[nodiscard]] virtual const File* other_end() const { return nullptr; }
  /// "fd 5 (pipe)"
  [[nodiscard]] std::string label() const;
  /// The label, and who holds the other end.
  [[nodiscard]] virtual std::string describe() const;

  [[nodiscard]] bool blocks() const { return (flags & O_NONBLOCK) == 0; }
  /// Tells the listeners that these events may have come true.
  void notify(Events events);
  /// All that the current thread has done happens before a later use of what it has put here.
  void release_to_readers() { this_thread->release(order); }

  int flags;
  VectorClock order{this_thread->memory.storage};
  // For reports.
  int descriptor = -1;  ///< The last that it was given.
  const TaskState* last_user = nullptr;

 private:
  friend Listener;
  List<Listener*> listeners_;
};

}  // namespace heddle::detail::plain::os
