#include "runner/encoding.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <type_traits>

namespace heddle::detail {
namespace {

// The members of each type, in the order in which they go. Binding them all by position makes it a
// compiler error to add a member and forget it here.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_MEMBERS(Type, ...)                         \
  template <class T>                                      \
    requires std::is_same_v<std::remove_const_t<T>, Type> \
  auto members_of(T& value) {                             \
    auto& [__VA_ARGS__] = value;                          \
    return std::tie(__VA_ARGS__);                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_MEMBERS(RunResult, outcome, journal, divergence, profile, exploration)
HEDDLE_MEMBERS(Outcome, ending, cut_short, path_overrun, over_limit, steps, choices, forgotten,
               situations, reach, features, property, message, backtrace, site, culprits, tasks,
               stacks, hurried, new_extra_steps, new_frame_kinds, output, uninstrumented,
               changed_files, had_no_choice, threads_at_once, remains, power_points, losses)
HEDDLE_MEMBERS(Remains, disk, printed, elapsed, wall_clock)
HEDDLE_MEMBERS(DiskImage, files, files_made)
HEDDLE_MEMBERS(StoredFile, status, is_changed, is_rewritten, real_path, real_size, pages, target,
               entries)
HEDDLE_MEMBERS(PowerPoints, in_first_boot, in_recovery)
HEDDLE_MEMBERS(Choice, kind, op, how, fault_tag, task, number, bound, fault)
HEDDLE_MEMBERS(Situation, name, reached)
HEDDLE_MEMBERS(Reach, marks, errors, ranges, faults)
HEDDLE_MEMBERS(Span, least, most)
HEDDLE_MEMBERS(ExploredStep, place, actor, visit, text)
HEDDLE_MEMBERS(TaskActivity, task, doing, backtrace, site, waits_for, pc, step, mentions)
HEDDLE_MEMBERS(TaskLabel, name, key)
HEDDLE_MEMBERS(ExtraSteps, unlocks, racing_accesses, patient, stale_reads)
HEDDLE_MEMBERS(Site, line, word)
HEDDLE_MEMBERS(Journal, entries, plots, task_names, backtraces, explored, calls, failure_mentions,
               is_inspecting)
HEDDLE_MEMBERS(ClientCall, task, text, result, began, returned, is_unexplained)
HEDDLE_MEMBERS(JournalEntry, is_step, is_fault, step, elapsed, task, text, backtrace, site,
               woken_by, mentions, role, message)
HEDDLE_MEMBERS(Plot, name, limit, points)
HEDDLE_MEMBERS(Divergence, step, recorded, found)
HEDDLE_MEMBERS(Profile, steps, contended_steps, task_count, task_ids, objects, access_points, roles)
HEDDLE_MEMBERS(Profile::SharedObject, key, accesses)
HEDDLE_MEMBERS(RunChanges, branches, answers)
HEDDLE_MEMBERS(Plan, turns, picks)
HEDDLE_MEMBERS(Pick, task, kind, number, after, fault)
HEDDLE_MEMBERS(Exploration, depth, new_nodes, steps, node_of_step, omission, diverged_at, rng,
               boot_ends)
HEDDLE_MEMBERS(PathNode, choice, enabled, to_try, asleep, footprint)
HEDDLE_MEMBERS(Footprint, touches)
HEDDLE_MEMBERS(Transition, task, object, footprint, gate, gate_open, cancelled)
#undef HEDDLE_MEMBERS

template <class T>
  requires std::is_same_v<std::remove_const_t<T>, TrackedStep>
auto members_of(T& step) {
  using Base = std::conditional_t<std::is_const_v<T>, const Transition, Transition>;
  return std::tie(static_cast<Base&>(step), step.toggled, step.enabled, step.then_idle,
                  step.waiting);
}

template <class T>
  requires requires(T pair) { pair.second; }
auto members_of(T& pair) {
  return std::tie(pair.first, pair.second);
}

template <class T>
concept HasMembers = requires(T value) { members_of(value); };
template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept Map = requires { typename T::mapped_type; };

class Encoder {
 public:
  template <class T>
  void put(const T& value) {
    if constexpr (HasMembers<T>) {
      std::apply([&](const auto&... member) { (this->put(member), ...); }, members_of(value));
    } else if constexpr (Optional<T>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (std::ranges::range<T>) {
      put(std::size(value));
      for (const auto& item : value) put(item);
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }
  void put(std::string_view text) {
    put(text.size());
    bytes += text;
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  /// Most of a result is choices, so they go as one block, which the names of their faults follow.
  void put(const std::vector<Choice>& choices) {
    put(std::string_view(reinterpret_cast<const char*>(choices.data()),
                         choices.size() * sizeof(Choice)));
    for (const Choice& choice : choices) {
      if (choice.kind == ChoiceKind::fault) put(choice.fault);
    }
  }
  void put(FaultId fault) {
    put(fault != FaultId());
    if (fault != FaultId()) put(fault.name());
  }
  void put(const Site* site) {
    put(site != nullptr);
    if (site != nullptr) put(*site);
  }

  std::string bytes;
};

class Decoder {
 public:
  Decoder(std::string_view bytes, std::set<Site>* sites) : rest_(bytes), sites_(sites) {}

  [[nodiscard]] bool took_all() const { return !ran_out_ && rest_.empty(); }

  template <class T>
  void get(T& value) {
    if constexpr (HasMembers<T>) {
      std::apply([&](auto&... member) { (this->get(member), ...); }, members_of(value));
    } else if constexpr (Optional<T>) {
      if (next<bool>()) get(value.emplace());
    } else if constexpr (Map<T>) {
      for (auto count = next<std::size_t>(); count != 0 && !ran_out_; --count)
        value.insert(next<std::pair<typename T::key_type, typename T::mapped_type>>());
    } else if constexpr (std::ranges::range<T>) {
      value.clear();
      for (auto count = next<std::size_t>(); count != 0 && !ran_out_; --count)
        value.insert(value.end(), next<typename T::value_type>());
    } else if (const std::string_view bytes = take(sizeof value); !ran_out_) {
      std::memcpy(&value, bytes.data(), sizeof value);
    }
  }
  void get(bool& flag) { flag = next<std::uint8_t>() != 0; }
  void get(std::string& text) { text = take(next<std::size_t>()); }
  void get(std::vector<Choice>& choices) {
    const std::string_view block = take(next<std::size_t>());
    choices.resize(block.size() / sizeof(Choice));
    block.copy(reinterpret_cast<char*>(choices.data()), choices.size() * sizeof(Choice));
    for (Choice& choice : choices)
      choice.fault = choice.kind == ChoiceKind::fault ? next<FaultId>() : FaultId();
  }
  void get(FaultId& fault) {
    if (next<bool>()) fault = FaultId::named(take(next<std::size_t>()));
  }
  void get(const Site*& site) {
    if (next<bool>()) site = &*sites_->insert(next<Site>()).first;
  }

 private:
  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }
  std::string_view take(std::size_t size) {
    ran_out_ |= size > rest_.size();
    if (ran_out_) return "";
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::string_view rest_;
  std::set<Site>* sites_;
  bool ran_out_ = false;
};

template <class T>
std::string encode(const T& value) {
  Encoder encoder;
  encoder.put(value);
  return std::move(encoder.bytes);
}

template <class T>
std::optional<T> decode(std::string_view bytes, std::set<Site>* sites = nullptr) {
  std::optional<T> value(std::in_place);
  Decoder decoder(bytes, sites);
  decoder.get(*value);
  if (!decoder.took_all()) value.reset();
  return value;
}

bool is_valid(const Choice& choice) {
  return choice.kind <= ChoiceKind::stale && choice.op <= Op::fence &&
         choice.how <= Switch::preempted;
}

bool all_fit(const std::vector<Mention>& mentions, std::string_view text, std::size_t backtraces) {
  return std::ranges::all_of(mentions, [&](const Mention& mention) {
    return mention.offset <= text.size() && mention.backtrace < backtraces;
  });
}

bool is_valid(const Journal& journal, std::string_view message) {
  const std::size_t backtraces = journal.backtraces.size();
  const auto has_task = [&](const auto& it) { return it.task < journal.task_names.size(); };
  const auto fits = [&](const JournalEntry& entry) {
    return has_task(entry) && entry.backtrace < backtraces && entry.role <= EventRole::race &&
           all_fit(entry.mentions, entry.text, backtraces);
  };
  return std::ranges::all_of(journal.entries, fits) &&
         std::ranges::all_of(journal.calls, has_task) &&
         all_fit(journal.failure_mentions, message, backtraces);
}

bool is_valid(const Profile& profile) {
  const auto is_task = [&](TaskId id) { return id < profile.task_count; };
  // A task that never started has no entry, but the last one has.
  const auto is_last = [&](const auto& entry) { return entry.second + 1 == profile.task_count; };
  return !profile.roles.empty() && std::ranges::any_of(profile.task_ids, is_last) &&
         std::ranges::all_of(profile.objects, [&](const Profile::SharedObject& object) {
           return std::ranges::all_of(object.accesses, is_task);
         });
}

bool is_valid(const DiskImage& disk) {
  const auto is_file = [&](const auto& entry) {
    return entry.second.value_or(0) < disk.files.size();
  };
  return !disk.files.empty() && std::ranges::all_of(disk.files, [&](const StoredFile& file) {
    return std::ranges::all_of(file.entries, is_file);
  });
}

/// Whether everything that is used as an index is in range.
bool is_valid(const RunResult& result) {
  const Outcome& outcome = result.outcome;
  const std::size_t backtraces = result.journal ? result.journal->backtraces.size() : 1;
  const auto fits = [&](const TaskActivity& activity) {
    return std::max(activity.task, activity.waits_for.value_or(0)) < outcome.tasks.size() &&
           activity.backtrace < backtraces &&
           all_fit(activity.mentions, activity.doing, backtraces);
  };
  return outcome.ending <= Ending::uncontrolled &&
         outcome.threads_at_once <= most_prepared_threads && outcome.backtrace < backtraces &&
         std::ranges::all_of(outcome.choices, [](const Choice& it) { return is_valid(it); }) &&
         ((!outcome.failed() && !outcome.remains) ||
          fits_tasks(outcome.choices, outcome.tasks.size())) &&
         (!outcome.remains || is_valid(outcome.remains->disk)) &&
         std::ranges::all_of(outcome.features,
                             [](const Feature& it) { return it.kind <= FeatureKind::score; }) &&
         std::ranges::all_of(outcome.culprits, fits) && std::ranges::all_of(outcome.stacks, fits) &&
         (!result.journal || is_valid(*result.journal, outcome.message)) &&
         (!result.profile || is_valid(*result.profile));
}

}  // namespace

std::string encode_request(const Request& request) {
  Encoder encoder;
  const auto* sampled = std::get_if<SampledRun>(&request.choices);
  encoder.put(sampled != nullptr);
  if (sampled != nullptr) {
    encoder.put(*sampled);
    if (sampled->profile != nullptr) encoder.put(*sampled->profile);
    if (sampled->pinned != nullptr) encoder.put(*sampled->pinned);
    if (sampled->changes != nullptr) encoder.put(*sampled->changes);
  } else {
    const auto& guided = std::get<GuidedRun>(request.choices);
    encoder.put(guided.most_steps);
    encoder.put(*guided.plan);
  }
  return std::move(encoder.bytes);
}

OwnedRequest::OwnedRequest(std::string_view bytes) {
  Decoder decoder(bytes, nullptr);
  bool is_sampled = false;
  decoder.get(is_sampled);
  if (!is_sampled) {
    decoder.get(request.choices.emplace<GuidedRun>(GuidedRun{&plan}).most_steps);
    decoder.get(plan);
    return;
  }
  // Its pointers say only whether there is something to point to.
  SampledRun& sampled = std::get<SampledRun>(request.choices);
  decoder.get(sampled);
  if (sampled.profile != nullptr) {
    decoder.get(profile);
    sampled.profile = &profile;
  }
  if (sampled.pinned != nullptr) {
    decoder.get(plan);
    sampled.pinned = &plan;
  }
  if (sampled.changes != nullptr) {
    decoder.get(changes);
    sampled.changes = &changes;
  }
}

std::string encode_result(const RunResult& result) {
  // In a fork, each time that the text grew it would be copied into fresh pages.
  constexpr std::size_t usual_rest = 4096;
  Encoder encoder;
  encoder.bytes.reserve(result.outcome.choices.size() * sizeof(Choice) + usual_rest);
  encoder.put(result);
  return std::move(encoder.bytes);
}

std::string encode_choice(const Choice& choice) { return encode(choice); }
std::string encode_task(const TaskLabel& task) { return encode(task); }

std::optional<RunResult> decode_result(std::string_view bytes, std::set<Site>& sites) {
  std::optional<RunResult> result = decode<RunResult>(bytes, &sites);
  if (result && !is_valid(*result)) result.reset();
  return result;
}

std::optional<Choice> decode_choice(std::string_view bytes) {
  const std::optional<Choice> choice = decode<Choice>(bytes);
  return choice && is_valid(*choice) ? choice : std::nullopt;
}

std::optional<TaskLabel> decode_task(std::string_view bytes) { return decode<TaskLabel>(bytes); }

bool fits_tasks(std::span<const Choice> choices, std::size_t tasks) {
  return std::ranges::all_of(choices, [&](const Choice& choice) { return choice.task < tasks; });
}

}  // namespace heddle::detail
