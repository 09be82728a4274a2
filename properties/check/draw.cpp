#include <heddle/draw.hpp>

#include "kernel/kernel.hpp"
#include "kernel/real_lock.hpp"

namespace heddle::detail {
namespace {

RealLock rapidcheck_lock;

}  // namespace

Drawing::Drawing()
    : seed(Kernel::current("draw").choose(ChoiceKind::draw_seed, UINT64_MAX)),
      size(static_cast<int>(running_kernel->choose(ChoiceKind::draw_size, rc::kNominalSize))) {
  Kernel& kernel = *running_kernel;
  while (const std::uint64_t child = kernel.choose(ChoiceKind::draw_path, UINT32_MAX))
    path.push_back(child);
  kernel.hold(rapidcheck_lock);
}

Drawing::~Drawing() { running_kernel->release_held(); }

void Drawing::overrun() { running_kernel->overrun_path(); }

}  // namespace heddle::detail
