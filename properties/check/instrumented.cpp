// Linked only into instrumented programs. It joins the runtime for plain threads, which knows no
// source lines, to the suppressions, which are written in terms of them.
#include <map>

#include "check/instrumented.hpp"
#include "check/suppressions.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail {
namespace {

/// Reading debug information is slow, so answers are kept from run to run.
struct FrameKinds {
  std::vector<std::string> patterns;
  std::map<std::uintptr_t, plain::FrameKind> known;
};

RealLock judging;
FrameKinds* frame_kinds = nullptr;

plain::FrameKind kind_of(Symbolizer& symbolizer, std::uintptr_t address,
                         const std::vector<std::string>& patterns) {
  auto kind = plain::FrameKind::ordinary;
  for (const SourceFrame& frame : symbolizer.frames_at(address)) {
    if (is_suppressed(frame, patterns)) return plain::FrameKind::suppressed;
    if (frame.function.find('~') != std::string::npos) kind = plain::FrameKind::destructor;
  }
  return kind;
}

}  // namespace

void prepare_for_plain_threads() {
  const std::lock_guard lock(judging);
  if (frame_kinds == nullptr) frame_kinds = new FrameKinds;
  plain::prepare_thread();
}

std::unique_ptr<Extension> make_extension(Kernel& kernel) {
  prepare_for_plain_threads();
  return std::make_unique<plain::Runtime>(
      kernel,
      [&kernel, symbolizer = std::shared_ptr<Symbolizer>()](std::uintptr_t address) mutable {
        const std::lock_guard lock(judging);
        if (frame_kinds->patterns != kernel.rules().suppressions)
          *frame_kinds = {kernel.rules().suppressions, {}};
        const auto [entry, added] = frame_kinds->known.try_emplace(address);
        if (!added) return entry->second;
        if (!symbolizer) symbolizer = std::make_shared<Symbolizer>();
        return entry->second = kind_of(*symbolizer, address, frame_kinds->patterns);
      });
}

}  // namespace heddle::detail
