#include "record/linked_files.hpp"

#include <elfutils/libdwfl.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace heddle::detail {
namespace {

struct LinkedFile {
  std::filesystem::path name;
  bool is_instrumented = false;
  bool is_heddles = false;
};

/// In a symbol table, the name of each file is followed by its local symbols.
std::vector<LinkedFile> read_linked_files() {
  static constexpr Dwfl_Callbacks only_this_file{nullptr, [](auto...) { return -1; },
                                                 dwfl_offline_section_address, nullptr};
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&only_this_file), dwfl_end);
  Dwfl_Module* module =
      session ? dwfl_report_offline(session.get(), "", "/proc/self/exe", -1) : nullptr;
  const int locals = module != nullptr ? dwfl_module_getsymtab_first_global(module) : 0;

  std::vector<LinkedFile> files;
  for (int index = 1; index < locals; ++index) {
    GElf_Sym symbol;
    const char* text = dwfl_module_getsym(module, index, &symbol, nullptr);
    if (text == nullptr) continue;
    const std::string_view name = text;
    if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) {
      files.push_back({name});
    } else if (!files.empty()) {
      // The constructor that calls __tsan_init, as GCC and Clang name it.
      files.back().is_instrumented |= name.find("_sub_I_00099_") != std::string_view::npos ||
                                      name.starts_with("tsan.module_ctor");
      files.back().is_heddles |= name.starts_with("_ZN6heddle6detail");
    }
  }
  return files;
}

bool is_users_source(const std::filesystem::path& file) {
  constexpr std::array extensions{".c", ".cc", ".cpp", ".cxx", ".c++", ".C"};
  // What glibc, libgcc and compiler-rt put into an executable, and a static {fmt}.
  constexpr std::array runtime_files{
      "abi-note.c",     "at_quick_exit.c",  "atexit.c",
      "cpuinfo.c",      "crtbegin.c",       "crtend.c",
      "crtfastmath.c",  "crtstuff.c",       "format.cc",
      "init.c",         "libgcc2.c",        "os.cc",
      "static-reloc.c", "pthread_atfork.c", "stack_chk_fail_local.c"};
  // Nor is a test framework what its users test.
  const std::string name = file.filename();
  if (name.starts_with("gtest") || name.starts_with("gmock") || name.starts_with("catch_"))
    return false;
  return std::ranges::count(extensions, file.extension().string()) != 0 &&
         std::ranges::count(runtime_files, name) == 0;
}

}  // namespace

std::set<std::string> uninstrumented_linked_files() {
  std::vector<LinkedFile> files = read_linked_files();
  if (std::ranges::none_of(files, &LinkedFile::is_instrumented)) return {};
  std::erase_if(files, [](const LinkedFile& file) {
    return file.is_instrumented || !is_users_source(file.name);
  });

  // heddle is linked as one object, so its files lie together, those without local symbols too.
  const auto first = std::ranges::find_if(files, &LinkedFile::is_heddles);
  const auto last =
      std::find_if(files.rbegin(), files.rend(), std::mem_fn(&LinkedFile::is_heddles));
  if (first != files.end()) files.erase(first, last.base());

  std::set<std::string> names;
  for (const LinkedFile& file : files) names.insert(file.name.filename());
  return names;
}

}  // namespace heddle::detail
