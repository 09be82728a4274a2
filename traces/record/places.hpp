// Return addresses as a reader wants them: source lines and stacks.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "format/trace.hpp"
#include "record/symbolizer.hpp"

namespace heddle::detail {

/// The places that one journal refers to by the indices of their backtraces.
class Places {
 public:
  /// The text of each line that is named goes into `sources`.
  Places(Symbolizer& symbolizer, std::span<const Backtrace> backtraces,
         std::map<std::string, std::string>& sources)
      : symbolizer_(symbolizer), backtraces_(backtraces), sources_(sources) {}

  /// The innermost line of the user's own code; "" if there is none.
  const std::string& users_line(std::uint32_t backtrace) { return look_up(backtrace).users; }
  /// The line in an installed library's header that this has called; "" if it has called none.
  const std::string& library_line(std::uint32_t backtrace) { return look_up(backtrace).library; }
  /// `text`, with the lines that it mentions put in.
  std::string with_lines(std::string text, std::span<const Mention> mentions);
  /// Innermost first. Empty only if the backtrace has nothing but heddle's own frames.
  std::vector<std::string> stack(std::uint32_t backtrace);

  /// Gives the location of `frame`, and keeps its text if the file is here.
  std::string keep_source(const SourceFrame& frame);

 private:
  struct Lines {
    std::string users;
    std::string library;
  };

  const Lines& look_up(std::uint32_t backtrace);

  Symbolizer& symbolizer_;
  std::span<const Backtrace> backtraces_;
  std::map<std::string, std::string>& sources_;
  std::map<std::uint32_t, Lines> lines_;
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace heddle::detail
