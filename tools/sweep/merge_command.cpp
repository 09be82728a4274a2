#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "cli/commands.hpp"
#include "format/files.hpp"
#include "sweep/sweep_results.hpp"

namespace heddle::detail {
namespace {

namespace fs = std::filesystem;

struct Part {
  fs::path path;
  SweepState state;
};

std::set<fs::path> find_sweep_files(const std::vector<std::string>& paths) {
  std::set<fs::path> all;
  for (const fs::path path : paths) {
    std::error_code error;
    std::set<fs::path> found = fs::is_directory(path, error) ? files_with_extension(path, ".sweep")
                                                             : std::set{path.lexically_normal()};
    if (found.empty()) print_error(path.string() + ": it holds no results of a sweep");
    all.merge(found);
  }
  if (all.empty()) throw InputError("there is nothing to merge");
  return all;
}

/// By shard. A file that cannot be read is one more missing shard, but a foreign one stops all.
std::map<std::uint64_t, Part> load_parts(const std::vector<std::string>& paths, Results& results) {
  std::map<std::uint64_t, Part> parts;
  for (const fs::path& path : find_sweep_files(paths)) {
    std::optional<SweepState> state;
    attempt(results, [&] { state = load_sweep(path); });
    if (!state) continue;
    if (const std::string why = parts.empty() ? "" : mismatch(parts.begin()->second.state, *state);
        !why.empty()) {
      throw InputError(fmt::format("{} and {} are not shards of one sweep: {}",
                                   parts.begin()->second.path.string(), path.string(), why));
    }
    const std::uint64_t shard = state->shard;
    if (const auto [twin, added] = parts.try_emplace(shard, Part{path, std::move(*state)});
        !added) {
      throw InputError(fmt::format("{} and {} are both shard {}", twin->second.path.string(),
                                   path.string(), shard));
    }
  }
  return parts;
}

std::string missing_shards(const std::map<std::uint64_t, Part>& parts, std::uint64_t shards) {
  std::vector<std::string> gaps;
  std::uint64_t next = 1;
  const auto reach = [&](std::uint64_t shard) {
    if (shard == next + 1) gaps.push_back(std::to_string(next));
    if (shard == next + 2) gaps.push_back(fmt::format("{}, {}", next, next + 1));
    if (shard > next + 2) gaps.push_back(fmt::format("{} to {}", next, shard - 1));
    next = shard + 1;
  };
  for (const auto& [shard, part] : parts) reach(shard);
  reach(shards + 1);
  return fmt::format("{}", fmt::join(gaps, ", "));
}

/// Each finding's `file` is the path of its trace, and becomes the name of a copy in `out`.
void gather_traces(Tally& tally, const fs::path& out, Results& results) {
  for (auto& entry : tally.findings) {
    Finding& finding = entry.second;
    if (finding.file.empty() || out.empty()) continue;
    const fs::path source = std::exchange(finding.file, {});
    std::string name = source.filename();
    if (const std::size_t dash = name.find('-', 6);
        name.starts_with("shard-") && dash != std::string::npos)
      name.erase(0, dash + 1);
    attempt(results, [&] {
      write_file(out / name, read_file(source, UINT32_MAX));
      finding.file = name;
    });
  }
}

}  // namespace

int merge_command(const Arguments& arguments) {
  const fs::path out = resolve_options({}, arguments.search).out;
  Results results(arguments);
  std::map<std::uint64_t, Part> parts = load_parts(arguments.paths, results);
  if (parts.empty()) return results.finish();
  const SweepState& first = parts.begin()->second.state;
  const std::string missing = missing_shards(parts, first.shards);
  if (!missing.empty()) {
    results.add_error(fmt::format("missing shards: {} (of {})", missing, first.shards));
  }

  SweepResults sweep_results(results, arguments, first, out);
  for (std::size_t index = 0; index < first.cases.size(); ++index) {
    CaseState sum{first.cases[index].info};
    std::string gap = missing.empty() ? "" : "shards are missing: " + missing;
    for (auto& [shard, part] : parts) {
      if (gap.empty() && !part.state.is_finished(index))
        gap = fmt::format("shard {} was stopped; --resume goes on with it", shard);
      CaseState& case_state = part.state.cases[index];
      for (auto& [cause, finding] : case_state.tally.findings) {
        if (!finding.file.empty()) finding.file = part.path.parent_path() / finding.file;
      }
      sum.tally.add(std::move(case_state.tally));
      sum.seconds += case_state.seconds;
    }
    if (sum.tally.inconclusive.empty()) sum.tally.inconclusive = gap;
    gather_traces(sum.tally, out, results);
    sweep_results.add(index, sum, {first.seed, true, true, first.of_program});
  }
  return sweep_results.finish();
}

}  // namespace heddle::detail
