#include "exec/snapshot.hpp"

#include <asm/prctl.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <charconv>
#include <csignal>
#include <span>
#include <string_view>

#include "base/descriptors.hpp"
#include "base/rng.hpp"
#include "plain/raw_system_call.hpp"

// Between the stop and the return from `take`, memory is frozen or half restored. So that code uses
// nothing but `Workspace`, and calls no library.
namespace heddle::detail::snapshot {
namespace {

namespace context = boost::context::detail;
using plain::unwatched_system_call;

constexpr std::size_t page_size = 4096;
/// A run that writes more gets a fork, whose cost is then small beside its own.
constexpr std::size_t most_pages = 8192;
constexpr int wants_new_fork = 77;  ///< An exit status.

using Page = std::array<std::uint64_t, page_size / sizeof(std::uint64_t)>;

struct Range {
  std::uintptr_t begin;
  std::uintptr_t end;
};

struct WrittenPage {
  std::uintptr_t address;
  const Page* original;  ///< Null for a page of zeros.
};

/// The only memory that is not put back. All of it begins as zeros.
struct Workspace {
  context::fcontext_t stopped;
  void* thread_pointer;
  std::uint64_t signal_mask;
  bool is_new_fork;
  long original_process;  ///< A socket on which it gives a page for each address.
  long page_map;
  long faults;  ///< When the written pages were last looked for.
  std::size_t range_count;
  std::size_t page_count;
  std::size_t copy_count;

  std::array<Range, 8192> ranges;  ///< Those that are writable and private.
  std::array<WrittenPage, most_pages> pages;
  std::array<std::uintptr_t, 2 * most_pages> known;  ///< A hash set of their addresses.
  std::array<std::uint64_t, 8192> entries;           ///< Of the page map.
  alignas(page_size) std::array<std::byte, std::size_t{64} << 10> stack;
  std::array<Page, most_pages + 1> copies;
};

Workspace* workspace = nullptr;

[[noreturn]] void exit_with(int status) {
  unwatched_system_call(SYS_exit_group, status);
  __builtin_trap();
}

/// `number` is that of `read` or `write`.
bool transfer(long number, long descriptor, void* data, std::size_t size) {
  for (auto* bytes = static_cast<std::byte*>(data); size != 0;) {
    const long done = unwatched_system_call(number, descriptor, bytes, size);
    if (done <= 0) return false;
    bytes += done;
    size -= static_cast<std::size_t>(done);
  }
  return true;
}

long move_out_of_the_way(long descriptor) {
  const long moved =
      unwatched_system_call(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, first_own_descriptor);
  unwatched_system_call(SYS_close, descriptor);
  return moved;
}

void block_signals(std::uint64_t* earlier) {
  const std::uint64_t all = UINT64_MAX;
  unwatched_system_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, earlier, sizeof all);
}

/// False if they are too many, or cannot be read.
bool find_writable_ranges(Workspace& space) {
  const long maps = unwatched_system_call(SYS_open, "/proc/self/maps", O_RDONLY);
  const std::span room(reinterpret_cast<char*>(space.copies.data()), sizeof space.copies);
  std::size_t size = 0;
  long got = 0;
  while ((got = unwatched_system_call(SYS_read, maps, &room[size], room.size() - size)) > 0)
    size += static_cast<std::size_t>(got);
  unwatched_system_call(SYS_close, maps);

  const auto own_begin = reinterpret_cast<std::uintptr_t>(&space);
  const std::uintptr_t own_end = own_begin + sizeof space;
  for (std::string_view rest(room.data(), size); !rest.empty();
       rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1)) {
    Range range{};
    const char* dash = std::from_chars(rest.begin(), rest.end(), range.begin, 16).ptr;
    const char* rights = std::from_chars(dash + 1, rest.end(), range.end, 16).ptr + 1;
    if (rights[1] != 'w' || rights[3] != 'p') continue;
    for (const Range part : {Range{range.begin, std::min(range.end, own_begin)},
                             Range{std::max(range.begin, own_end), range.end}}) {
      if (space.range_count == space.ranges.size()) return false;
      if (part.begin < part.end) space.ranges[space.range_count++] = part;
    }
  }
  return got == 0;
}

/// False if the page cannot be had.
bool add_written_page(Workspace& space, std::uintptr_t address) {
  std::size_t slot = address * golden_gamma >> 50;
  static_assert(sizeof space.known / sizeof address == 1 << (64 - 50));
  for (; space.known[slot] != 0; slot = (slot + 1) % space.known.size()) {
    if (space.known[slot] == address) return true;
  }
  Page& copy = space.copies[space.copy_count];
  if (space.page_count == most_pages ||
      !transfer(SYS_write, space.original_process, &address, sizeof address) ||
      !transfer(SYS_read, space.original_process, &copy, sizeof copy))
    return false;
  const bool has_data = std::ranges::any_of(copy, [](std::uint64_t word) { return word != 0; });
  space.copy_count += has_data ? 1 : 0;
  space.known[slot] = address;
  space.pages[space.page_count++] = {address, has_data ? &copy : nullptr};
  return true;
}

