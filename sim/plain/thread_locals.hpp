// The destructors that run as a thread ends. The values themselves are the C library's, since each
// task has a real thread's block.
#pragma once

#include <pthread.h>

#include "plain/thread.hpp"

namespace heddle::detail::plain {

/// Notes a key that `pthread_key_create` has made. `destructor` may be null.
void add_key(pthread_key_t key, Destructor destructor);
void remove_key(pthread_key_t key);
/// Drops the values that the last user of the calling thread's block has left.
void clear_keys();

/// Runs the destructors of the calling thread's `thread_local` objects, as the program's own code.
void destroy_thread_locals(Thread& self);
/// Runs the destructors of the calling thread's keys, as the program's own code.
void destroy_key_values(Thread& self);

}  // namespace heddle::detail::plain
