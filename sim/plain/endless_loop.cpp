#include "plain/endless_loop.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "plain/memory_snapshot.hpp"
#include "plain/probe.hpp"

extern "C" {
void __tsan_func_entry(void* caller);
void __tsan_func_exit();
void __tsan_read_range(void* address, std::size_t size);
void __tsan_write_range(void* address, std::size_t size);
// clang-format off
void __tsan_read1(void* address); void __tsan_write1(void* address);
void __tsan_read2(void* address); void __tsan_write2(void* address);
void __tsan_read4(void* address); void __tsan_write4(void* address);
void __tsan_read8(void* address); void __tsan_write8(void* address);
void __tsan_read16(void* address); void __tsan_write16(void* address);
// clang-format on
}

namespace heddle::detail::plain {
namespace {

/// Whether a function that only tells heddle of an access or a call begins at `address`.
bool is_hook_entry(greg_t address) {
  const auto any_of = [&](auto*... hooks) {
    return ((reinterpret_cast<greg_t>(hooks) == address) || ...);
  };
  return any_of(__tsan_func_entry, __tsan_func_exit, __tsan_read_range, __tsan_write_range,
                __tsan_read1, __tsan_read2, __tsan_read4, __tsan_read8, __tsan_read16,
                __tsan_write1, __tsan_write2, __tsan_write4, __tsan_write8, __tsan_write16);
}

/// Whether data can decide where the x86-64 instruction at `code` leads. A return does not count:
/// in a loop it goes where a call of that loop has come from.
bool may_branch(const std::uint8_t* code) {
  constexpr auto prefixes = std::to_array<std::uint8_t>(
      {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3});
  while (std::ranges::count(prefixes, *code) != 0 || (*code & 0xf0) == 0x40) ++code;
  const auto is_between = [&](int first, int last) { return *code >= first && *code <= last; };
  if (*code == 0x0f) return (code[1] & 0xf0) == 0x80 || code[1] == 0x05;         // jcc, syscall
  if (*code == 0xff) return (code[1] >> 3 & 7) >= 2 && (code[1] >> 3 & 7) <= 5;  // call, jmp
  return is_between(0x70, 0x7f) || is_between(0xe0, 0xe3) ||                     // jcc, loop
         is_between(0xa4, 0xa7) || is_between(0xaa, 0xaf);  // String operations, which repeat.
}

/// Gets each instruction of the probe, and ends the probe when it has a finding.
class LoopFinder {
 public:
  LoopFinder(Thread& self, std::size_t instructions)
      : self_(self), step_(self.run.steps()), wanted_(instructions) {}

  static constinit inline LoopFinder* active = nullptr;

  void on_trap(ucontext_t& context) {
    greg_t* registers = context.uc_mcontext.gregs;
    if (self_.run.steps() != step_ || self_.run.ended() || &self_.run.task() != &self_.task)
      end_probe(ProbeFinding::none);
    if (is_hook_entry(registers[REG_RIP])) {
      // The hook is left out, as is the branch that a library takes to reach it.
      registers[REG_RIP] = *reinterpret_cast<const greg_t*>(registers[REG_RSP]);
      registers[REG_RSP] += 8;
      if (!seen_.empty()) seen_.back().may_branch = false;
      may_call_heddle_ = false;
    }
    if (self_.in_runtime) return follow_call_to_heddle();
    if (traps_in_heddle_ != 0) may_call_heddle_ = false;
    self_.in_runtime = true;
    period_ == 0 ? add_instruction(context) : follow_last_laps(context);
    self_.in_runtime = false;
  }

 private:
  struct Instruction {
    std::uint64_t place;      ///< A hash of the instruction pointer and the stack pointer.
    std::uint64_t registers;  ///< A hash of them all.
    bool may_branch;
  };

  static std::uint64_t hash_of_registers(const ucontext_t& context) {
    const _libc_fpstate& floating = *context.uc_mcontext.fpregs;
    return derive(derive(hash_of_bytes(std::as_bytes(std::span(floating._st))),
                         hash_of_bytes(std::as_bytes(std::span(floating._xmm)))),
                  hash_of_bytes(std::as_bytes(std::span(context.uc_mcontext.gregs, REG_EFL + 1))));
  }

