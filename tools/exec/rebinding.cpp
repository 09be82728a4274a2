// Keeps the libraries that heddle calls from calling the program.
//
// The dynamic linker binds libdw's `open` or libstdc++'s `operator new` to the program's, if it has
// one. Before any initialiser runs, such entries of their global offset tables are set anew.
#include <sys/mman.h>

#include <array>
#include <string_view>

#include "exec/names.hpp"
#include "plain/loaded_module.hpp"
#include "plain/thread.hpp"

// Each of these 512 entries takes 16 bytes. It jumps to what __heddle_pick_route says for its
// number, with the arguments as they were.
asm(R"(
  .pushsection .text
  .balign 16
__heddle_junctions:
  .cfi_startproc
  .set .Ljunction, 0
  .rept 512
    mov $(.Ljunction), %r11d
    jmp .Lpick_route
    .balign 16
    .set .Ljunction, .Ljunction + 1
  .endr
.Lpick_route:
  .irp name, rax, rdi, rsi, rdx, rcx, r8, r9
    push %\name
    .cfi_adjust_cfa_offset 8
  .endr
  sub $128, %rsp
  .cfi_adjust_cfa_offset 128
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\number, 16 * \number(%rsp)
  .endr
  mov %r11, %rsi
  call __heddle_pick_route
  mov %rax, %r11
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \number(%rsp), %xmm\number
  .endr
  add $128, %rsp
  .cfi_adjust_cfa_offset -128
  .irp name, r9, r8, rcx, rdx, rsi, rdi, rax
    pop %\name
    .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
  .cfi_endproc
  .popsection
)");
extern "C" [[gnu::visibility("hidden")]] char __heddle_junctions[][16];

namespace heddle::detail {
namespace {

using plain::Definition;
using plain::LoadedModule;
using plain::ModuleRole;

/// A library's call that goes one way when heddle called the library, and another when the program
/// did.
struct Junction {
  void* for_heddle;
  void* for_program;
  /// The first argument is a block of memory, which goes back to where it came from.
  bool takes_block;
};

std::array<Junction, 512> junctions;
std::size_t junction_count = 0;

bool heddle_is_running() {
  if (plain::this_thread != nullptr) return plain::this_thread->in_runtime;
  return is_exec_host != nullptr && is_exec_host();
}

/// Null if there is no room for another.
void* add_junction(const char* name, void* for_heddle, bool takes_block = false) {
  if (junction_count == junctions.size()) return nullptr;
  junctions[junction_count] = {for_heddle, plain::find_first(name).address, takes_block};
  return __heddle_junctions[junction_count++];
}

template <class Function>
void* code_of(Function* function) {
  return reinterpret_cast<void*>(function);
}

/// For a program with its own allocator. Null if `name` is not the allocator's.
void* route_to_marked_heap(const char* name, ModuleRole caller) {
  const std::string_view text = name;
  if (text == "_Znwm" || text == "_Znam") return add_junction(name, code_of(__heddle_new));
  if (text == "_ZdlPv" || text == "_ZdlPvm" || text == "_ZdaPv" || text == "_ZdaPvm")
    return add_junction(name, code_of(marked_heap::release), true);
  // What libstdc++ gets from malloc, its callers free.
  if (caller != ModuleRole::helper) return nullptr;
  if (text == "malloc") return add_junction(name, code_of(marked_heap::allocate));
  if (text == "calloc") return add_junction(name, code_of(marked_heap::allocate_zeroed));
  if (text == "realloc") return add_junction(name, code_of(marked_heap::resize), true);
  return text == "free" ? add_junction(name, code_of(marked_heap::release), true) : nullptr;
}

bool is_allocator(std::string_view name) {
  return name == "malloc" || name == "calloc" || name == "realloc" || name == "free" ||
         name == "memalign" || name == "aligned_alloc" || name == "posix_memalign" ||
         name.starts_with("_Zn") || name.starts_with("_Zd");
}

/// Where a library's calls of `name` should go, or null if they go there already.
void* route_for(const char* name, ModuleRole caller, bool uses_marked_heap) {
  if (is_allocator(name)) return uses_marked_heap ? route_to_marked_heap(name, caller) : nullptr;
  // The program's copy of a template does the same as the library's, unless it allocates otherwise.
  if (name[0] == '_' && (!uses_marked_heap || name[1] != 'Z')) return nullptr;
  if (!program_defines(name)) return nullptr;
  const Definition usual = plain::find_outside_program(name);
  if (!usual.is_function) return nullptr;
  if (caller == ModuleRole::helper || !plain::find_first(name).is_function) return usual.address;
  return add_junction(name, usual.address);
}

void set_slot(const LoadedModule& library, void** slot, void* function) {
  constexpr std::uintptr_t page_size = 4096;
  const auto page_of = [](std::uintptr_t address) { return address & ~(page_size - 1); };
  const std::uintptr_t page = page_of(reinterpret_cast<std::uintptr_t>(slot));
  const auto& file = *reinterpret_cast<const Elf64_Ehdr*>(library.base());
  const auto* segments = reinterpret_cast<const Elf64_Phdr*>(library.base() + file.e_phoff);
  bool read_only = false;
  for (const Elf64_Phdr& segment : std::span(segments, file.e_phnum)) {
    const std::uintptr_t begin = library.base() + segment.p_vaddr;
    read_only |= segment.p_type == PT_GNU_RELRO && page >= page_of(begin) &&
                 page < page_of(begin + segment.p_memsz);
  }
  if (read_only && mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ | PROT_WRITE) != 0)
    return;
  *slot = function;
  if (read_only) mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ);
}

void rebind_libraries(int /*count*/, char** /*words*/, char** variables) {
  const bool uses_marked_heap = choose_heap(variables);
  for (auto library = LoadedModule::executable(); library; library = library.next()) {
    const ModuleRole role = library.role();
    if (role != ModuleRole::helper && role != ModuleRole::cxx_library) continue;
    library.each_slot([&](const char* name, void** slot) {
      if (void* function = route_for(name, role, uses_marked_heap))
        set_slot(library, slot, function);
    });
  }
}

[[gnu::used, gnu::section(".preinit_array")]] void (*const rebinder)(int, char**,
                                                                     char**) = rebind_libraries;

}  // namespace
}  // namespace heddle::detail

extern "C" [[gnu::visibility("hidden")]] void* __heddle_pick_route(const void* first_argument,
                                                                   std::size_t number) {
  using namespace heddle::detail;
  const Junction& junction = junctions[number];
  const bool is_heddles = junction.takes_block && first_argument != nullptr
                              ? marked_heap::owns(first_argument)
                              : heddle_is_running();
  return is_heddles ? junction.for_heddle : junction.for_program;
}
