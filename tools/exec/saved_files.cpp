#include "exec/saved_files.hpp"

#include <fstream>

#include "check/report_text.hpp"
#include "format/files.hpp"
#include "record/record.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

namespace fs = std::filesystem;

void write_stored_data(const StoredFile& file, const fs::path& path) {
  if (file.real_size != 0) {
    fs::copy_file(file.real_path, path);
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
    fs::resize_file(path, file.real_size);
  }
  std::ofstream stream;
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  stream.open(path, file.real_size != 0 ? std::ios::in : std::ios::out);
  for (const auto& [number, bytes] : file.pages)
    stream.seekp(static_cast<std::streamoff>(number * StoredFile::page_size)) << bytes;
  stream.close();
  fs::resize_file(path, static_cast<std::uintmax_t>(file.status.st_size));
  fs::permissions(path, static_cast<fs::perms>((file.status.st_mode & ACCESSPERMS) | S_IRUSR));
}

/// `path` is where the program has the directory.
void write_changed_files(const DiskImage& disk, const StoredFile& directory, const fs::path& path,
                         const fs::path& folder) {
  for (const auto& [name, index] : directory.entries) {
    if (!index) continue;
    const StoredFile& file = disk.files[*index];
    const fs::path within = (path / name).lexically_relative(starting_folder());
    const fs::path target =
        folder / (*within.begin() == ".." ? "ROOT" / (path / name).relative_path() : within);
    const mode_t mode = file.status.st_mode;
    // A real directory is written only for the sake of what is in it.
    if (file.is_changed && (!S_ISDIR(mode) || file.real_path != path / name)) {
      fs::create_directories(S_ISDIR(mode) ? target : target.parent_path());
      if (S_ISREG(mode)) write_stored_data(file, target);
      if (S_ISLNK(mode)) fs::create_symlink(file.target, target);
    }
    if (S_ISDIR(mode)) write_changed_files(disk, file, path / name, folder);
  }
}

}  // namespace

void save_files(const Remains* remains, const fs::path& folder, Investigation& replayed) {
  if (remains == nullptr) {
    replayed.errors.emplace_back("no files were written, since this run has no recovery");
    return;
  }
  try {
    fs::create_directories(folder);
    write_changed_files(remains->disk, remains->disk.files.front(), "/", folder);
    write_file(folder / "STANDARD-INPUT", remains->printed);
    add_details(replayed.report, "  files:   " + printable(folder.native()) + '\n');
  } catch (const std::exception& error) {
    replayed.errors.push_back(folder.string() + ": cannot write the files: " + error.what());
  }
}

}  // namespace heddle::detail
