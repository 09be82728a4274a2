#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace heddle::detail {

struct Shard {
  std::uint64_t number = 1;  ///< From 1.
  std::uint64_t count = 1;
  /// A number that all shards of one job share, if the batch system that `auto` found gives one.
  std::optional<std::uint64_t> seed{};
};

/// Reads `I/N`, `auto` or `auto/N`. The tasks of an uneven Slurm array agree on their shards in the
/// folder `out`. Throws `InputError`.
Shard read_shard(const std::string& text, const std::filesystem::path& out);

}  // namespace heddle::detail
