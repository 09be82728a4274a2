#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kernel/journal.hpp"
#include "kernel/variable_finder.hpp"

namespace heddle::detail {

class DebugInfo;
class VariableNames;

struct SourceFrame {
  std::string function;
  std::string file;  ///< Empty without debug information.
  int line = 0;

  [[nodiscard]] bool is_heddles() const;
  [[nodiscard]] bool is_standard() const;
  /// In the headers of any other library that has been installed for the whole system.
  [[nodiscard]] bool is_installed_library() const;
  /// False for those three, and for anything without a source line.
  [[nodiscard]] bool is_users() const;
  [[nodiscard]] std::string location() const;
};

/// Turns addresses of this process into source lines.
class Symbolizer {
 public:
  Symbolizer();
  Symbolizer(const Symbolizer&) = delete;
  Symbolizer& operator=(const Symbolizer&) = delete;
  ~Symbolizer();

  /// The calls that end at a return address, inlined ones included, innermost first.
  const std::vector<SourceFrame>& frames_at(std::uintptr_t address);

  /// The path of the executable or the library that holds this code or variable; "" if none does.
  std::string module_at(std::uintptr_t address);

  /// The name of the variable with static storage that holds this byte; "" if there is none.
  std::string variable_at(std::uintptr_t address);

  /// Of the running program, in hexadecimal; "" if it has none.
  std::string build_id();

  /// For a run to name its memory with.
  VariableFinder& variables();

 private:
  std::unique_ptr<DebugInfo> info_;
  std::unique_ptr<VariableNames> variables_;
  std::map<std::uintptr_t, std::vector<SourceFrame>> known_;
};

}  // namespace heddle::detail
