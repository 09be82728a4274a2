#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace heddle::detail {

/// The file itself, or the scenario files anywhere in a folder, sorted. Throws `InputError` if
/// there is none.
std::vector<std::filesystem::path> find_scenario_files(const std::filesystem::path& path);

/// Reads the text of a scenario or of its CSV table. Throws `InputError`.
std::string read_scenario_file(const std::filesystem::path& path);

}  // namespace heddle::detail
