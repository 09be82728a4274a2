#include "plain/os/real_changes.hpp"

#include "plain/os/paths.hpp"

namespace heddle::detail::plain::os {

namespace {

bool is_stored_file(long descriptor) {
  struct stat status {};
  raw_system_call(SYS_fstat, descriptor, &status);
  const std::string path =
      S_ISREG(status.st_mode) ? path_of_real_descriptor(static_cast<int>(descriptor)) : "";
  return !path.empty() && !path.starts_with("/proc/");
}

std::optional<PathArgument> changed_path(const NumberedCall& call, long result) {
  const auto [a, b, c, d, e, f] = call.arguments;
  switch (call.number) {
    case SYS_openat:
      if ((c.as<int>() & (O_ACCMODE | O_CREAT | O_TRUNC)) == 0 || !is_stored_file(result))
        return std::nullopt;
      [[fallthrough]];
    case SYS_mkdirat:
    case SYS_mknodat:
    case SYS_unlinkat:
      return {{a, b}};
    case SYS_symlinkat:
      return {{b, c}};
    case SYS_linkat:
    case SYS_renameat2:
      return {{c, d}};
    case SYS_truncate:
      return {{AT_FDCWD, a}};
    default:
      return std::nullopt;
  }
}

}  // namespace

void note_change_of_real_file(const NumberedCall& call, long result) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string>& files = this_thread->run.outcome.changed_files;
  if (files.size() > most_named) return;
  const std::optional<PathArgument> changed = changed_path(call, result);
  if (!changed) return;
  std::string path = changed->path;
  if (changed->folder != AT_FDCWD && !path.starts_with('/'))
    path.insert(0, path_of_real_descriptor(changed->folder) + '/');
  if (std::ranges::count(files, path) == 0)
    files.push_back(files.size() < most_named ? path : "...");
}

}  // namespace heddle::detail::plain::os
