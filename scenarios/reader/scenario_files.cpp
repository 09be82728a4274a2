#include "reader/scenario_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "format/files.hpp"
#include "format/input_error.hpp"
#include "values/spelling.hpp"

namespace heddle::detail {

namespace fs = std::filesystem;

namespace {

/// Whether `file` is JSON that heddle wrote, and that may well be kept beside the scenarios.
bool is_schema_or_coverage(const fs::path& file) {
  if (file.stem().string().ends_with("schema")) return true;
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return false;
  std::string opening(64, ' ');
  std::ifstream(file).read(opening.data(), std::ssize(opening));
  return opening.find("\"heddle_coverage\":") != std::string::npos;
}

}  // namespace

std::vector<fs::path> find_scenario_files(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string extension = folded(entry->path().extension().string());
    // Editors and version control keep their own files under names that start with a dot.
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (extension == ".yaml" || extension == ".yml" ||
               (extension == ".json" && !is_schema_or_coverage(entry->path()))) {
      files.push_back(entry->path());
    }
  }
  if (error)
    throw InputError(fmt::format("{}: cannot read the folder: {}", path.string(), error.message()));
  if (files.empty())
    throw InputError(path.string() + ": nothing to run: it holds no .yaml, .yml or .json file");
  std::ranges::sort(files);
  return files;
}

std::string read_scenario_file(const fs::path& path) {
  constexpr std::uint64_t largest = std::uint64_t{8} << 20;
  return read_text_file(path, largest);
}

}  // namespace heddle::detail
