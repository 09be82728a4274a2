#include "format/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "format/encoding.hpp"
#include "format/input_error.hpp"

namespace heddle::detail {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view action, int error) {
  throw InputError(fmt::format("{}: cannot {}: {}", path.string(), action,
                               std::generic_category().message(error)));
}

bool write_all(const std::filesystem::path& path, std::string_view content, bool sync) {
  const File file(std::fopen(path.c_str(), "wbe"));
  return file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
         std::fflush(file.get()) == 0 && (!sync || fsync(fileno(file.get())) == 0);
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::uint64_t most_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) refuse(path, "read it", errno);
  const auto check_size = [&](std::uint64_t size) {
    if (size <= most_bytes) return;
    throw InputError(
        fmt::format("{}: the file is over the limit of {} MiB", path.string(), most_bytes >> 20));
  };
  struct stat status {};
  if (fstat(fileno(file.get()), &status) == 0)
    check_size(static_cast<std::uint64_t>(status.st_size));

  constexpr std::size_t chunk = std::size_t{1} << 16;
  std::string content;
  for (std::size_t got = chunk; got == chunk;) {
    const std::size_t before = content.size();
    content.resize(before + chunk);
    got = std::fread(content.data() + before, 1, chunk, file.get());
    content.resize(before + got);
    check_size(content.size());
  }
  if (std::ferror(file.get()) != 0) refuse(path, "read it", errno);
  return content;
}

std::string read_text_file(const std::filesystem::path& path, std::uint64_t most_bytes) {
  return decode_text(read_file(path, most_bytes), path);
}

std::set<std::filesystem::path> files_with_extension(const std::filesystem::path& folder,
                                                     std::string_view extension) {
  std::set<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() == extension) files.insert(entry->path().lexically_normal());
  }
  return files;
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::error_code error;
  // A rename would replace a device or a pipe, such as /dev/stdout, instead of writing to it.
  if (std::filesystem::is_other(path, error)) {
    if (!write_all(path, content, false)) refuse(path, "write it", errno);
    return;
  }
  if (path.has_parent_path()) {
    std::filesystem::create_directories(path.parent_path(), error);
    if (error) refuse(path.parent_path(), "make the folder", error.value());
  }
  // Processes on other machines may have this one's id, and write other files to the same folder.
  const std::filesystem::path draft =
      path.parent_path() /
      fmt::format(".heddle-{}-{:x}.part", gettid(), hash_value(path.filename()));
  if (!write_all(draft, content, true) || std::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    std::filesystem::remove(draft, error);
    refuse(path, "write it", cause);
  }
}

}  // namespace heddle::detail
