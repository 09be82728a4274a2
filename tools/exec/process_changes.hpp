#pragma once

#include <array>
#include <bitset>
#include <csignal>
#include <cstdint>
#include <optional>

#include "plain/raw_system_call.hpp"

namespace heddle::detail {

/// What a process's system calls have changed outside its memory. It allocates nothing.
class ProcessChanges final : public plain::ProcessWatcher {
 public:
  /// Whether each fork of the process would go on as the process itself would.
  [[nodiscard]] bool survive_fork() const {
    return !has_lasting_change_ && !is_tied_to_process_ && descriptors_.none();
  }
  /// Takes back all the changes but those of the signal mask. False if that cannot be done.
  [[nodiscard]] bool undo() const;

  long on_system_call(long number, const plain::Registers& arguments) override;
  void on_unseen_change() override { has_lasting_change_ = true; }

 private:
  struct Mapping {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
  };
  /// `struct sigaction` as Linux has it.
  using Action = std::array<std::uint64_t, 4>;

  /// Keeps what the call is about to replace.
  void before_call(long number, const plain::Registers& arguments);
  void after_call(long number, const plain::Registers& arguments, long result);
  void after_memory_call(long number, const plain::Registers& arguments, long result);
  void after_fcntl(const plain::Registers& arguments, long result);

  void add_descriptor(long descriptor);
  [[nodiscard]] bool is_new_descriptor(int descriptor) const;
  void add_mapping(std::uintptr_t begin, std::size_t size);
  /// The new mapping that holds the whole range; null if there is none.
  Mapping* mapping_around(std::uintptr_t begin, std::size_t size);
  void remove_mapping(std::uintptr_t begin, std::size_t size);

  /// Neither can it be undone, nor is it known to survive a fork.
  bool has_lasting_change_ = false;
  /// It survives a fork, but cannot be undone.
  bool has_inherited_change_ = false;
  /// The program knows the id of its process, or has memory that its forks would share.
  bool is_tied_to_process_ = false;
  std::bitset<1024> descriptors_;  ///< Those that it has opened, and not closed.
  std::size_t mapping_count_ = 0;
  std::uint64_t changed_signals_ = 0;
  std::optional<stack_t> signal_stack_;
  std::array<Mapping, 64> mappings_;
  std::array<Action, 64> actions_;  ///< Of the signals that have changed, from 1.
};

}  // namespace heddle::detail
