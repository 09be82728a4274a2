#include "memory/stale_note.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "kernel/diagnosis.hpp"

namespace heddle::detail {
namespace {

/// The type is unknown, so it is taken for an integer. Addresses differ from process to process.
std::string value_text(std::span<const std::byte> bytes) {
  std::int64_t number = 0;
  if (bytes.size() > sizeof number) return "a value";
  std::memcpy(&number, bytes.data(), bytes.size());
  if (bytes.size() == sizeof(std::int32_t)) number = static_cast<std::int32_t>(number);
  return is_address(number) ? "a pointer" : std::to_string(number);
}

class Note {
 public:
  explicit Note(const Execution& run) : run_(run) {}

  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text += fmt::format(format, std::forward<Arguments>(arguments)...);
  }
  void add_place(std::uint32_t backtrace) { mentions.push_back({text.size(), backtrace}); }
  /// "2, which writer stored in step 7 (release) at flag.cpp:12"
  void add_store(const PastStore& store) {
    const StoreOrigin& origin = store.origin;
    const std::string value = value_text(store.bytes);
    if (origin.step == 0) return add("{}, its initial value", value);
    add("{}, which {} stored in step {} ({})", value, run_.tasks[origin.moment.task].name,
        origin.step, name_of(origin.order));
    add_place(origin.backtrace);
  }

  std::string text{weak_memory_prefix};
  std::vector<Mention> mentions;

 private:
  const Execution& run_;
};

}  // namespace

std::string_view name_of(std::memory_order order) {
  constexpr auto names = std::to_array<std::string_view>(
      {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"});
  return names[static_cast<std::size_t>(order)];
}

void note_stale_access(Execution& run, const Object& atomic, const AtomicAccess& access, bool wrote,
                       const StoreHistory& history, std::size_t place) {
  const std::uint32_t backtrace = run.journal->backtrace_of(run.task());
  const bool is_store = access.op == Op::store;
  Note note(run);
  note.add("the {} {} {}", name_of(wrote ? access.order : access.failure_order),
           is_store                     ? "store to"
           : access.op == Op::load      ? "load of"
           : access.expected == nullptr ? "read-modify-write of"
                                        : "compare-exchange of",
           name_of(atomic));
  note.add_place(backtrace);
  if (is_store) {
    note.add(" put {} before ",
             value_text({static_cast<const std::byte*>(access.address), access.size}));
    note.add_store(history[place + 1]);
    note.add(", and so is overwritten");
  } else {
    note.add(" returned ");
    note.add_store(history[place]);
    note.add(", though it had since been given ");
    note.add_store(history[history.latest()]);
  }
  run.journal->note_fault(std::move(note.text), backtrace, std::move(note.mentions));
}

}  // namespace heddle::detail
