// Mappings: their addresses, where the program leaves those to the system, and private files.
#include "plain/libc/mappings.hpp"

#include <sys/mman.h>

#include <cstdarg>

#include "plain/os/disk_calls.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

/// Whatever was known of these addresses is about other memory.
void* as_fresh_mapping(Thread& self, void* mapping, std::size_t size) {
  const auto begin = reinterpret_cast<std::uintptr_t>(mapping);
  if (mapping == MAP_FAILED) return mapping;
  self.memory.races.forget(begin, begin + size);
  self.runtime.leftovers().forget_mappings(mapping, size);
  return mapping;
}

disk::Range range_of(const void* address, std::size_t size) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  return {begin, begin + size};
}

/// Null unless the run has used private files.
disk::Mappings* file_mappings(const Thread& self) {
  os::Machine* machine = os::Machine::find(self);
  return machine != nullptr && machine->disk ? &machine->disk->files.mappings : nullptr;
}

/// A machine's shared mappings of its files end with its process. Any other may belong to a static.
void* note_mapping_of_node(Thread& self, void* mapping, std::size_t size) {
  if (self.host->is_node() && mapping != MAP_FAILED &&
      file_mappings(self)->within(range_of(mapping, size)).empty())
    self.runtime.leftovers().add_mapping(mapping, size);
  return mapping;
}

void* map_for_program(Thread& self, void* address, std::size_t size, int protection, int flags,
                      int descriptor, off_t offset) {
  if (const os::DiskFile* file = find_mapped_file(flags, descriptor)) {
    const long result = os::disk_calls::map_file(
        os::Machine::of(self), *file,
        {range_of(address, size), static_cast<std::uint64_t>(offset), protection}, flags);
    if (result < 0) errno = static_cast<int>(-result);
    return result < 0 ? MAP_FAILED : reinterpret_cast<void*>(result);
  }
  void* mapping = HEDDLE_REAL(mmap)(address, size, protection, flags, descriptor, offset);
  if (disk::Mappings* files = file_mappings(self); files != nullptr && mapping != MAP_FAILED)
    files->forget(range_of(mapping, size));
  return mapping;
}

void* remap_for_program(Thread& self, void* address, std::size_t old_size, std::size_t size,
                        int flags, void* target) {
  if (flags != MREMAP_MAYMOVE || size <= old_size)
    return HEDDLE_REAL(mremap)(address, old_size, size, flags, target);
  // It always moves, to a place that is first reserved, since a fixed target replaces what is
  // there.
  target = mmap(self.runtime.address_space().for_mapping(size), size, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (target == MAP_FAILED) return MAP_FAILED;
  void* moved = HEDDLE_REAL(mremap)(address, old_size, size, flags | MREMAP_FIXED, target);
  if (moved == MAP_FAILED) {
    munmap(target, size);
  } else {
    as_fresh_mapping(self, address, old_size);
  }
  return as_fresh_mapping(self, moved, size);
}

}  // namespace

const os::DiskFile* heddle::detail::plain::find_mapped_file(int flags, int descriptor) {
  const os::Machine* machine = os::Machine::find(*this_thread);
  return machine != nullptr && (flags & MAP_ANONYMOUS) == 0
             ? os::find_disk_file(*machine, descriptor)
             : nullptr;
}

extern "C" {

void* mmap(void* address, std::size_t size, int protection, int flags, int file,
           off_t offset) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(mmap)(address, size, protection, flags, file, offset);
  if (address == nullptr && (flags & (MAP_FIXED | MAP_32BIT)) == 0)
    address = call->runtime.address_space().for_mapping(size);
  void* mapping = map_for_program(*call, address, size, protection, flags, file, offset);
  return note_mapping_of_node(*call, as_fresh_mapping(*call, mapping, size), size);
}

void* mmap64(void* address, std::size_t size, int protection, int flags, int file,
             off64_t offset) noexcept {
  return mmap(address, size, protection, flags, file, offset);
}

void* mremap(void* address, std::size_t old_size, std::size_t size, int flags, ...) noexcept {
  std::va_list list;
  va_start(list, flags);
  void* target = (flags & MREMAP_FIXED) != 0 ? va_arg(list, void*) : nullptr;
  va_end(list);
  const Call call;
  if (!call) return HEDDLE_REAL(mremap)(address, old_size, size, flags, target);
  void* moved = remap_for_program(*call, address, old_size, size, flags, target);
  if (moved == MAP_FAILED) return moved;
  if (disk::Mappings* files = file_mappings(*call))
    files->move(range_of(address, old_size), range_of(moved, size));
  call->runtime.leftovers().forget_mappings(address, old_size);
  call->runtime.leftovers().forget_mappings(moved, size);
  return note_mapping_of_node(*call, moved, size);
}

int munmap(void* address, std::size_t size) noexcept {
  const Call call;
  const int result = HEDDLE_REAL(munmap)(address, size);
  if (!call || result != 0) return result;
  as_fresh_mapping(*call, address, size);
  if (disk::Mappings* files = file_mappings(*call)) files->forget(range_of(address, size));
  return 0;
}

}  // extern "C"
