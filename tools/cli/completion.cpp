#include "cli/completion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "render/words.hpp"

namespace heddle::detail {
namespace {

/// Shells expand a list of completions once more, so a word that is not plain is left out.
std::string word_list(std::vector<std::string> words) {
  std::erase_if(words, [](const std::string& word) { return shell_word(word) != word; });
  return fmt::format("'{}'", fmt::join(words, " "));
}

std::string for_bash(const std::string& program, const std::vector<CommandWords>& commands) {
  std::vector<std::string> names{"--help", "--version"};
  std::string values;
  std::string others;
  for (const CommandWords& command : commands) {
    names.push_back(command.name);
    std::vector<std::string> flags;
    for (const CommandWords::Flag& flag : command.flags) {
      flags.push_back(flag.name);
      if (!flag.values.empty())
        values += fmt::format("    {}:{}:*) words={} ;;\n", command.name, flag.name,
                              word_list(flag.values));
    }
    others += fmt::format("    {}:*:-*) words={} ;;\n", command.name, word_list(flags));
    if (!command.arguments.empty())
      others +=
          fmt::format("    {0}:{0}:*) words={1} ;;\n", command.name, word_list(command.arguments));
  }
  // Several teams' binaries may be completed in one shell.
  std::string function = "_heddle_" + program;
  std::erase_if(function,
                [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
  return fmt::format(R"script({0}() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$word in
{1}{2}  esac
  ((COMP_CWORD > 1)) || words={3}
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F {0} {4}
)script",
                     function, values, others, word_list(names), shell_word(program));
}

std::string for_fish(const std::string& program, const std::vector<CommandWords>& commands) {
  const std::string start = "complete -c " + shell_word(program);
  std::string script;
  for (const CommandWords& command : commands) {
    script += fmt::format("{} -f -n __fish_use_subcommand -a {}\n", start, command.name);
    const std::string within =
        fmt::format("{} -n '__fish_seen_subcommand_from {}'", start, command.name);
    if (!command.arguments.empty())
      script += within + " -f -a " + word_list(command.arguments) + '\n';
    for (const CommandWords::Flag& flag : command.flags) {
      script += fmt::format("{} -l {}{}\n", within, flag.name.substr(2),
                            flag.values.empty() ? "" : " -x -a " + word_list(flag.values));
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const std::string& shell, const std::string& program,
                              const std::vector<CommandWords>& commands) {
  if (shell == "fish") return for_fish(program, commands);
  return (shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") +
         for_bash(program, commands);
}

}  // namespace heddle::detail
