#include "record/symbolizer.hpp"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/format.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <boost/core/demangle.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/descriptors.hpp"

namespace heddle::detail {
namespace {

// Unlike the standard search, this never asks a debuginfod server.
int no_separate_debuginfo(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*,
                          GElf_Word, char**) {
  return -1;
}

/// The file stays open while runs are forked, whose descriptors must get their usual numbers.
int open_module(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, char** file,
                Elf** elf) {
  const int descriptor = dwfl_linux_proc_find_elf(module, data, name, base, file, elf);
  return descriptor < 0 ? descriptor : moved_out_of_the_way(descriptor);
}

constexpr Dwfl_Callbacks callbacks{open_module, no_separate_debuginfo, nullptr, nullptr};

std::string demangled(const char* symbol) {
  if (symbol == nullptr) return "?";
  return symbol[0] == '_' ? boost::core::demangle(symbol) : symbol;
}

const char* text_of(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute value;
  return dwarf_formstring(dwarf_attr_integrate(&die, attribute, &value));
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&die, attribute, &value), &number);
  return number;
}

/// Clang writes no address table, so the units are searched one by one.
Dwarf_Die* unit_at(Dwfl_Module* module, Dwarf_Addr address, Dwarf_Addr& bias) {
  Dwarf_Die* unit = nullptr;
  while ((unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr) {
    if (dwarf_haspc(unit, address - bias) > 0) break;
  }
  return unit;
}

using Functions = std::map<std::uintptr_t, Symbolizer::Function>;

/// The code of a lambda hangs below entries that do not cover it, which `dwarf_getscopes` omits.
void index_functions(Dwarf_Die& parent, Functions& functions) {
  Dwarf_Die die;
  if (dwarf_child(&parent, &die) != 0) return;
  do {
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_inlined_subroutine) continue;
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0;
         tag == DW_TAG_subprogram && (next = dwarf_ranges(&die, next, &base, &begin, &end)) > 0;)
      functions.try_emplace(end, Symbolizer::Function{begin, dwarf_dieoffset(&die)});
    index_functions(die, functions);
  } while (dwarf_siblingof(&die, &die) == 0);
}

/// Appends the inlined calls that cover `address`, outermost first.
void find_inlined(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die die;
  if (dwarf_child(&parent, &die) != 0) return;
  do {
    if (dwarf_haspc(&die, address) <= 0) continue;
    if (dwarf_tag(&die) == DW_TAG_inlined_subroutine) calls.push_back(die);
    return find_inlined(die, address, calls);
  } while (dwarf_siblingof(&die, &die) == 0);
}

std::string full_path(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return "";
  const char* folder = text_of(unit, DW_AT_comp_dir);
  return (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
}

std::vector<SourceFrame> look_up(Dwfl_Module* module, Dwarf_Addr address,
                                 std::map<const void*, Functions>& units) {
  const std::string outermost = demangled(dwfl_module_addrname(module, address));
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = unit_at(module, address, bias);
  Dwarf_Line* line = unit != nullptr ? dwarf_getsrc_die(unit, address - bias) : nullptr;
  if (line == nullptr) return {{outermost, "", 0}};

  std::vector<SourceFrame> frames{
      {outermost, full_path(*unit, dwarf_linesrc(line, nullptr, nullptr))}};
  dwarf_lineno(line, &frames.back().line);
  std::vector<Dwarf_Die> calls;
  Dwarf_Files* files = nullptr;
  const auto [functions, is_new] = units.try_emplace(unit->addr);
  if (is_new) index_functions(*unit, functions->second);
  const auto function = functions->second.upper_bound(address - bias);
  if (Dwarf_Die die;
      function != functions->second.end() && function->second.begin <= address - bias &&
      dwarf_getsrcfiles(unit, &files, nullptr) == 0 &&
      dwarf_offdie(dwarf_cu_getdwarf(unit->cu), function->second.entry, &die) != nullptr)
    find_inlined(die, address - bias, calls);
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    const char* linkage = text_of(*call, DW_AT_linkage_name);
    frames.back().function = demangled(linkage != nullptr ? linkage : text_of(*call, DW_AT_name));
    const char* file = dwarf_filesrc(files, number_of(*call, DW_AT_call_file), nullptr, nullptr);
    frames.push_back(
        {outermost, full_path(*unit, file), static_cast<int>(number_of(*call, DW_AT_call_line))});
  }
  return frames;
}

/// Zeroed variables may lie past the part of a module that is mapped from its file.
Dwfl_Module* module_around(Dwfl* session, std::uintptr_t address) {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(address), &found) == 0) return nullptr;
  return dwfl_addrmodule(session, reinterpret_cast<std::uintptr_t>(found.dli_fbase));
}

}  // namespace

bool SourceFrame::is_heddles() const {
  if (file.empty()) return function.find("heddle::") != std::string::npos;
  const auto within = [&](std::string_view folder) {
    return file.starts_with(HEDDLE_SOURCE_DIR + std::string(folder));
  };
  constexpr std::array folders{"/sim/",       "/traces/",    "/properties/",
                               "/scenarios/", "/tools/cli/", "/tools/exec/"};
  return file.find("/include/heddle/") != std::string::npos ||
         (std::ranges::any_of(folders, within) && !file.ends_with("_test.cpp"));
}

bool SourceFrame::is_standard() const {
  return file.find("/c++/") != std::string::npos && (file.find("/include/") != std::string::npos);
}

bool SourceFrame::is_users() const {
  return line != 0 && !is_heddles() && !is_standard() && !file.starts_with("/usr/include/") &&
         !file.starts_with("/usr/lib/");
}

std::string SourceFrame::location() const {
  return fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
}

Symbolizer::Symbolizer() : session_(dwfl_begin(&callbacks)) {
  if (session_ == nullptr) return;
  dwfl_linux_proc_report(session_, getpid());
  dwfl_report_end(session_, nullptr, nullptr);
}

Symbolizer::~Symbolizer() { dwfl_end(session_); }

const std::vector<SourceFrame>& Symbolizer::frames_at(std::uintptr_t address) {
  const auto [entry, added] = known_.try_emplace(address);
  // A return address lies just past the call, perhaps on the next line.
  if (Dwfl_Module* module = added ? dwfl_addrmodule(session_, address - 1) : nullptr) {
    entry->second = look_up(module, address - 1, units_);
  }
  return entry->second;
}

const SourceFrame* Symbolizer::users_frame(const Backtrace& backtrace) {
  for (const std::uintptr_t address : backtrace) {
    for (const SourceFrame& frame : frames_at(address)) {
      if (frame.is_users()) return &frame;
    }
  }
  return nullptr;
}

std::string Symbolizer::module_at(std::uintptr_t address) {
  Dwfl_Module* module = module_around(session_, address);
  if (module == nullptr) return "";
  return dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
}

std::string Symbolizer::variable_at(std::uintptr_t address) {
  Dwfl_Module* module = module_around(session_, address);
  if (module == nullptr) return "";
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name =
      dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr);
  return name != nullptr && offset < symbol.st_size ? demangled(name) : "";
}

std::string Symbolizer::build_id() {
  Dwfl_Module* program = dwfl_addrmodule(session_, getauxval(AT_ENTRY));
  GElf_Addr address = 0;
  if (program == nullptr || dwfl_module_getelf(program, &address) == nullptr) return "";
  const unsigned char* bytes = nullptr;
  const int size = dwfl_module_build_id(program, &bytes, &address);
  std::string id;
  for (int index = 0; index < size; ++index) id += fmt::format("{:02x}", bytes[index]);
  return id;
}

}  // namespace heddle::detail
