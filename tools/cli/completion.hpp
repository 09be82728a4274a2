#pragma once

#include <string>
#include <vector>

namespace heddle::detail {

struct CommandWords {
  struct Flag {
    std::string name;                   ///< With its dashes.
    std::vector<std::string> values{};  ///< If there are only so many.
  };
  std::string name;
  std::vector<Flag> flags{};
  std::vector<std::string> arguments{};  ///< Empty if they are files.
};

/// A script for `bash`, `zsh` or `fish` that completes the commands of `program`.
std::string completion_script(const std::string& shell, const std::string& program,
                              const std::vector<CommandWords>& commands);

}  // namespace heddle::detail
