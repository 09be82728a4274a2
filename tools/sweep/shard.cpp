#include "sweep/shard.hpp"

#include <fmt/format.h>

#include <array>

#include "check/settings.hpp"
#include "format/input_error.hpp"

namespace heddle::detail {
namespace {

/// The environment variables in which a batch system tells a process which shard it is.
struct BatchSystem {
  const char* index;
  const char* count;
  const char* job;
  std::uint64_t first = 0;
};

constexpr std::array batch_systems{
    BatchSystem{"SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT", "SLURM_ARRAY_JOB_ID"},
    BatchSystem{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_MCA_ess_base_jobid"},
    // Kubernetes does not give the count.
    BatchSystem{"JOB_COMPLETION_INDEX", "JOB_COMPLETIONS", ""},
    BatchSystem{"CI_NODE_INDEX", "CI_NODE_TOTAL", "CI_PIPELINE_ID", 1},
    BatchSystem{"SLURM_PROCID", "SLURM_NTASKS", "SLURM_JOB_ID"}};

std::optional<std::uint64_t> number_in(const char* variable, std::uint64_t least = 0) {
  const std::string text = environment(variable);
  return text.empty() ? std::nullopt : std::optional(parse_count(text, variable, least));
}

/// Gives `task` the first shard from `first` to `last` that no other task of the job has taken. A
/// task that is run again gets the same one.
std::uint64_t claim_shard(std::uint64_t task, std::uint64_t first, std::uint64_t last,
                          const std::filesystem::path& out) {
  constexpr const char* problem =
      "--shard auto: the tasks of this Slurm array are unevenly numbered, so they must share out "
      "their shards in a common --out folder";
  if (out.empty()) throw InputError(problem);
  const std::filesystem::path claims =
      out / fmt::format(".heddle-slurm-{}", number_in("SLURM_ARRAY_JOB_ID").value_or(0));
  std::error_code error;
  std::filesystem::create_directories(claims, error);
  const std::filesystem::path owner = std::to_string(task);
  for (std::uint64_t shard = first; shard <= last; ++shard) {
    // A link is made whole or not at all, even over NFS.
    const std::filesystem::path claim = claims / std::to_string(shard);
    std::filesystem::create_symlink(owner, claim, error);
    if (error && error != std::errc::file_exists)
      throw InputError(fmt::format("{}; {}: {}", problem, claim.string(), error.message()));
    if (std::filesystem::read_symlink(claim, error) == owner) return shard;
  }
  throw InputError(fmt::format("{}; but in {}, none is left", problem, claims.string()));
}

/// Counts from 0. Slurm tells a task the array's ends, its size and its step, but not its members.
std::uint64_t place_in_slurm_array(std::uint64_t task, std::uint64_t shards,
                                   const std::filesystem::path& out) {
  const std::uint64_t lowest = std::min(task, number_in("SLURM_ARRAY_TASK_MIN").value_or(0));
  const std::optional<std::uint64_t> highest = number_in("SLURM_ARRAY_TASK_MAX");
  const std::uint64_t step = number_in("SLURM_ARRAY_TASK_STEP", 1).value_or(1);
  // With `auto/N`, the array may be only some of the shards.
  if (!highest || number_in("SLURM_ARRAY_TASK_COUNT") != shards) return (task - lowest) / step;
  if (task == lowest) return 0;
  if (task == *highest) return shards - 1;
  if (shards == 3) return 1;
  if (*highest - lowest == shards - 1) return task - lowest;
  if (*highest - lowest != (shards - 1) * step) return claim_shard(task, 2, shards - 1, out) - 1;
  if ((task - lowest) % step != 0) {
    throw InputError(fmt::format(
        "--shard auto: Slurm says that the array goes from {} to {} in steps of {}, but this is "
        "task {}; write --array as one range, or as a list without steps",
        lowest, *highest, step, task));
  }
  return (task - lowest) / step;
}

Shard ask_batch_system(std::optional<std::uint64_t> count, const std::filesystem::path& out) {
  for (const BatchSystem& system : batch_systems) {
    std::optional<std::uint64_t> index = number_in(system.index, system.first);
    if (!index) continue;
    if (!count) count = number_in(system.count, 1);
    if (!count) {
      throw InputError(fmt::format("--shard auto: {} is set, but not {}; write --shard auto/N",
                                   system.index, system.count));
    }
    if (&system == batch_systems.data()) index = place_in_slurm_array(*index, *count, out);
    return {*index - system.first + 1, *count, number_in(system.job)};
  }
  throw InputError(
      "--shard auto: this is no job of Slurm, Open MPI, Kubernetes or GitLab's "
      "\"parallel\"; write --shard I/N");
}

}  // namespace

Shard read_shard(const std::string& text, const std::filesystem::path& out) {
  constexpr std::uint64_t most_shards = 1'000'000;
  const std::size_t slash = text.find('/');
  const std::string first = text.substr(0, slash);
  std::optional<std::uint64_t> count;
  if (slash != std::string::npos)
    count = parse_count(text.substr(slash + 1), "N in --shard I/N", 1);
  if (first != "auto" && !count)
    throw InputError(fmt::format("--shard needs I/N, such as 1/4, or auto, not \"{}\"", text));
  const Shard shard = first == "auto" ? ask_batch_system(count, out)
                                      : Shard{parse_count(first, "I in --shard I/N", 1), *count};
  if (shard.number > shard.count)
    throw InputError(fmt::format("--shard: there is no shard {} of {}", shard.number, shard.count));
  if (shard.count > most_shards)
    throw InputError(fmt::format("--shard: the limit is {} shards", most_shards));
  return shard;
}

}  // namespace heddle::detail
