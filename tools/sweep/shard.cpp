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

Shard ask_batch_system(std::optional<std::uint64_t> count) {
  for (const BatchSystem& system : batch_systems) {
    std::optional<std::uint64_t> index = number_in(system.index, system.first);
    if (!index) continue;
    if (&system == batch_systems.data()) {
      *index -= std::min(*index, number_in("SLURM_ARRAY_TASK_MIN").value_or(0));
      *index /= number_in("SLURM_ARRAY_TASK_STEP", 1).value_or(1);
    }
    if (!count) count = number_in(system.count, 1);
    if (!count) {
      throw InputError(fmt::format("--shard auto: {} is set, but not {}; write --shard auto/N",
                                   system.index, system.count));
    }
    return {*index - system.first + 1, *count, number_in(system.job)};
  }
  throw InputError(
      "--shard auto: this is no job of Slurm, Open MPI, Kubernetes or GitLab's "
      "\"parallel\"; write --shard I/N");
}

}  // namespace

Shard read_shard(const std::string& text) {
  constexpr std::uint64_t most_shards = 1'000'000;
  const std::size_t slash = text.find('/');
  const std::string first = text.substr(0, slash);
  std::optional<std::uint64_t> count;
  if (slash != std::string::npos)
    count = parse_count(text.substr(slash + 1), "N in --shard I/N", 1);
  if (first != "auto" && !count)
    throw InputError(fmt::format("--shard needs I/N, such as 1/4, or auto, not \"{}\"", text));
  const Shard shard = first == "auto" ? ask_batch_system(count)
                                      : Shard{parse_count(first, "I in --shard I/N", 1), *count};
  if (shard.number > shard.count)
    throw InputError(fmt::format("--shard: there is no shard {} of {}", shard.number, shard.count));
  if (shard.count > most_shards)
    throw InputError(fmt::format("--shard: the limit is {} shards", most_shards));
  return shard;
}

}  // namespace heddle::detail
