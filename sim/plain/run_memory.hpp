// Containers in the memory of the current run. That is dropped whole, so nothing leaks when a run
// ends in the middle of a call.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "plain/thread.hpp"

namespace heddle::detail::plain {

template <class T>
struct RunAllocator {
  using value_type = T;

  RunAllocator() = default;
  template <class Other>
  RunAllocator(const RunAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return source().allocate(count); }
  void deallocate(T* block, std::size_t count) { source().deallocate(block, count); }
  friend bool operator==(RunAllocator /*one*/, RunAllocator /*other*/) { return true; }

 private:
  static std::pmr::polymorphic_allocator<T> source() { return &this_thread->memory.storage; }
};

template <class T>
using Vector = std::vector<T, RunAllocator<T>>;
template <class T>
using List = std::list<T, RunAllocator<T>>;
template <class T>
using Set = std::set<T, std::less<>, RunAllocator<T>>;
template <class Key, class T>
using Map = std::map<Key, T, std::less<>, RunAllocator<std::pair<const Key, T>>>;
template <class Key, class T>
using MultiMap = std::multimap<Key, T, std::less<>, RunAllocator<std::pair<const Key, T>>>;
using String = std::basic_string<char, std::char_traits<char>, RunAllocator<char>>;

/// It is never destroyed.
template <class T, class... Arguments>
T* make_for_run(Arguments&&... arguments) {
  return std::pmr::polymorphic_allocator<>(&this_thread->memory.storage)
      .new_object<T>(std::forward<Arguments>(arguments)...);
}

template <class T, class... Arguments>
std::shared_ptr<T> make(Arguments&&... arguments) {
  return std::allocate_shared<T>(RunAllocator<T>(), std::forward<Arguments>(arguments)...);
}

}  // namespace heddle::detail::plain
