#include "memory/race_filter.hpp"

#include <unwind.h>

#include <algorithm>

#include "memory/benign_races.hpp"
#include "memory/modules.hpp"

namespace heddle::detail {
namespace {

struct StackWalk {
  FrameKind kind_of(std::uintptr_t address, Role role) {
    const std::uintptr_t question = Question::about(address, role);
    const std::vector<std::string>& suppressions = run.rules.suppressions;
    if (const std::optional<FrameKind> known = classifier.recall(question, suppressions))
      return *known;
    const FrameKind kind = classifier.look_up(question, suppressions);
    classifier.remember(question, suppressions, kind);
    run.outcome.new_frame_kinds.emplace_back(question, kind);
    return kind;
  }

  bool is_suppressed(std::uintptr_t address, Role role) {
    return kind_of(address, role) == FrameKind::suppressed;
  }

  bool is_suppressed(const Race::Side& side) {
    if (is_suppressed(side.frames.front(),
                      side.through_library ? Role::library_call : Role::access))
      return true;
    // Without suppressions, callers are known only in a run for a report, which must not differ.
    return has_suppressions(run, classifier) &&
           std::any_of(side.frames.begin() + 1, side.frames.end(),
                       [&](std::uintptr_t frame) { return is_suppressed(frame, Role::frame); });
  }

  /// Frames come innermost first.
  void visit(std::uintptr_t address) {
    const bool matters =
        is_instrumented(address) || (has_suppressions(run, classifier) && is_prebuilt(address));
    const FrameKind kind = matters ? kind_of(address, Role::frame) : FrameKind::ordinary;
    in_destructor |= kind == FrameKind::destructor && is_instrumented(address);
    // Such a library may have dropped the last reference unseen.
    excused = kind == FrameKind::suppressed ||
              (in_destructor && (is_prebuilt(address) || is_in_libcxx(address)));
  }

  Execution& run;
  FrameClassifier& classifier;
  bool in_destructor = false;
  bool excused = false;
};

}  // namespace

bool has_suppressions(const Execution& run, const FrameClassifier& classifier) {
  return !run.rules.suppressions.empty() || classifier.has_own_suppressions();
}

bool is_excused(Execution& run, FrameClassifier& classifier, const Race& race) {
  if (are_races_allowed(race.begin, race.end)) return true;
  StackWalk walk{run, classifier};
  if (walk.is_suppressed(race.later) || walk.is_suppressed(race.earlier)) return true;
  if (has_suppressions(run, classifier) && is_in_module(race.begin) &&
      walk.is_suppressed(race.begin, Role::variable))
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
