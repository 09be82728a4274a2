#include "check/saved_traces.hpp"

#include <fmt/format.h>

#include <boost/crc.hpp>
#include <cctype>

#include "format/files.hpp"
#include "format/input_error.hpp"
#include "format/json_text.hpp"

namespace heddle::detail {
namespace {

std::string slug(std::string_view text, std::size_t longest) {
  std::string letters;
  for (const char letter : text) {
    if (letters.size() == longest) break;
    if (letter > 0 && (std::isalnum(letter) != 0 || letter == '_')) {
      letters += static_cast<char>(std::tolower(letter));
    } else if (!letters.empty() && letters.back() != '-') {
      letters += '-';
    }
  }
  if (letters.ends_with('-')) letters.pop_back();
  return letters.empty() ? "unnamed" : letters;
}

}  // namespace

std::string checksum_of(std::string_view text) {
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", checksum.checksum());
}

std::filesystem::path trace_file_name(const Trace& trace, const std::string& cause) {
  const Origin& origin = trace.origin;
  std::string identity = fmt::format("{}\n{}\n{}", origin.name, trace.property, origin.file);
  for (const auto& [key, value] : origin.with) identity += fmt::format("\n{}={}", key, value);
  identity += cause;
  return fmt::format("{}-{}-{}.trace", slug(origin.name, 48), slug(trace.property, 32),
                     checksum_of(identity));
}

bool is_trace_of(const Origin& saved, const Origin& origin) {
  // Release 0.1.0 did not keep the bytes of a name that is not UTF-8.
  return saved.kind == origin.kind &&
         (saved.name == origin.name || saved.name == valid_utf8(origin.name));
}

std::vector<Trace> traces_of(const Origin& origin, const std::filesystem::path& folder,
                             std::vector<std::string>& problems) {
  std::vector<Trace> traces;
  for (const std::filesystem::path& file : files_with_extension(folder, ".trace")) {
    try {
      if (is_trace_of(load_origin(file), origin))
        traces.push_back(load_trace(file, Reading::without_events));
    } catch (const InputError& problem) {
      problems.emplace_back(problem.what());
    }
  }
  return traces;
}

std::vector<Warning> unmatched_trace_warnings(
    const std::filesystem::path& folder, std::string_view kind,
    const std::function<bool(const Origin& saved)>& accounted_for) {
  std::vector<Warning> warnings;
  for (const std::filesystem::path& file : files_with_extension(folder, ".trace")) {
    try {
      const Origin saved = load_origin(file);
      if (saved.kind != kind || accounted_for(saved)) continue;
      warnings.push_back(
          {"unmatched_trace", file,
           fmt::format("{} was not tried, since nothing called \"{}\" was run. If that has been "
                       "renamed, give it its name back, or keep a new trace in place of this one.",
                       file.string(), saved.name)});
    } catch (const InputError&) {
      // Each search of the folder has reported it.
    }
  }
  return warnings;
}

bool is_for_another_command(const Origin& saved, const std::filesystem::path& program,
                            const std::vector<std::string>& arguments) {
  const std::filesystem::path theirs = saved.program;
  if (theirs.filename() == program.filename())
    return !arguments.empty() && arguments != saved.arguments;
  std::error_code error;
  return std::filesystem::exists(theirs, error) ||
         std::filesystem::exists(program.parent_path() / theirs.filename(), error);
}

}  // namespace heddle::detail
