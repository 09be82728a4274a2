#include "plain/os/call_table.hpp"

#include "plain/os/calls.hpp"
#include "plain/os/disk_calls.hpp"

namespace heddle::detail::plain::os {

namespace {

template <class... Parameters, class Function>
long call_with(Function function, const Registers& arguments, std::size_t first) {
  return [&]<std::size_t... index>(std::index_sequence<index...>) {
    return function(arguments[first + index].as<Parameters>()...);
  }(std::index_sequence_for<Parameters...>());
}

/// Null if the first argument is no simulated descriptor, before the step or after it.
FileRef begin_on_file(SystemCall& call, const Registers& arguments) {
  const DescriptorTable& table = call.machine.descriptors;
  if (table.find(arguments[0]) == nullptr) return nullptr;
  call.begin();
  File* file = table.find(arguments[0]);
  if (file == nullptr) return nullptr;
  call.concerns(*file);
  return file->shared_from_this();
}

template <class... Rest>
long dispatch(long (*handler)(SystemCall&, Rest...), SystemCall& call, const Registers& arguments) {
  return call_with<Rest...>([&](Rest... rest) { return handler(call, rest...); }, arguments, 0);
}

template <class Kind, class... Rest>
long dispatch(long (*handler)(SystemCall&, Kind&, Rest...), SystemCall& call,
              const Registers& arguments) {
  const auto is_of_other_kind = [&] {
    return std::is_same_v<Kind, DiskFile> && find_disk_file(call.machine, arguments[0]) == nullptr;
  };
  if (is_of_other_kind()) return pass_on;
  const FileRef file = begin_on_file(call, arguments);
  if (!file || is_of_other_kind()) return pass_on;
  if (std::is_same_v<Kind, Socket> && file->type() != S_IFSOCK) return -ENOTSOCK;
  return call_with<Rest...>(
      [&](Rest... rest) { return handler(call, static_cast<Kind&>(*file), rest...); }, arguments,
      1);
}

template <class... Rest>
long dispatch(long (*handler)(SystemCall&, Descriptor, Rest...), SystemCall& call,
              const Registers& arguments) {
  const FileRef file = begin_on_file(call, arguments);
  if (!file) return pass_on;
  return call_with<Rest...>(
      [&](Rest... rest) {
        return handler(call, {arguments[0], *file}, rest...);
      },
      arguments, 1);
}

template <auto handler>
long handle(SystemCall& call, const Registers& arguments) {
  return dispatch(handler, call, arguments);
}

template <int error>
long refuse_simulated_file(SystemCall& call, const Registers& arguments) {
  return call.machine.descriptors.find(arguments[0]) != nullptr ? -error : pass_on;
}

template <int error>
long give_error(SystemCall& /*call*/, const Registers& /*arguments*/) {
  return -error;
}

long refuse_with_private_files(SystemCall& call, const Registers& /*arguments*/) {
  call.refuse("with private files");
}

constexpr auto call_entries = [] {
  std::array<CallEntry, 512> table{};
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define MAKES(name) table[SYS_##name] = {#name, Treatment::simulated, handle<calls::name>};
#define USES_AS(name, handler) \
  table[SYS_##name] = {#name, Treatment::simulated, handle<calls::handler>, true};
#define USES(name) table[SYS_##name] = {#name, Treatment::simulated, handle<calls::name>, true};
#define FOR_FILES(name, error) \
  table[SYS_##name] = {#name, Treatment::simulated, refuse_simulated_file<error>, true};
#define REPLACED(name) table[SYS_##name] = {#name, Treatment::replaced};
#define OPENS(name) table[SYS_##name] = {#name, Treatment::harmless, nullptr, false, true};
#define HARMLESS(name) table[SYS_##name] = {#name, Treatment::harmless};
#define REFUSED(name) table[SYS_##name] = {#name, Treatment::refused};
#define ON_DISK(name) table[SYS_##name].disk_handler = handle<disk_calls::name>;
#define ON_DISK_AS(name, handler) table[SYS_##name].disk_handler = handle<disk_calls::handler>;
#define UNSUPPORTED(name, error) table[SYS_##name].disk_handler = give_error<error>;
#define UNSAFE(name) table[SYS_##name].disk_handler = refuse_with_private_files;
  // NOLINTEND(bugprone-macro-parentheses)
#include "plain/os/call_table.inc"
#include "plain/os/disk_call_table.inc"
#undef ON_DISK
#undef ON_DISK_AS
#undef UNSUPPORTED
#undef UNSAFE
#undef MAKES
#undef USES_AS
#undef USES
#undef FOR_FILES
#undef REPLACED
#undef OPENS
#undef HARMLESS
#undef REFUSED
  for (const int number : {SYS_socket, SYS_accept, SYS_accept4, SYS_dup, SYS_open, SYS_openat})
    table[number].gives_descriptor = true;
  return table;
}();

}  // namespace

const CallEntry& entry_of_call(long number) {
  static constexpr CallEntry unknown{};
  const auto index = static_cast<std::size_t>(number);
  return index < call_entries.size() ? call_entries[index] : unknown;
}

}  // namespace heddle::detail::plain::os
