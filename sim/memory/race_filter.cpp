#include "memory/race_filter.hpp"

#include <unwind.h>

#include "memory/modules.hpp"

namespace heddle::detail {
namespace {

struct StackWalk {
  FrameKind kind_of(std::uintptr_t address) {
    const std::vector<std::string>& suppressions = run.rules.suppressions;
    if (const std::optional<FrameKind> known = classifier.recall(address, suppressions))
      return *known;
    const FrameKind kind = classifier.look_up(address, suppressions);
    classifier.remember(address, suppressions, kind);
    run.outcome.new_frame_kinds.emplace_back(address, kind);
    return kind;
  }

  /// Frames come innermost first.
  void visit(std::uintptr_t address) {
    const FrameKind kind = is_instrumented(address) ? kind_of(address) : FrameKind::ordinary;
    in_destructor |= kind == FrameKind::destructor;
    // A prebuilt library may have dropped the last reference unseen.
    excused = kind == FrameKind::suppressed || (in_destructor && is_prebuilt(address));
  }

  Execution& run;
  FrameClassifier& classifier;
  bool in_destructor = false;
  bool excused = false;
};

}  // namespace

bool is_excused(Execution& run, FrameClassifier& classifier, std::uintptr_t earlier_pc,
                std::uintptr_t later_pc) {
  StackWalk walk{run, classifier};
  if (walk.kind_of(later_pc) == FrameKind::suppressed ||
      walk.kind_of(earlier_pc) == FrameKind::suppressed)
    return true;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& state = *static_cast<StackWalk*>(data);
        state.visit(_Unwind_GetIP(context));
        return state.excused ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &walk);
  return walk.excused;
}

}  // namespace heddle::detail
