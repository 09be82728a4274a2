#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kernel/journal.hpp"

struct Dwfl;

namespace heddle::detail {

struct SourceFrame {
  std::string function;
  std::string file;  ///< Empty without debug information.
  int line = 0;

  [[nodiscard]] bool is_heddles() const;
  [[nodiscard]] bool is_standard() const;
  /// False for those two, for any installed library and for anything without a source line.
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

  /// The innermost frame in the user's code; null if there is none.
  const SourceFrame* users_frame(const Backtrace& backtrace);

  /// The path of the executable or the library that holds this code or variable; "" if none does.
  std::string module_at(std::uintptr_t address);

  /// The name of the variable with static storage that holds this byte; "" if there is none.
  std::string variable_at(std::uintptr_t address);

  /// Of the running program, in hexadecimal; "" if it has none.
  std::string build_id();

  struct Function {
    std::uintptr_t begin;
    std::uint64_t entry;  ///< Its offset in the debug information.
  };

 private:
  Dwfl* session_;
  /// For each unit that has been needed, its functions by their ends.
  std::map<const void*, std::map<std::uintptr_t, Function>> units_;
  std::map<std::uintptr_t, std::vector<SourceFrame>> known_;
};

}  // namespace heddle::detail
