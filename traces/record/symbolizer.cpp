#include "record/symbolizer.hpp"

#include <fmt/format.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "record/debug_info.hpp"
#include "record/variable_names.hpp"

namespace heddle::detail {
namespace {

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

std::vector<SourceFrame> look_up(DebugInfo& info, Dwarf_Addr address) {
  Dwfl_Module* module = info.module_at(address);
  if (module == nullptr) return {};
  const std::string outermost = demangled(dwfl_module_addrname(module, address));
  Unit* unit = info.unit_at(address);
  Dwarf_Line* line =
      unit != nullptr ? dwarf_getsrc_die(&unit->entry, address - unit->bias) : nullptr;
  if (line == nullptr) return {{outermost, "", 0}};

  std::vector<SourceFrame> frames{
      {outermost, full_path(unit->entry, dwarf_linesrc(line, nullptr, nullptr))}};
  dwarf_lineno(line, &frames.back().line);
  std::vector<Dwarf_Die> calls;
  Dwarf_Files* files = nullptr;
  if (std::optional<Dwarf_Die> function = unit->function_at(address);
      function && dwarf_getsrcfiles(&unit->entry, &files, nullptr) == 0)
    find_inlined(*function, address - unit->bias, calls);
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    const char* linkage = text_of(*call, DW_AT_linkage_name);
    frames.back().function = demangled(linkage != nullptr ? linkage : text_of(*call, DW_AT_name));
    const char* file =
        dwarf_filesrc(files, number_of(*call, DW_AT_call_file).value_or(0), nullptr, nullptr);
    frames.push_back({outermost, full_path(unit->entry, file),
                      static_cast<int>(number_of(*call, DW_AT_call_line).value_or(0))});
  }
  return frames;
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

bool SourceFrame::is_installed_library() const {
  return line != 0 && !is_heddles() && !is_standard() &&
         (file.starts_with("/usr/include/") || file.starts_with("/usr/lib/"));
}

bool SourceFrame::is_users() const {
  return line != 0 && !is_heddles() && !is_standard() && !is_installed_library();
}

std::string SourceFrame::location() const {
  return fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
}

Symbolizer::Symbolizer()
    : info_(std::make_unique<DebugInfo>()), variables_(std::make_unique<VariableNames>(*info_)) {}

Symbolizer::~Symbolizer() = default;

VariableFinder& Symbolizer::variables() {
  // To list a large program's units takes long, which within a run could pass for a hang.
  info_->unit_at(getauxval(AT_ENTRY));
  return *variables_;
}

const std::vector<SourceFrame>& Symbolizer::frames_at(std::uintptr_t address) {
  const auto [entry, added] = known_.try_emplace(address);
  // A return address lies just past the call, perhaps on the next line.
  if (added) entry->second = look_up(*info_, address - 1);
  return entry->second;
}

std::string Symbolizer::module_at(std::uintptr_t address) {
  Dwfl_Module* module = info_->module_around(address);
  if (module == nullptr) return "";
  return dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
}

std::string Symbolizer::variable_at(std::uintptr_t address) {
  const std::optional<DebugInfo::Symbol> symbol = info_->symbol_around(address);
  return symbol ? symbol->name : "";
}

std::string Symbolizer::build_id() {
  Dwfl_Module* program = info_->module_at(getauxval(AT_ENTRY));
  GElf_Addr address = 0;
  if (program == nullptr || dwfl_module_getelf(program, &address) == nullptr) return "";
  const unsigned char* bytes = nullptr;
  const int size = dwfl_module_build_id(program, &bytes, &address);
  std::string id;
  for (int index = 0; index < size; ++index) id += fmt::format("{:02x}", bytes[index]);
  return id;
}

}  // namespace heddle::detail
