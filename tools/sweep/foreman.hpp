// Keeping worker processes at a sweep's jobs.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "sweep/child.hpp"
#include "sweep/ledger.hpp"

namespace heddle::detail {

struct Crew {
  std::function<void()> work;  ///< What a new process does to be a worker.
  std::size_t size = 1;
  Patience patience{};
  bool always_precise = false;  ///< Its runs are so slow that it makes no difference.
};

/// Asks a worker which cases it has. Throws `InputError`.
std::vector<CaseInfo> list_cases(const Crew& crew);

/// Works until the ledger is finished, a signal comes or something cannot be saved. The ledger and
/// the traces go to `out` as they come, unless that is empty. Returns what went wrong.
std::vector<std::string> sweep(Ledger& ledger, const Crew& crew, const std::filesystem::path& out);

}  // namespace heddle::detail
