#pragma once

#include <cstdint>
#include <string>
#include <string_view>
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

/// Collects all that is wrong with a scenario, so that one attempt shows it all.
class Diagnostics {
 public:
  void error(Position at, std::string message) { add(at, true, std::move(message)); }
  void warning(Position at, std::string message) { add(at, false, std::move(message)); }

  [[nodiscard]] bool failed() const { return failed_; }
  /// In the order of the file, each with its line and a caret.
  [[nodiscard]] std::string render() const;

 private:
  struct Entry {
    std::string file;
    std::uint32_t line;
    std::uint32_t column;
    std::string text;
    friend auto operator<=>(const Entry&, const Entry&) = default;
  };

  void add(Position at, bool is_error, std::string message);

  std::vector<Entry> entries_;
  bool failed_ = false;
};

}  // namespace heddle::detail
