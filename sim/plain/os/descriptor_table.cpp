#include "plain/os/descriptor_table.hpp"

#include <sys/resource.h>

#include "plain/os/real_file.hpp"
#include "plain/raw_system_call.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail::plain::os {

bool is_really_open(int descriptor) { return raw_system_call(SYS_fcntl, descriptor, F_GETFD) >= 0; }

// The machine's limit would make a verdict depend on the machine, so only the program's own counts.
long descriptor_limit() {
  constexpr rlim_t most = 1 << 20;
  rlimit limit{};
  raw_system_call(SYS_getrlimit, RLIMIT_NOFILE, &limit);
  const rlim_t inherited = this_thread->runtime.inherited_descriptor_limit();
  const bool is_own =
      limit.rlim_cur < inherited || (limit.rlim_cur > inherited && limit.rlim_cur < limit.rlim_max);
  return static_cast<long>(is_own ? std::min(limit.rlim_cur, most) : most);
}

long DescriptorTable::take_lowest_free(int least) {
  const auto is_free = [&](int number) {
    return find(number) == nullptr && !is_really_open(number);
  };
  const long limit = descriptor_limit();
  for (auto next = freed_.lower_bound(least); next != freed_.end() && *next < limit;) {
    const int number = *next;
    next = freed_.erase(next);
    if (is_free(number)) return number;
  }
  for (int number = std::max(least, first_untried_); number < limit; ++number) {
    if (number == first_untried_) ++first_untried_;
    if (is_free(number)) return number;
  }
  return -EMFILE;
}

long DescriptorTable::add(FileRef file, int flags, int least) {
  const long number = take_lowest_free(least);
  if (number < 0) return number;
  entries_.resize(std::max(entries_.size(), static_cast<std::size_t>(number) + 1));
  file->descriptor = static_cast<int>(number);
  file->last_user = &this_thread->task;
  entry(static_cast<int>(number)) = {std::move(file), (flags & O_CLOEXEC) != 0};
  return number;
}

long DescriptorTable::add_pair(FileRef first, FileRef other, int flags, int* numbers) {
  if (numbers == nullptr) return -EFAULT;
  const long one = add(std::move(first), flags);
  const long two = one < 0 ? one : add(std::move(other), flags);
  if (two < 0) {
    if (one >= 0) close(static_cast<int>(one));
    return two;
  }
  numbers[0] = static_cast<int>(one);
  numbers[1] = static_cast<int>(two);
  return 0;
}

// The real one stays open underneath, so that a check gets its standard streams back.
long DescriptorTable::put(int descriptor, FileRef file, int flags) {
  if (descriptor < 0 || descriptor >= descriptor_limit()) return -EBADF;
  entries_.resize(std::max(entries_.size(), static_cast<std::size_t>(descriptor) + 1));
  real_files_.erase(descriptor);
  if (File* replaced = find(descriptor)) replaced->on_descriptor_closed();
  file->descriptor = descriptor;
  entry(descriptor) = {std::move(file), (flags & O_CLOEXEC) != 0, is_really_open(descriptor)};
  return descriptor;
}

void DescriptorTable::close(int descriptor) {
  find(descriptor)->on_descriptor_closed();
  if (std::exchange(entry(descriptor), {}).hides_real) raw_system_call(SYS_close, descriptor);
  adopted_.erase(descriptor);
  if (descriptor < first_untried_) freed_.insert(descriptor);
}

long DescriptorTable::adopt_real(long descriptor, int least) {
  if (descriptor < 0) return descriptor;
  if (find(static_cast<int>(descriptor)) == nullptr)
    return *adopted_.insert(static_cast<int>(descriptor)).first;
  long number = take_lowest_free(least);
  const bool closes_on_exec = raw_system_call(SYS_fcntl, descriptor, F_GETFD) == FD_CLOEXEC;
  if (number >= 0)
    number = raw_system_call(SYS_dup3, descriptor, number, closes_on_exec ? O_CLOEXEC : 0);
  raw_system_call(SYS_close, descriptor);
  return number >= 0 ? *adopted_.insert(static_cast<int>(number)).first : -EMFILE;
}

void DescriptorTable::close_real_ones() const {
  for (const int descriptor : adopted_) raw_system_call(SYS_close, descriptor);
}

void DescriptorTable::forget_real(int descriptor) {
  adopted_.erase(descriptor);
  real_files_.erase(descriptor);
  if (descriptor >= 0 && descriptor < first_untried_) freed_.insert(descriptor);
}

File* DescriptorTable::real_file(int descriptor) {
  if (!is_really_open(descriptor)) return nullptr;
  FileRef& file = real_files_[descriptor];
  if (!file) file = make<RealFile>(descriptor);
  return file.get();
}

}  // namespace heddle::detail::plain::os
