#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace heddle::detail {

/// Text that was read: a file, or an argument of the command line.
struct Source {
  std::string name;
  std::string text;
};

/// Lines and columns count from 1. Line 0 stands for the whole source.
struct Position {
  const Source* source = nullptr;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// The line that `at` is on.
std::string_view line_at(Position at);

/// Collects all that is wrong with a scenario, so that one attempt shows it all.
class Diagnostics {
 public:
  void error(Position at, std::string message) { add(at, true, std::move(message)); }
  void warning(Position at, std::string message) { add(at, false, std::move(message)); }

  /// Calls `read` and drops what it reports. Gives its first error; "" if there was none.
  template <class Read>
  std::string trial(const Read& read) {
    Diagnostics kept = std::exchange(*this, {});
    read();
    return std::exchange(*this, std::move(kept)).first_error_;
  }

  [[nodiscard]] bool failed() const { return errors_ != 0; }
  [[nodiscard]] std::size_t errors() const { return errors_; }
  /// Whether further messages would be dropped.
  [[nodiscard]] bool is_full() const {
    return entries_.size() == max_entries || errors_ > 100 * max_entries;
  }
  /// The message of the first error, without its position.
  [[nodiscard]] const std::string& first_error() const { return first_error_; }
  /// All messages in the order of the file, each with its line and a caret.
  [[nodiscard]] std::string render() const;

 private:
  static constexpr std::size_t max_entries = 100;

  struct Entry {
    std::string file;
    std::uint32_t line;
    std::uint32_t column;
    std::string message;
    std::string text{};
    friend auto operator<=>(const Entry&, const Entry&) = default;
  };

  void add(Position at, bool is_error, std::string message);

  std::vector<Entry> entries_;
  std::size_t errors_ = 0;
  std::string first_error_;
};

}  // namespace heddle::detail
