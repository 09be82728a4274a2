#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "check/report_json.hpp"
#include "cli/commands.hpp"
#include "coverage/coverage.hpp"
#include "format/input_error.hpp"

namespace heddle::detail {

enum ExitCode { all_held = 0, failure_found = 1, bad_input = 2, no_verdict = 3 };

/// Writes to standard output, at once. Throws `InputError` if that cannot be done.
void print(std::string_view text);
/// Writes to `file`, or to standard output if that is empty. Throws `InputError`.
void deliver(std::string_view text, const std::string& file);
/// "heddle: MESSAGE" on standard error.
void print_error(std::string_view message);

/// How to call this program from any folder, as a word for a shell.
std::string command_from_anywhere();

/// Prints results as they come, or at the end as JSON, and works out the exit code.
class Results {
 public:
  /// How much of a passing result's text is printed.
  enum class Passes : std::uint8_t { in_full, on_one_line };

  /// Throws `InputError` if `--coverage` names a file of no known format.
  explicit Results(const Arguments& arguments, Passes passes = Passes::in_full);

  /// Takes the result's warnings too.
  void add(Result result);
  /// Only the files, the JSON and the last line tell of it.
  void add_unprinted(Report report) { results_.push_back(result_of(std::move(report))); }
  /// Puts the results in the order of these names.
  void arrange(const std::vector<std::string>& names);
  /// All are printed at the end, each once.
  void add_warnings(std::span<const Warning> warnings);
  /// Adds what `work` finds, or the error that it throws.
  void investigate(const std::function<Investigation()>& work);
  /// Takes its warnings, and writes the file that `--coverage` names.
  void add_coverage(const Coverage& coverage);
  /// Tells the user that something could not be read or written.
  void add_error(const std::string& message);
  /// Tells the user what a file's reader has to say, which may be only warnings.
  void diagnose(const std::string& text, bool failed);

  [[nodiscard]] bool has_errors() const { return !errors_.empty(); }
  [[nodiscard]] int finish();

 private:
  [[nodiscard]] std::ptrdiff_t count(Verdict verdict) const;
  /// Whether only `--strict` keeps the command from passing.
  [[nodiscard]] bool fails_strictness() const;
  void write_files();

  const Arguments& arguments_;
  Passes passes_;
  std::vector<Result> results_;
  std::vector<std::string> errors_;
  std::vector<Warning> warnings_;
  bool ends_with_gap_ = false;  ///< The last line that was printed is empty.
};

/// Does the work for one input, so that a bad one does not stop the others.
template <class Work>
void attempt(Results& results, Work work) {
  try {
    work();
  } catch (const InputError& error) {
    results.add_error(error.what());
  }
}

}  // namespace heddle::detail
