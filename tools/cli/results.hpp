#pragma once

#include <heddle/check.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "format/input_error.hpp"

namespace heddle::detail {

enum ExitCode { all_held = 0, failure_found = 1, bad_input = 2, no_verdict = 3 };

/// Writes to standard output, at once. Throws `InputError` if that cannot be done.
void print(std::string_view text);
/// The same, or to `file` if that is not empty.
void deliver(std::string_view text, const std::string& file);
/// "heddle: MESSAGE" on standard error.
void complain(std::string_view message);

/// Prints reports as they come, or at the end as JSON, and works out the exit code.
class Results {
 public:
  explicit Results(std::string_view format) : json_(format == "json") {}

  void add(Report report);
  /// An input could not be used, and the user has been told why.
  void refuse() { ++refused_; }
  [[nodiscard]] bool refused() const { return refused_ != 0; }
  [[nodiscard]] int finish() const;

 private:
  bool json_;
  std::vector<Report> reports_;
  std::size_t refused_ = 0;
};

/// Does the work for one input, so that a bad one does not stop the others.
template <class Work>
void attempt(Results& results, Work work) {
  try {
    work();
  } catch (const InputError& error) {
    complain(error.what());
    results.refuse();
  }
}

}  // namespace heddle::detail
