// Linked only into instrumented programs. It joins the runtime for plain threads, which knows no
// source lines, to the suppressions, which are written in terms of them.
#include <map>

#include "check/suppressions.hpp"
#include "check/thread_mode.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail {
namespace {

class DebugInfoClassifier final : public FrameClassifier {
 public:
  std::optional<FrameKind> recall(std::uintptr_t address,
                                  const std::vector<std::string>& suppressions) override {
    const std::lock_guard lock(known_lock);
    const Known& known = known_under(suppressions);
    const auto found = known.find(address);
    return found != known.end() ? std::optional(found->second) : std::nullopt;
  }

  FrameKind look_up(std::uintptr_t address, const std::vector<std::string>& suppressions) override {
    if (!symbolizer_) symbolizer_.emplace();
    auto kind = FrameKind::ordinary;
    for (const SourceFrame& frame : symbolizer_->frames_at(address)) {
      if (is_suppressed(frame, suppressions)) return FrameKind::suppressed;
      if (frame.function.find('~') != std::string::npos) kind = FrameKind::destructor;
    }
    return kind;
  }

  void remember(std::uintptr_t address, const std::vector<std::string>& suppressions,
                FrameKind kind) override {
    const std::lock_guard lock(known_lock);
    known_under(suppressions)[address] = kind;
  }

 private:
  using Known = std::map<std::uintptr_t, FrameKind>;

  /// Reading debug information is slow, so all checks of a process share the answers.
  static Known& known_under(const std::vector<std::string>& suppressions) {
    static constinit std::map<std::vector<std::string>, Known>* all = nullptr;
    if (all == nullptr) all = new std::map<std::vector<std::string>, Known>;
    return (*all)[suppressions];
  }

  static constinit inline RealLock known_lock;
  std::optional<Symbolizer> symbolizer_;
};

}  // namespace

std::unique_ptr<ThreadRuntime> make_thread_runtime(const RunMode& mode) {
  const ProcessLimits limits = mode.limits().for_plain_threads();
  return std::make_unique<plain::Runtime>(
      plain::RuntimeOptions{std::make_unique<DebugInfoClassifier>(),
                            mode.whole_program,
                            mode.break_at == 0,
                            {limits.hang_after.count(), limits.hang_fails()}});
}

bool simulates_threads() { return true; }

}  // namespace heddle::detail
