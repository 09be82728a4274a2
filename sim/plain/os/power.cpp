#include "plain/os/power.hpp"

#include <unistd.h>

#include "base/descriptors.hpp"
#include "kernel/choosing.hpp"
#include "plain/os/disk_file.hpp"
#include "plain/os/machine.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

namespace {

/// Standard output, which still reaches the real one.
class KeptOutput final : public File {
 public:
  KeptOutput() : File(O_WRONLY), real_(moved_out_of_the_way(dup(STDOUT_FILENO))) {}

  Events readiness() override { return writable; }
  long read(SystemCall& /*call*/, Buffers& /*into*/) override { return -EBADF; }
  long write(SystemCall& call, Buffers& from) override {
    Vector<char> bytes;
    from.take(from.left(), bytes);
    Power& power = call.machine.disk->power;
    power.offer(call, Power::Before::promise);
    call.machine.disk->files.tree.quota.take(bytes.size());
    power.printed.append(bytes.data(), bytes.size());
    raw_system_call(SYS_write, real_, bytes.data(), bytes.size());
    return std::ssize(bytes);
  }
  [[nodiscard]] mode_t type() const override { return S_IFIFO; }
  [[nodiscard]] std::string kind() const override { return "standard output"; }

 private:
  int real_;
};

}  // namespace

void Power::begin_boot(DescriptorTable& descriptors) {
  Execution& run = this_thread->run;
  const Boot& boot = *run.boot;
  descriptors.put(STDOUT_FILENO, make<KeptOutput>(), 0);
  if (boot.remains != nullptr) {
    disk::InodeRef input = files_.tree.make_inode(S_IFREG | S_IRUSR, files_.tree.root());
    input->data.contents.write(0, boot.remains->printed);
    descriptors.put(STDIN_FILENO, make<DiskFile>(std::move(input), O_RDONLY), 0);
  } else {
    version_at_last_point_ = UINT64_MAX;
  }
  // A first boot is seen to its end now and then, and most recoveries are.
  Rng* rng = run.scheduler.strategy().sampling_rng();
  if (rng == nullptr || boot.expected_points == 0 ||
      (boot.number == 0 ? rng->one_in(8) : !rng->one_in(3)))
    return;
  target_ = rng->below(boot.expected_points);
  waits_for_promise_ = rng->one_in(2);
}

bool Power::strikes(Before what) {
  Execution& run = this_thread->run;
  if (!run.rules.recover || run.boot->number == most_power_losses) return false;
  const std::uint64_t version = files_.version() + printed.size();
  if (std::exchange(version_at_last_point_, version) == version && !files_.mappings.any_can_store())
    return false;
  const bool is_drawn = points_++ >= target_ && (what == Before::promise || !waits_for_promise_);
  PowerPoints& seen = run.outcome.power_points;
  (run.boot->number == 0 ? seen.in_first_boot : seen.in_recovery) = points_;
  return choose_fault(run, {FaultId::named(power_loss), std::nullopt, is_drawn ? 1 : 0}, 1) != 0;
}

void Power::offer(SystemCall& call, Before what) {
  if (strikes(what))
    cut(fmt::format("in step {}, before its {} took effect", disk::Cause::now().step, call.name));
}

void Power::on_program_exit() {
  const Execution& run = this_thread->run;
  if (run.rules.recover && (run.boot->number == 0 || strikes(Before::promise)))
    cut("after the program had ended");
}

void Power::cut(const std::string& when) {
  Execution& run = this_thread->run;
  run.touch_everything();
  ++run.outcome.losses;
  if (run.recording())
    run.journal->note_fault(fmt::format("{} {}", power_loss, when)).role = EventRole::crash;
  situation_named(run.outcome.situations, "the power fails while a change is not yet durable")
      .reached = files_.has_pending_changes();
  std::string all_printed = run.boot->remains != nullptr ? run.boot->remains->printed : "";
  end_boot(run, {files_.lose_power(), std::move(all_printed += printed),
                 run.now() - run.rules.start, wall_time(*this_thread)});
  std::abort();
}

}  // namespace heddle::detail::plain::os
