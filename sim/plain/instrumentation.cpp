#include "plain/instrumentation.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "base/real_lock.hpp"
#include "memory/dynamic_symbols.hpp"
#include "memory/modules.hpp"

/// Defined in a whole program that is linked with all that a check needs.
extern "C" [[gnu::weak]] const bool heddle_has_checks;

namespace heddle::detail::plain {
namespace {

/// The executable or a library, as its dynamic section describes it.
class LinkedModule {
 public:
  explicit LinkedModule(const link_map& map) : path_(map.l_name) {
    const auto* table = dynamic_table<char>(map, DT_STRTAB);
    if (table == nullptr) return;
    strings_ = {table, dynamic_value(map, DT_STRSZ)};
    for (const ElfW(Dyn)* entry = map.l_ld; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_SONAME) soname_ = table + entry->d_un.d_val;
      if (entry->d_tag == DT_NEEDED) needed_.emplace_back(table + entry->d_un.d_val);
    }
  }

  [[nodiscard]] std::string_view file_name() const { return path_.substr(path_.rfind('/') + 1); }
  [[nodiscard]] bool needs(const LinkedModule& other) const {
    return std::ranges::any_of(needed_, [&](std::string_view name) {
      return name == other.soname_ || name == other.path_ || name == other.file_name();
    });
  }
  [[nodiscard]] bool is_instrumented() const { return has_in_a_symbol("__tsan_init"); }
  [[nodiscard]] bool uses_heddle() const { return has_in_a_symbol("N6heddle"); }

  /// Whether it is part of the C or C++ runtime, is loaded by that or by libdw for their own use,
  /// or is a test framework.
  [[nodiscard]] bool is_runtime() const {
    return path_.find("/gconv/") != std::string_view::npos ||
           starts_with_any({"ld-linux",     "linux-vdso.",    "libc.so",       "libm.so",
                            "libmvec.so",   "libpthread.so",  "libdl.so",      "librt.so",
                            "libutil.so",   "libanl.so",      "libresolv.so",  "libnss_",
                            "libgcc_s.so",  "libatomic.so",   "libstdc++.so",  "libc++.so",
                            "libc++abi.so", "libunwind.so.1", "libdebuginfod", "libgtest",
                            "libgmock",     "libCatch2"});
  }

  /// A whole program is linked with less of heddle than a check is, unless it may have checks.
  [[nodiscard]] bool is_linked_by_heddle(bool whole_program) const {
    return starts_with_any({"libfmt.so", "libfmtd.so", "libboost_context.so", "libdw.so"}) ||
           ((!whole_program || &heddle_has_checks != nullptr) &&
            starts_with_any({"libyaml-0.so", "libpcre2-8.so", "librapidcheck.so"}));
  }

 private:
  [[nodiscard]] bool has_in_a_symbol(std::string_view part) const {
    return strings_.find(part) != std::string_view::npos;
  }
  [[nodiscard]] bool starts_with_any(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(names, [&](auto name) { return file_name().starts_with(name); });
  }

  std::string_view path_;
  std::string_view soname_;
  std::string_view strings_;
  std::vector<std::string_view> needed_;
};

// All of these are used before any initialiser has run.
constinit std::atomic<bool> has_instrumented_file = false;
constinit std::atomic<bool> has_instrumented_executable = false;
constinit RealLock uninstrumented_lock;
constinit std::set<std::string>* uninstrumented_so_far = nullptr;
/// The end of the list of modules when a run of a whole program last looked at it.
constinit std::atomic<const link_map*> last_module_seen = nullptr;

/// Adds to those that are known, and gives them all.
std::set<std::string> remember_uninstrumented(const std::vector<std::string>& names) {
  const std::lock_guard lock(uninstrumented_lock);
  if (uninstrumented_so_far == nullptr) uninstrumented_so_far = new std::set<std::string>;
  uninstrumented_so_far->insert(names.begin(), names.end());
  return *uninstrumented_so_far;
}

/// The head of the list of modules.
const link_map* link_map_of_executable() {
  return module_of(reinterpret_cast<std::uintptr_t>(&link_map_of_executable));
}

/// Nothing may be loaded or unloaded meanwhile.
std::vector<std::string> find_uninstrumented_libraries(bool whole_program) {
  std::vector<LinkedModule> modules;
  for (const link_map* map = link_map_of_executable(); map != nullptr; map = map->l_next)
    modules.emplace_back(*map);
  const LinkedModule* const executable = modules.data();

  // The program's own are the executable, what it has opened, and all that those need.
  std::vector<const LinkedModule*> own{executable};
  for (const LinkedModule& module : modules) {
    const auto needs_it = [&](const LinkedModule& user) { return user.needs(module); };
    if (&module != executable && !module.is_runtime() && std::ranges::none_of(modules, needs_it))
      own.push_back(&module);
  }
  std::vector<std::string> names;
  for (std::size_t index = 0; index < own.size(); ++index) {
    const LinkedModule& user = *own[index];
    if (&user != executable && !user.is_instrumented()) names.emplace_back(user.file_name());
    for (const LinkedModule& module : modules) {
      if (!user.needs(module) || module.is_runtime() || std::ranges::count(own, &module) != 0)
        continue;
      if (!module.is_linked_by_heddle(whole_program) ||
          (&user != executable && !user.uses_heddle()))
        own.push_back(&module);
    }
  }
  return names;
}

}  // namespace

void note_instrumented_file(std::uintptr_t address) {
  has_instrumented_file = true;
  if (!has_instrumented_executable && module_of(address) == link_map_of_executable())
    has_instrumented_executable = true;
}

void note_libraries_before_unloading(bool whole_program) {
  uninstrumented_modules(whole_program);
  last_module_seen = nullptr;
}

void add_instrumentation_to(Outcome& outcome) {
  const link_map* last = link_map_of_executable();
  while (last->l_next != nullptr) last = last->l_next;
  if (last_module_seen.exchange(last) != last) uninstrumented_modules(true);
  for (const std::string& name : remember_uninstrumented({}))
    outcome.uninstrumented.push_back(name);

  // A run that was stopped may not have come as far as the initialisers.
  if (outcome.ending != Ending::passed && !outcome.failed()) return;
  if (!has_instrumented_file) {
    outcome.ending = Ending::uncontrolled;
    outcome.message =
        "nothing in the program is instrumented, so heddle sees none of its memory accesses or "
        "atomics. Compile its source files with heddle-cc or heddle-c++; it is not enough to link "
        "with them.";
  } else if (!has_instrumented_executable) {
    outcome.uninstrumented.emplace_back(program_invocation_short_name);
  }
}

void learn_instrumentation_from(const Outcome& outcome) {
  if (!outcome.uninstrumented.empty()) remember_uninstrumented(outcome.uninstrumented);
}

std::set<std::string> uninstrumented_modules(bool whole_program) {
  // A whole program runs on one OS thread, and may have ended with the loader's lock held.
  if (whole_program) return remember_uninstrumented(find_uninstrumented_libraries(true));
  std::vector<std::string> names;
  // Its callback is called with that lock held.
  dl_iterate_phdr(
      [](dl_phdr_info*, std::size_t, void* found) {
        *static_cast<std::vector<std::string>*>(found) = find_uninstrumented_libraries(false);
        return 1;
      },
      &names);
  return remember_uninstrumented(names);
}

}  // namespace heddle::detail::plain
