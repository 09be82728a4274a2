// Linked only into instrumented programs. It joins the runtime for plain threads, which knows no
// source lines, to the suppressions, which are written in terms of them.
#include <map>

#include "check/suppressions.hpp"
#include "check/thread_mode.hpp"
#include "plain/runtime.hpp"

// The program may define this.
extern "C" [[gnu::weak]] const char* __tsan_default_suppressions();

namespace heddle::detail {
namespace {

class DebugInfoClassifier final : public FrameClassifier {
 public:
  DebugInfoClassifier() {
    const char* text =
        __tsan_default_suppressions != nullptr ? __tsan_default_suppressions() : nullptr;
    if (text != nullptr) own_ = parse_suppressions(text, "__tsan_default_suppressions");
  }

  [[nodiscard]] bool has_own_suppressions() const override { return !own_.empty(); }

  std::optional<FrameKind> recall(std::uintptr_t question,
                                  const std::vector<std::string>& suppressions) override {
    const std::lock_guard lock(known_lock);
    const Known& known = known_under(suppressions);
    const auto found = known.find(question);
    return found != known.end() ? std::optional(found->second) : std::nullopt;
  }

  FrameKind look_up(std::uintptr_t question,
                    const std::vector<std::string>& suppressions) override {
    if (!symbolizer_) symbolizer_.emplace();
    const std::uintptr_t address = Question::address_of(question);
    const Role role = Question::role_of(question);
    const auto matches = [&](std::string_view name, SuppressionKind kind) {
      return is_suppressed(name, kind, suppressions) || is_suppressed(name, kind, own_);
    };
    const std::string module = symbolizer_->module_at(address);
    if (role == Role::variable) {
      const std::string variable = symbolizer_->variable_at(address);
      for (const SuppressionKind kind : {SuppressionKind::race, SuppressionKind::race_top}) {
        if (matches(variable, kind) || matches(module, kind)) return FrameKind::suppressed;
      }
      return FrameKind::ordinary;
    }
    if (role == Role::library_call && matches(module, SuppressionKind::called_from_lib))
      return FrameKind::suppressed;

    auto kind = FrameKind::ordinary;
    bool is_top = role != Role::frame;
    for (const SourceFrame& frame : symbolizer_->frames_at(address)) {
      const auto matches_frame = [&](SuppressionKind as) {
        return matches(frame.function, as) || matches(frame.file, as) || matches(module, as);
      };
      if (!frame.is_heddles() && (races_by_design(frame) || matches_frame(SuppressionKind::race) ||
                                  (is_top && matches_frame(SuppressionKind::race_top))))
        return FrameKind::suppressed;
      is_top = false;
      // The second is what libc++ calls when it has dropped the last reference.
      if (frame.function.find('~') != std::string::npos ||
          frame.function.find("::__on_zero_shared") != std::string::npos)
        kind = FrameKind::destructor;
    }
    return kind;
  }

  void remember(std::uintptr_t question, const std::vector<std::string>& suppressions,
                FrameKind kind) override {
    const std::lock_guard lock(known_lock);
    known_under(suppressions)[question] = kind;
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
  std::vector<std::string> own_;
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
