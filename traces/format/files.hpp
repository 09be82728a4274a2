#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>

namespace heddle::detail {

/// Throws `InputError` if the file cannot be read or holds more than `most_bytes`.
std::string read_file(const std::filesystem::path& path, std::uint64_t most_bytes);

/// Reads a file as `read_file` does, and gives its text in UTF-8.
std::string read_text_file(const std::filesystem::path& path, std::uint64_t most_bytes);

/// The files with that extension in `folder` or below it; none if it is no folder.
std::set<std::filesystem::path> files_with_extension(const std::filesystem::path& folder,
                                                     std::string_view extension);

/// Writes all of `content` or leaves what was there, making folders as needed. Throws `InputError`.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace heddle::detail
