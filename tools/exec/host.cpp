// Notes which thread `heddle exec` takes over.
#include <cstdlib>
#include <string_view>

#include "exec/names.hpp"
#include "exec/protocol.hpp"

namespace heddle::detail {
namespace {

constinit thread_local bool hosts_search = false;

void note_host() { hosts_search = std::getenv(exec_variable) != nullptr; }

// After the initialisers of the program's libraries, and just before the driver's.
[[gnu::used, gnu::section(".init_array.00000")]] void (*const host_initialiser)() = note_host;

}  // namespace

bool is_exec_host() { return hosts_search; }

// It is asked before the C library knows the environment.
bool is_whole_program(char** variables) {
  const std::string_view name = exec_variable;
  for (; *variables != nullptr; ++variables) {
    const std::string_view variable = *variables;
    if (variable.substr(0, variable.find('=')) == name) return true;
  }
  return false;
}

}  // namespace heddle::detail
