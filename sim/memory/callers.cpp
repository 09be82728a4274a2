#include "memory/callers.hpp"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <string_view>
#include <vector>

#include "memory/dynamic_symbols.hpp"
#include "memory/modules.hpp"

// A second name for `__tsan_func_entry`, which the compiler would take for its builtin.
extern "C" void heddle_function_entry(void*) asm("__tsan_func_entry");

namespace heddle::detail {
namespace {

enum class CodeKind : std::uint8_t {
  foreign,
  instrumented,
  /// A function that the C++ library exports, and that touches only what it is given.
  library_entry,
  library_inside,  ///< One that the C++ library does not export.
};

struct CallerFacts {
  CodeKind kind;
  /// For the C++ library: how far up the stack the next return address lies. 0 if that varies.
  std::uint16_t frame_words;
};

struct ExportedFunction {
  std::uintptr_t begin, end;
  bool is_entry;
};

struct CxxLibraryIndex {
  std::vector<const link_map*> modules;
  std::vector<ExportedFunction> functions;  ///< Sorted.
};

std::atomic<const CxxLibraryIndex*> cxx_library{nullptr};

/// Locales, exceptions and the strings of the old ABI share their insides, and so are left out.
bool touches_only_arguments(std::string_view name) {
  constexpr auto owners = std::to_array<std::string_view>(
      {// libstdc++
       "St7__cxx1112basic_stringI", "St7__cxx1115basic_stringbufI",
       "St7__cxx1118basic_stringstreamI", "St7__cxx1119basic_ostringstreamI",
       "St7__cxx1119basic_istringstreamI", "St15basic_streambufI", "St13basic_filebufI",
       "St12__basic_fileI", "So", "Si", "St13basic_ostreamI", "St13basic_istreamI",
       "St16__ostream_insertI", "StlsI", "StrsI", "St4endlI", "St5flushI", "St7getlineI",
       // libc++
       "St3__112basic_stringI", "St3__115basic_stringbufI", "St3__115basic_streambufI",
       "St3__113basic_ostreamI", "St3__113basic_istreamI", "St3__1plI"});
  if (!name.starts_with("_Z")) return false;
  if (name.starts_with("_ZStplI")) return name.find("__cxx11") != std::string_view::npos;
  name.remove_prefix(name.starts_with("_ZNK") ? 4 : name.starts_with("_ZN") ? 3 : 2);
  return std::ranges::any_of(owners,
                             [&](std::string_view owner) { return name.starts_with(owner); });
}

/// The executable also holds heddle and any static library. Each instrumented function that makes
/// calls begins with a call of `__tsan_func_entry`, and no other does.
bool lies_in_instrumented_function(std::uintptr_t pc) {
  constexpr unsigned char call_opcode = 0xe8;
  constexpr std::uintptr_t call_size = 5;
  const auto begin =
      reinterpret_cast<std::uintptr_t>(_Unwind_FindEnclosingFunction(reinterpret_cast<void*>(pc)));
  for (std::uintptr_t at = begin; begin != 0 && at + call_size <= pc; ++at) {
    const auto* code = reinterpret_cast<const unsigned char*>(at);
    std::int32_t distance = 0;
    std::memcpy(&distance, code + 1, sizeof distance);
    if (*code == call_opcode && at + call_size + static_cast<std::uintptr_t>(distance) ==
                                    reinterpret_cast<std::uintptr_t>(&heddle_function_entry))
      return true;
  }
  return false;
}

CodeKind kind_of_code(std::uintptr_t pc) {
  if (is_in_executable(pc))
    return lies_in_instrumented_function(pc) ? CodeKind::instrumented : CodeKind::foreign;
  if (is_instrumented(pc)) return CodeKind::instrumented;
  const CxxLibraryIndex* library = cxx_library;
  dl_find_object found{};
  if (library == nullptr || _dl_find_object(reinterpret_cast<void*>(pc), &found) != 0 ||
      std::ranges::count(library->modules, found.dlfo_link_map) == 0)
    return CodeKind::foreign;
  const auto next = std::ranges::lower_bound(library->functions, pc, {}, &ExportedFunction::begin);
  if (next == library->functions.begin() || pc > std::prev(next)->end)
    return CodeKind::library_inside;
  return std::prev(next)->is_entry ? CodeKind::library_entry : CodeKind::foreign;
}

struct FrameAbove {
  const std::uintptr_t* slot;
  const std::uintptr_t* next_slot = nullptr;
  std::uintptr_t frame_pointer = 0;

