// What the program is told about processors.
#include <pthread.h>
#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

/// 0 if the machine is to answer.
std::uint32_t processor_count() {
  if (this_thread != nullptr) return this_thread->in_runtime ? 0 : this_thread->run.rules.cpus;
  // The libraries of a plain program are initialised before its first run, and some ask then.
  const char* told = std::getenv(cpus_at_start_variable);
  return told != nullptr ? static_cast<std::uint32_t>(std::atoi(told)) : 0;
}

/// `thread` is null before the first run.
int get_affinity(const Thread* thread, std::uint32_t count, std::size_t size, cpu_set_t* set) {
  if (size * 8 < count || size % sizeof(long) != 0) return EINVAL;
  std::memset(set, 0, size);
  const cpu_set_t* chosen = thread != nullptr ? thread->heritage.affinity : nullptr;
  for (std::uint32_t processor = 0; processor < count; ++processor) {
    if (chosen == nullptr || CPU_ISSET(processor, chosen)) CPU_SET_S(processor, size, set);
  }
  return 0;
}

/// It is kept and told, but the search alone decides who runs.
int set_affinity(Thread* thread, std::size_t size, const cpu_set_t* set) {
  if (thread == nullptr) return ESRCH;
  const std::uint32_t count = thread->run.rules.cpus != 0 ? thread->run.rules.cpus : CPU_SETSIZE;
  cpu_set_t kept{};
  for (std::uint32_t processor = 0; processor < count; ++processor) {
    if (CPU_ISSET_S(processor, size, set)) CPU_SET(processor, &kept);
  }
  if (CPU_COUNT(&kept) == 0) return EINVAL;
  thread->heritage.affinity =
      std::pmr::polymorphic_allocator<>(&thread->memory.storage).new_object<cpu_set_t>(kept);
  return 0;
}

/// Threads are dealt out in turn over the processors that they may use.
unsigned processor_of(const Thread& self, std::uint32_t count) {
  cpu_set_t allowed;
  get_affinity(&self, count, sizeof allowed, &allowed);
  for (std::uint32_t tried = 0; tried < count; ++tried) {
    if (const unsigned processor = (self.task.id + tried) % count; CPU_ISSET(processor, &allowed))
      return processor;
  }
  return 0;
}

}  // namespace

extern "C" {

int get_nprocs() noexcept {
  const std::uint32_t count = processor_count();
  return count != 0 ? static_cast<int>(count) : HEDDLE_REAL(get_nprocs)();
}

int get_nprocs_conf() noexcept {
  return processor_count() != 0 ? get_nprocs() : HEDDLE_REAL(get_nprocs_conf)();
}

long sysconf(int name) noexcept {
  if (name == _SC_NPROCESSORS_ONLN) return get_nprocs();
  return name == _SC_NPROCESSORS_CONF ? get_nprocs_conf() : HEDDLE_REAL(sysconf)(name);
}

int sched_getaffinity(pid_t id, std::size_t size, cpu_set_t* set) noexcept {
  const std::uint32_t count = processor_count();
  if (count == 0) return HEDDLE_REAL(sched_getaffinity)(id, size, set);
  const Call call;
  return through_errno(
      get_affinity(call ? thread_with_system_id(*call, id) : nullptr, count, size, set));
}

int pthread_getaffinity_np(pthread_t id, std::size_t size, cpu_set_t* set) noexcept {
  const std::uint32_t count = processor_count();
  if (count == 0) return HEDDLE_REAL(pthread_getaffinity_np)(id, size, set);
  const Call call;
  return get_affinity(call ? call->runtime.find_thread(id) : nullptr, count, size, set);
}

int sched_setaffinity(pid_t id, std::size_t size, const cpu_set_t* set) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(sched_setaffinity)(id, size, set);
  return through_errno(set_affinity(
      thread_with_system_id(*call, id == getpid() && !call->runtime.runs_whole_program() ? 0 : id),
      size, set));
}

int pthread_setaffinity_np(pthread_t id, std::size_t size, const cpu_set_t* set) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(pthread_setaffinity_np)(id, size, set);
  return set_affinity(call->runtime.find_thread(id), size, set);
}

int getcpu(unsigned* processor, unsigned* node) noexcept {
  const std::uint32_t count = this_thread != nullptr ? processor_count() : 0;
  if (count == 0) return HEDDLE_REAL(getcpu)(processor, node);
  if (processor != nullptr) *processor = processor_of(*this_thread, count);
  if (node != nullptr) *node = 0;
  return 0;
}

int sched_getcpu() noexcept {
  unsigned processor = 0;
  return getcpu(&processor, nullptr) == 0 ? static_cast<int>(processor) : -1;
}

}  // extern "C"
