// Notes which thread `heddle exec` takes over.
#include <cstdlib>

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

}  // namespace heddle::detail