/// By an entry of /proc/self/pagemap.
bool may_have_been_written(std::uint64_t entry) {
  constexpr std::uint64_t present = std::uint64_t{1} << 63;
  constexpr std::uint64_t swapped = std::uint64_t{1} << 62;
  constexpr std::uint64_t of_a_file = std::uint64_t{1} << 61;
  constexpr std::uint64_t guard = std::uint64_t{1} << 58;
  constexpr std::uint64_t exclusive = std::uint64_t{1} << 56;
  return (entry & (present | of_a_file | exclusive)) == (present | exclusive) ||
         (entry & (swapped | guard)) == swapped;
}

long count_faults() {
  rusage usage;  // NOLINT(cppcoreguidelines-pro-type-member-init): clearing it may call memset.
  unwatched_system_call(SYS_getrusage, RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

/// False if they are too many, or Linux will not tell.
bool find_written_pages(Workspace& space) {
  // The first write to a page is a fault.
  const long faults = count_faults();
  if (faults == space.faults && space.page_count != 0) return true;
  if (faults - space.faults > long{most_pages}) return false;
  for (const Range& range : std::span(space.ranges).first(space.range_count)) {
    for (std::uintptr_t address = range.begin; address < range.end;) {
      const std::span entries =
          std::span(space.entries)
              .first(std::min((range.end - address) / page_size, space.entries.size()));
      if (unwatched_system_call(SYS_pread64, space.page_map, entries.data(), entries.size_bytes(),
                                address / page_size * sizeof entries[0]) !=
          static_cast<long>(entries.size_bytes()))
        return false;
      for (const std::uint64_t entry : entries) {
        if (entry != 0 && may_have_been_written(entry) && !add_written_page(space, address))
          return false;
        address += page_size;
      }
    }
  }
  space.faults = count_faults();
  // A stack at least has been written.
  return space.page_count != 0;
}

void put_back(const WrittenPage& page) {
  std::uintptr_t to = page.address;
  const Page* from = page.original;
  std::size_t size = page_size;
  if (from != nullptr) {
    asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
  } else {
    asm volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
  }
}

[[noreturn]] void resume(Workspace& space) {
  context::jump_fcontext(space.stopped, nullptr);
  __builtin_trap();
}

void restore_and_resume(context::transfer_t from) {
  Workspace& space = *static_cast<Workspace*>(from.data);
  if (!find_written_pages(space)) exit_with(wants_new_fork);
  for (const WrittenPage& page : std::span(space.pages).first(space.page_count)) put_back(page);
  unwatched_system_call(SYS_arch_prctl, ARCH_SET_FS, space.thread_pointer);
  resume(space);
}

/// Returns when the fork has closed its socket.
void hand_out_pages(long socket) {
  std::uintptr_t address = 0;
  while (transfer(SYS_read, socket, &address, sizeof address) &&
         transfer(SYS_write, socket, reinterpret_cast<void*>(address), page_size)) {
  }
}

void keep_forking(context::transfer_t from) {
  Workspace& space = *static_cast<Workspace*>(from.data);
  space.stopped = from.fctx;
  space.is_new_fork = true;
  const long own_id = unwatched_system_call(SYS_getpid);
  while (true) {
    std::array<int, 2> ends{};
    if (unwatched_system_call(SYS_socketpair, AF_UNIX, SOCK_STREAM, 0, &ends) != 0) exit_with(1);
    const long child = unwatched_system_call(SYS_clone, 0);
    if (child < 0) exit_with(1);
    unwatched_system_call(SYS_close, ends[child == 0 ? 0 : 1]);
    if (child == 0) {
      unwatched_system_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
      if (unwatched_system_call(SYS_getppid) != own_id) exit_with(1);
      space.original_process = move_out_of_the_way(ends[1]);
      space.page_map =
          move_out_of_the_way(unwatched_system_call(SYS_open, "/proc/self/pagemap", O_RDONLY));
      resume(space);
    }
    hand_out_pages(ends[0]);
    unwatched_system_call(SYS_close, ends[0]);
    int status = 0;
    unwatched_system_call(SYS_wait4, child, &status, __WALL, 0);
    if (status != W_EXITCODE(wants_new_fork, 0)) exit_with(0);
  }
}

void go_to_own_stack(void (*entry)(context::transfer_t)) {
  auto& stack = workspace->stack;
  context::jump_fcontext(context::make_fcontext(stack.data() + stack.size(), stack.size(), entry),
                         workspace);
}

}  // namespace

void take(const std::function<void()>& after_fork) {
  // Far from all else, where no stray write is likely to land.
  constexpr std::uintptr_t place = std::uintptr_t{0x1f} << 40;
  const long address =
      unwatched_system_call(SYS_mmap, place, sizeof(Workspace), PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address < 0) exit_with(1);
  workspace = reinterpret_cast<Workspace*>(address);
  block_signals(&workspace->signal_mask);
  workspace->thread_pointer = __builtin_thread_pointer();
  if (!find_writable_ranges(*workspace)) exit_with(1);
  go_to_own_stack(keep_forking);
  if (std::exchange(workspace->is_new_fork, false)) after_fork();
}

void unblock_signals() {
  const std::uint64_t& mask = workspace->signal_mask;
  unwatched_system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
}

void restore() {
  block_signals(nullptr);
  go_to_own_stack(restore_and_resume);
  __builtin_trap();
}

void discard() { exit_with(wants_new_fork); }

void end() { exit_with(0); }

}  // namespace heddle::detail::snapshot
