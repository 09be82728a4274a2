#pragma once

#include <cstdint>
#include <utility>

namespace heddle {
namespace detail {

std::uint64_t new_local_slot() noexcept;
void* find_local(std::uint64_t slot);
void add_local(std::uint64_t slot, void* value, void (*destroy)(void*));

}  // namespace detail

/// One `T` for each task, made on first use and destroyed, under the scheduler, when the task ends.
template <class T>
class TaskLocal {
 public:
  TaskLocal() : make_([](const T*) { return new T(); }) {}
  /// Each task starts with a copy of `initial`.
  explicit TaskLocal(T initial)
      : initial_(new T(std::move(initial))), make_([](const T* from) { return new T(*from); }) {}
  TaskLocal(const TaskLocal&) = delete;
  TaskLocal& operator=(const TaskLocal&) = delete;
  ~TaskLocal() { delete initial_; }

  T& get() const {
    void* value = detail::find_local(slot_);
    if (value == nullptr) {
      value = make_(initial_);
      detail::add_local(slot_, value, [](void* own) { delete static_cast<T*>(own); });
    }
    return *static_cast<T*>(value);
  }
  T& operator*() const { return get(); }
  T* operator->() const { return &get(); }

 private:
  const T* initial_ = nullptr;
  T* (*make_)(const T*);
  std::uint64_t slot_ = detail::new_local_slot();
};

}  // namespace heddle
