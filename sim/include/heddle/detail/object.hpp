// What every primitive is made of. Nothing here is public API.
#pragma once

#include <cstdint>
#include <type_traits>

namespace heddle::detail {

struct TaskState;
struct Object;

/// What a task does in one step. kernel/operation.hpp says how the kernel treats each.
enum class Op : std::uint8_t {
  start,
  yield,
  now,
  sleep,
  settle,
  join,
  cancel,
  call,
  peek,
  lock,
  try_lock,
  unlock,
  lock_shared,
  unlock_shared,
  wait,
  wake,
  notify,
  acquire,
  try_acquire,
  release,
  await,
  set,
  reset,
  load,
  store,
  update,
  watch,
  changed,
  put,
  get,
  ack,
  drain,
  close,
  stall,
  read,
  write,
  exit,
  io,
  io_wait,
  fence,
};

class Execution;

/// A key for an object that the current task is making; 0 outside a run.
std::uint64_t next_object_key() noexcept;
void destroyed_in_use(Object& object) noexcept;

/// The identity of something that tasks share. Make it the last member of a primitive, so that
/// the rest is still whole when its destructor finds a task waiting.
struct Object {
  constexpr Object(const char* its_kind, const char* its_name) noexcept
      : kind(its_kind), name(its_name) {
    if (!std::is_constant_evaluated()) key = next_object_key();
  }
  constexpr Object(const char* its_kind, const char* its_name, std::uint64_t its_key) noexcept
      : key(its_key), kind(its_kind), name(its_name) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object() {
    if (pending != 0) destroyed_in_use(*this);
  }

  std::uint64_t run = 0;      ///< The run in which `id` and `pending` are valid.
  std::uint32_t id = 0;       ///< Counts objects in order of first use.
  std::uint32_t pending = 0;  ///< Tasks whose next step is on this object.
  std::uint64_t key = 0;      ///< The same under every schedule; 0 if made outside a run.
  const char* kind;
  const char* name;
};

/// A handle to a list of tasks. The scheduler holds the storage, for as long as it is not empty.
struct TaskList {
  std::uint32_t index = 0;
  [[nodiscard]] bool empty() const { return index == 0; }
};

/// The condition on which a blocking operation waits.
struct Gate {
  bool open = false;
  TaskList parked{};
  std::uint32_t ready = 0;      ///< Tasks in the ready set that are runnable only while it is open.
  TaskState* holder = nullptr;  ///< The one task that can open it, where there is one.
};

/// Whether this run keeps a journal. Text for the story of a failure is built only then.
bool recording() noexcept;

}  // namespace heddle::detail
