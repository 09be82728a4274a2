#include "exec/process_changes.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <span>
#include <utility>

namespace heddle::detail {
namespace {

using plain::Registers;
using plain::unwatched_system_call;

/// Calls that leave the process as it was. A change that they make to a file stays after a forked
/// run as well.
// clang-format off
constexpr std::array harmless_calls{
    SYS_access, SYS_clock_getres, SYS_clock_gettime, SYS_clock_nanosleep, SYS_faccessat,
    SYS_faccessat2, SYS_fadvise64, SYS_fdatasync, SYS_fstat, SYS_fstatfs, SYS_fsync, SYS_futex,
    SYS_getcpu, SYS_getcwd, SYS_getegid, SYS_geteuid, SYS_getgid, SYS_getgroups, SYS_getitimer,
    SYS_getpgid, SYS_getpgrp, SYS_getpriority, SYS_getrandom, SYS_getresgid, SYS_getresuid,
    SYS_getrlimit, SYS_getrusage, SYS_getsid, SYS_getsockopt, SYS_gettimeofday, SYS_getuid,
    SYS_kcmp, SYS_link, SYS_linkat, SYS_lstat, SYS_mincore, SYS_mkdir, SYS_mkdirat, SYS_msync,
    SYS_nanosleep, SYS_newfstatat, SYS_poll, SYS_ppoll, SYS_pread64, SYS_process_vm_readv,
    SYS_readlink, SYS_readlinkat, SYS_rename, SYS_renameat, SYS_renameat2, SYS_rmdir,
    SYS_rt_sigpending, SYS_rt_sigprocmask, SYS_rt_sigtimedwait, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_sched_yield, SYS_stat, SYS_statfs, SYS_statx, SYS_symlink, SYS_symlinkat, SYS_sysinfo,
    SYS_time, SYS_timer_gettime, SYS_timer_settime, SYS_times, SYS_uname, SYS_unlink, SYS_unlinkat};
// clang-format on

std::uintptr_t end_of(std::uintptr_t begin, std::size_t size) {
  constexpr std::uintptr_t page_size = 4096;
  return (begin + size + page_size - 1) & ~(page_size - 1);
}

}  // namespace

long ProcessChanges::on_system_call(long number, const Registers& arguments) {
  before_call(number, arguments);
  const long result = plain::heddle_system_call(number, arguments.data());
  // A call that has failed has done nothing, unless it works its way through a range.
  if (result >= 0 || number == SYS_mprotect || number == SYS_madvise)
    after_call(number, arguments, result);
  return result;
}

void ProcessChanges::before_call(long number, const Registers& arguments) {
  if (number == SYS_sigaltstack && arguments[0].value != 0 && !signal_stack_)
    unwatched_system_call(SYS_sigaltstack, 0, &signal_stack_.emplace());
  const int signal = arguments[0];
  if (number != SYS_rt_sigaction || arguments[1].value == 0 || signal < 1 ||
      signal > std::ssize(actions_) || (changed_signals_ & plain::signal_bit(signal)) != 0)
    return;
  changed_signals_ |= plain::signal_bit(signal);
  unwatched_system_call(SYS_rt_sigaction, signal, 0, &actions_[signal - 1],
                        sizeof changed_signals_);
}

void ProcessChanges::after_call(long number, const Registers& arguments, long result) {
  const int first = arguments[0];
  switch (number) {
    case SYS_rt_sigaction:
    case SYS_sigaltstack:
      return;
    case SYS_getpid:
    case SYS_getppid:
    case SYS_gettid:
      is_tied_to_process_ = true;
      return;
    case SYS_open:
    case SYS_openat:
    case SYS_creat:
    case SYS_dup:
    case SYS_memfd_create:
      return add_descriptor(result);
    case SYS_close:
      has_lasting_change_ |= !is_new_descriptor(first);
      if (is_new_descriptor(first)) descriptors_.reset(first);
      return;
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_lseek:
    case SYS_getdents64:
    case SYS_ftruncate:
      has_lasting_change_ |= first > STDERR_FILENO && !is_new_descriptor(first);
      return;
    case SYS_fcntl:
      return after_fcntl(arguments, result);
    case SYS_ioctl:
      has_lasting_change_ |= arguments[1].value != TCGETS && arguments[1].value != TIOCGWINSZ;
      return;
    case SYS_prctl:
      // heddle lifts the trap of the time stamp counter for each reading of its own.
      has_lasting_change_ |= first != PR_SET_TSC && first != PR_GET_NAME;
      return;
    case SYS_prlimit64:
      has_inherited_change_ |= arguments[2].value != 0;
      return;
    case SYS_chdir:
    case SYS_umask:
    case SYS_brk:
      has_inherited_change_ = true;
      return;
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_madvise:
      return after_memory_call(number, arguments, result);
    default:
      has_lasting_change_ |= std::ranges::count(harmless_calls, number) == 0;
  }
}

void ProcessChanges::after_memory_call(long number, const Registers& arguments, long result) {
  const std::uintptr_t address = arguments[0];
  const std::size_t size = arguments[1];
  if (number == SYS_mmap) {
    const int flags = arguments[3];
    is_tied_to_process_ |= (flags & MAP_SHARED) != 0;
    if ((flags & MAP_FIXED) == 0) return add_mapping(static_cast<std::uintptr_t>(result), size);
  }
  if (number == SYS_madvise) {
    const int advice = arguments[2];
    is_tied_to_process_ |= advice == MADV_DONTFORK || advice == MADV_WIPEONFORK;
  }
  if (mapping_around(address, size) == nullptr ||
      (number == SYS_mremap && (arguments[3].as<int>() & ~MREMAP_MAYMOVE) != 0)) {
    has_inherited_change_ = true;
    return;
  }
  if (number == SYS_munmap || number == SYS_mremap) remove_mapping(address, size);
  if (number == SYS_mremap) add_mapping(static_cast<std::uintptr_t>(result), arguments[2]);
}

void ProcessChanges::after_fcntl(const Registers& arguments, long result) {
  const int command = arguments[1];
  if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) return add_descriptor(result);
  has_lasting_change_ |=
      command != F_GETFD && command != F_GETFL && !is_new_descriptor(arguments[0]);
}

