#include "check/saved_traces.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/crc.hpp>
#include <cctype>
#include <set>

#include "format/files.hpp"
#include "format/input_error.hpp"
#include "format/json_text.hpp"
#include "sweep/cause.hpp"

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

/// With the property. Each part is quoted, so that no two lists of parts read the same.
std::string identity_of_test(const Trace& trace) {
  const Origin& origin = trace.origin;
  return fmt::format("{} {}",
                     std::vector{origin.kind, origin.name, trace.property, origin.program,
                                 origin.file, std::to_string(origin.row.number)},
                     origin.with);
}

/// Addresses and process ids differ each time.
std::string without_long_numbers(std::string_view text) {
  constexpr std::size_t most_digits = 5;
  return without_numbers(text, most_digits);
}

/// Where it failed, what was said of it, and which kinds of fault it took.
std::string identity_of_failure(const Trace& trace) {
  std::set<std::string> culprits;
  for (const Culprit& culprit : trace.culprits)
    culprits.insert(without_long_numbers(culprit.doing) + culprit.at.code + culprit.at.line);
  std::set<std::string> faults;
  for (const Choice& choice : trace.choices) {
    if (is_fault(choice.kind) && choice.value != 0 && !choice.fault.is_detail())
      faults.insert(fmt::format("{} {}", static_cast<int>(choice.kind), choice.fault.name()));
  }
  // A test binary's arguments may only pick its tests, so they do not make it another test.
  return fmt::format("{} {} {} {}",
                     std::vector{cause_of(trace), trace.failed_at.code, trace.failed_at.line,
                                 without_long_numbers(trace.message)},
                     culprits, faults, trace.origin.arguments);
}

bool have_one_cause(const std::filesystem::path& one, const std::filesystem::path& other) {
  try {
    return cause_of(load_trace(one, Reading::without_events)) ==
           cause_of(load_trace(other, Reading::without_events));
  } catch (const InputError&) {
    return false;
  }
}

bool ends_in_checksum(std::string_view stem) {
  constexpr std::size_t length = std::string_view("-01234567-").size();
  return stem.size() >= length &&
         stem.substr(stem.size() - length).find_first_not_of("0123456789abcdef", 1) == length - 1;
}

/// A failure gets a new name whenever an edit moves its line, so one test could fill the folder.
void remove_oldest_beside(const std::filesystem::path& newest) {
  constexpr std::size_t most_of_one_test = 50;
  const std::string name = newest.filename();
  const std::string test = name.substr(0, name.rfind('-') + 1);
  // A program of release 0.1.0 has only one checksum in the name.
  if (!ends_in_checksum(test)) return;
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> others;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(newest.parent_path(), error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string other = entry->path().filename();
    if (std::error_code gone; other != name && other.size() == name.size() &&
                              other.starts_with(test) && other.ends_with(".trace"))
      others.emplace_back(entry->last_write_time(gone), entry->path());
  }
  std::ranges::sort(others, std::greater());
  for (std::size_t index = most_of_one_test - 1; index < others.size(); ++index)
    std::filesystem::remove(others[index].second, error);
}

}  // namespace

std::string checksum_of(std::string_view text) {
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", checksum.checksum());
}

std::filesystem::path trace_file_name(const Trace& trace) {
  return fmt::format("{}-{}-{}-{}.trace", slug(trace.origin.name, 48), slug(trace.property, 32),
                     checksum_of(identity_of_test(trace)), checksum_of(identity_of_failure(trace)));
}

void remove_outdated_traces(const Failure& failure, const Failure* interim) {
  if (failure.trace.empty()) return;
  // One that a saved failure led to may be that very file, and shrinking may have strayed from it.
  if (interim != nullptr && !interim->trace.empty() && interim->trace != failure.trace &&
      (interim->run != 0 || have_one_cause(interim->trace, failure.trace))) {
    std::error_code ignored;
    std::filesystem::remove(interim->trace, ignored);
  }
  remove_oldest_beside(failure.trace);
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
