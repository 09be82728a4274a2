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

void Drawing::overrun() { current_run->outcome.path_overrun = true; }

}  // namespace heddle::detail