  /// The probe may have begun in a hook. Any other call may have an effect that cannot be seen
  /// here.
  void follow_call_to_heddle() {
    constexpr std::size_t longest_way_in = 100;
    constexpr std::size_t longest_call = 2000;
    if (!may_call_heddle_ || seen_.size() > longest_way_in || ++traps_in_heddle_ > longest_call)
      end_probe(ProbeFinding::none);
  }

  void add_instruction(const ucontext_t& context) {
    const greg_t* registers = context.uc_mcontext.gregs;
    seen_.push_back({derive(static_cast<std::uint64_t>(registers[REG_RIP]),
                            static_cast<std::uint64_t>(registers[REG_RSP])),
                     hash_of_registers(context),
                     may_branch(reinterpret_cast<const std::uint8_t*>(registers[REG_RIP]))});
    if (seen_.size() < wanted_) return;
    // Where the last one leads is not known yet.
    const auto recent = std::span(seen_).subspan(wanted_ / 2, wanted_ / 2 - 1);
    if (std::ranges::none_of(recent, &Instruction::may_branch) &&
        period_of(recent, &Instruction::place) != 0)
      end_probe(ProbeFinding::repeats);
    period_ = period_of(recent, &Instruction::registers);
    if (period_ == 0) end_probe(ProbeFinding::none);

    constexpr greg_t red_zone = 128;
    const auto stack =
        stack_from(self_.task, static_cast<std::uintptr_t>(registers[REG_RSP] - red_zone));
    if (stack.empty()) end_probe(ProbeFinding::none);
    snapshot_.add(stack);
    snapshot_.add_program(self_);
    for (const TaskState* other : self_.run.tasks.unfinished()) {
      if (other != &self_.task)
        snapshot_.add(stack_from(*other, reinterpret_cast<std::uintptr_t>(other->fiber.context)));
    }
    snapshot_.take();
  }

  void follow_last_laps(const ucontext_t& context) {
    constexpr std::size_t laps = 4;
    if (++since_snapshot_ < laps * period_) return;
    const bool is_same =
        hash_of_registers(context) == seen_.back().registers && snapshot_.matches();
    end_probe(is_same ? ProbeFinding::repeats : ProbeFinding::none);
  }

  /// The length of a lap; 0 unless there are four of them at least.
  static std::size_t period_of(std::span<const Instruction> all, std::uint64_t Instruction::*part) {
    for (std::size_t period = 1; period <= all.size() / 4; ++period) {
      if (std::ranges::equal(all.subspan(period), all.first(all.size() - period), {}, part, part))
        return period;
    }
    return 0;
  }

  Thread& self_;
  const std::uint64_t step_;
  const std::size_t wanted_;
  std::vector<Instruction> seen_;
  bool may_call_heddle_ = true;
  std::size_t traps_in_heddle_ = 0;
  std::size_t period_ = 0;
  std::size_t since_snapshot_ = 0;
  MemorySnapshot snapshot_;
};

}  // namespace

std::optional<bool> is_in_endless_loop(Thread& self, ucontext_t& context,
                                       std::size_t instructions) {
  const std::optional<ProbeFinding> finding =
      split_off_probe(nullptr, [](int /*signal*/, siginfo_t* /*info*/, void* at) {
        LoopFinder::active->on_trap(*static_cast<ucontext_t*>(at));
      });
  if (finding) return finding == ProbeFinding::repeats;
  // It lasts as long as the probe.
  LoopFinder::active = new LoopFinder(self, instructions);
  self.keeps_calls = false;
  constexpr greg_t trap_flag = 0x100;
  context.uc_mcontext.gregs[REG_EFL] |= trap_flag;
  sigemptyset(&context.uc_sigmask);
  return std::nullopt;
}

}  // namespace heddle::detail::plain