void ProcessChanges::add_descriptor(long descriptor) {
  if (std::cmp_less(descriptor, descriptors_.size())) {
    descriptors_.set(static_cast<std::size_t>(descriptor));
  } else {
    has_lasting_change_ = true;
  }
}

bool ProcessChanges::is_new_descriptor(int descriptor) const {
  return descriptor >= 0 && std::cmp_less(descriptor, descriptors_.size()) &&
         descriptors_[descriptor];
}

void ProcessChanges::add_mapping(std::uintptr_t begin, std::size_t size) {
  has_inherited_change_ |= mapping_count_ == mappings_.size();
  if (size != 0 && mapping_count_ < mappings_.size())
    mappings_[mapping_count_++] = {begin, end_of(begin, size)};
}

ProcessChanges::Mapping* ProcessChanges::mapping_around(std::uintptr_t begin, std::size_t size) {
  for (Mapping& mapping : std::span(mappings_).first(mapping_count_)) {
    if (mapping.begin <= begin && end_of(begin, size) <= mapping.end) return &mapping;
  }
  return nullptr;
}

void ProcessChanges::remove_mapping(std::uintptr_t begin, std::size_t size) {
  Mapping* place = mapping_around(begin, size);
  const Mapping whole = std::exchange(*place, mappings_[--mapping_count_]);
  add_mapping(whole.begin, begin - whole.begin);
  add_mapping(end_of(begin, size), whole.end - end_of(begin, size));
}

bool ProcessChanges::undo() const {
  if (has_lasting_change_ || has_inherited_change_) return false;
  if (signal_stack_ && unwatched_system_call(SYS_sigaltstack, &*signal_stack_) != 0) return false;
  for (std::uint64_t left = changed_signals_; left != 0; left &= left - 1) {
    const int index = std::countr_zero(left);
    unwatched_system_call(SYS_rt_sigaction, index + 1, &actions_[index], 0, sizeof left);
  }
  for (const Mapping& mapping : std::span(mappings_).first(mapping_count_))
    unwatched_system_call(SYS_munmap, mapping.begin, mapping.end - mapping.begin);
  for (std::size_t index = 0, left = descriptors_.count(); left != 0; ++index) {
    if (!descriptors_[index]) continue;
    unwatched_system_call(SYS_close, index);
    --left;
  }
  return true;
}

}  // namespace heddle::detail
