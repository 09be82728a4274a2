// Starting, joining and ending threads. Results are the error numbers of POSIX.
#pragma once

#include <pthread.h>

#include "plain/thread.hpp"

namespace heddle::detail::plain {

pthread_t start_thread(Thread& self, void* (*routine)(void*), void* argument, bool joinable);
int join_thread(Thread& self, pthread_t id, void** result, Nanos deadline);
int detach_thread(Thread& self, pthread_t id);
/// Call it outside any `Call`, since the program's own destructors run.
[[noreturn]] void exit_thread(Thread& self, void* result);

}  // namespace heddle::detail::plain
