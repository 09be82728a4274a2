#pragma once

#include <filesystem>

#include "check/investigate.hpp"

namespace heddle::detail {

/// Writes into `folder` the files that a run had changed when its recovery began, and says so in
/// the report. `remains` is null if the power did not fail.
void save_files(const Remains* remains, const std::filesystem::path& folder,
                Investigation& replayed);

}  // namespace heddle::detail