  /// Only a function with a frame pointer can have a frame whose size varies.
  [[nodiscard]] bool has_fixed_size() const {
    return next_slot != nullptr && frame_pointer != reinterpret_cast<std::uintptr_t>(next_slot - 1);
  }
};

FrameAbove unwind_above(const std::uintptr_t* slot) {
  FrameAbove frame{slot};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        constexpr int rbp = 6;
        auto& found = *static_cast<FrameAbove*>(data);
        const auto* here = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context)) - 1;
        if (here == found.slot) found.frame_pointer = _Unwind_GetGR(context, rbp);
        if (here <= found.slot) return _URC_NO_REASON;
        found.next_slot = here;
        return _URC_END_OF_STACK;
      },
      &frame);
  return frame;
}

/// Each entry holds a return address above 16 bits of `CallerFacts`. OS threads share it.
std::array<std::atomic<std::uint64_t>, 1024> known_callers;

CallerFacts facts_of(const std::uintptr_t* slot) {
  constexpr std::uint64_t most_words = 1 << 14;
  constexpr std::size_t probes = 4;
  const std::uintptr_t pc = *slot;
  const auto entry = [&](std::size_t probe) -> std::atomic<std::uint64_t>& {
    return known_callers[(pc + probe) % known_callers.size()];
  };
  std::size_t unused = 0;
  for (std::size_t probe = 0; probe < probes; ++probe) {
    const std::uint64_t known = entry(probe).load(std::memory_order_relaxed);
    if (known >> 16 == pc)
      return {static_cast<CodeKind>(known >> 14 & 3),
              static_cast<std::uint16_t>(known % most_words)};
    if (known != 0) continue;
    unused = probe;
    break;
  }
  CallerFacts facts{kind_of_code(pc), 0};
  if (facts.kind >= CodeKind::library_entry) {
    const FrameAbove frame = unwind_above(slot);
    if (frame.has_fixed_size() && frame.next_slot < slot + most_words)
      facts.frame_words = static_cast<std::uint16_t>(frame.next_slot - slot);
  }
  entry(unused).store(pc << 16 | static_cast<std::uint64_t>(facts.kind) << 14 | facts.frame_words,
                      std::memory_order_relaxed);
  return facts;
}

}  // namespace

void index_cxx_library() {
  if (cxx_library != nullptr) return;
  auto* index = new CxxLibraryIndex;
  each_loaded_module([&](const link_map& module) {
    const std::string_view path = module.l_name;
    if (path.find("/libstdc++.so") == std::string_view::npos &&
        path.find("/libc++.so") == std::string_view::npos)
      return;
    index->modules.push_back(&module);
    each_dynamic_symbol(module, [&](const char* name, const ElfW(Sym) & symbol) {
      if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) return;
      const std::uintptr_t begin = module.l_addr + symbol.st_value;
      index->functions.push_back({begin, begin + symbol.st_size, touches_only_arguments(name)});
    });
  });
  std::ranges::sort(index->functions, {}, &ExportedFunction::begin);
  cxx_library = index;
}

std::uintptr_t instrumented_caller(const std::uintptr_t* slot) {
  for (CodeKind callee = CodeKind::library_entry; slot != nullptr;) {
    const CallerFacts facts = facts_of(slot);
    if (facts.kind == CodeKind::foreign) break;
    if (facts.kind == CodeKind::instrumented) return callee == CodeKind::library_entry ? *slot : 0;
    callee = facts.kind;
    slot = facts.frame_words != 0 ? slot + facts.frame_words : unwind_above(slot).next_slot;
  }
  return 0;
}

}  // namespace heddle::detail
