#include "record/places.hpp"

#include <fmt/format.h>

#include <fstream>
#include <ranges>

#include "record/debug_info.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

/// Puts "..." in the place of what stands between each outermost pair of these brackets.
std::string collapsed(std::string_view name, char open, char close) {
  std::string text;
  int depth = 0;
  for (std::size_t index = 0; index < name.size(); ++index) {
    const std::string_view before = name.substr(0, index);
    const bool is_operator = before.ends_with("operator") || before.ends_with("operator<") ||
                             before.ends_with("operator>") || before.ends_with("operator<=") ||
                             before.ends_with("operator-");
    const char letter = name[index];
    const bool is_bracket = open != '<' || !is_operator;
    if (is_bracket && letter == close && depth > 0 && --depth == 0 && name[index - 1] != open)
      text += "...";
    if (depth == 0) text += letter;
    if (is_bracket && letter == open) ++depth;
  }
  return text;
}

/// Leaves out the template arguments and then the parameters of a long name.
std::string shortened_function(std::string name) {
  constexpr std::size_t long_name = 70;
  constexpr std::size_t longest_name = 120;
  name = without_unnamed_scopes(std::move(name));
  if (name.size() > long_name) name = collapsed(name, '<', '>');
  if (name.size() > long_name) name = collapsed(name, '(', ')');
  // The function's own name is at the end.
  return name.size() > longest_name ? "..." + name.substr(name.size() - longest_name) : name;
}

}  // namespace

std::string Places::keep_source(const SourceFrame& frame) {
  constexpr std::size_t longest_line = 200;
  const auto [lines, is_new] = files_.try_emplace(frame.file);
  if (std::error_code error; is_new && std::filesystem::is_regular_file(frame.file, error)) {
    std::ifstream file(frame.file);
    for (std::string line; std::getline(file, line);)
      lines->second.emplace_back(trimmed(line).substr(0, longest_line));
  }
  const auto index = static_cast<std::size_t>(frame.line - 1);
  if (index < lines->second.size() && !lines->second[index].empty())
    sources_.emplace(frame.location(), lines->second[index]);
  return frame.location();
}

const Places::Lines& Places::look_up(std::uint32_t backtrace) {
  const auto [known, is_new] = lines_.try_emplace(backtrace);
  Lines& lines = known->second;
  if (!is_new) return lines;
  for (const std::uintptr_t address : backtraces_[backtrace]) {
    for (const SourceFrame& frame : symbolizer_.frames_at(address)) {
      if (frame.is_users()) {
        lines.users = keep_source(frame);
        return lines;
      }
      if (frame.is_installed_library() && lines.library.empty()) lines.library = keep_source(frame);
    }
  }
  return lines;
}

std::string Places::with_lines(std::string text, std::span<const Mention> mentions) {
  for (const Mention& mention : std::views::reverse(mentions)) {
    const Lines& lines = look_up(mention.backtrace);
    const std::string both = lines.users.empty() || lines.library.empty()
                                 ? lines.users + lines.library
                                 : fmt::format("{} (called from {})", lines.library, lines.users);
    if (!both.empty())
      text.insert(mention.offset, (mention.lead == Mention::taken ? ", taken at " : " at ") + both);
  }
  return text;
}

// Of the standard library's frames, only the call that the user made is of interest, unless the
// stack has no others.
std::vector<std::string> Places::stack(std::uint32_t backtrace) {
  std::vector<std::string> frames;
  std::vector<std::string> others;
  std::string call;
  for (const std::uintptr_t address : backtraces_[backtrace]) {
    for (const SourceFrame& frame : symbolizer_.frames_at(address)) {
      if (frame.is_heddles() || frame.function == "?") continue;
      std::string text = shortened_function(frame.function);
      if (frame.line != 0) text += " at " + frame.location();
      if (frame.is_standard()) call = text;
      if (frame.is_standard() ||
          (frame.line == 0 && frame.function.find("::") == std::string::npos)) {
        others.push_back(std::move(text));
        continue;
      }
      if (frames.empty() && !call.empty()) frames.push_back(call);
      frames.push_back(std::move(text));
    }
  }
  std::erase(others, "make_fcontext");
  return frames.empty() ? others : frames;
}

}  // namespace heddle::detail
