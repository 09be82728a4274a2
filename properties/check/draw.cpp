#include <heddle/draw.hpp>

#include "base/real_lock.hpp"
#include "kernel/choosing.hpp"

namespace heddle::detail {
namespace {

RealLock rapidcheck_lock;

}  // namespace

Drawing::Drawing()
    : seed(choose_value(Execution::current("draw"), ChoiceKind::draw_seed, UINT64_MAX)),
      size(static_cast<int>(choose_value(*current_run, ChoiceKind::draw_size, rc::kNominalSize))) {
  while (const std::uint64_t child = choose_value(*current_run, ChoiceKind::draw_path, UINT32_MAX))
    path.push_back(child);
  current_run->enter_generator(rapidcheck_lock);
}

Drawing::~Drawing() { current_run->leave_generator(); }

// RapidCheck gives each of a sequence of commands a line of its own.
void Drawing::tell(std::string_view value) {
  std::string line;
  for (const char letter : value.substr(0, value.find_last_not_of('\n') + 1))
    letter == '\n' ? line += "; " : line += letter;
  note("draw -> {}", line);
}

void Drawing::overrun() { current_run->outcome.path_overrun = true; }

}  // namespace heddle::detail
