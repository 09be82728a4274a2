#include "base/invariant.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace heddle::detail {

void invariant_broken(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: a bug in heddle: %s does not hold\n", file, line, condition);
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

}  // namespace heddle::detail
