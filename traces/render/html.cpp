#include "render/html.hpp"

#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

#include "format/json_text.hpp"
#include "render/annotations.hpp"
#include "render/failure_text.hpp"
#include "render/page/theme.hpp"
#include "render/text.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

// The page, byte by byte, because a string literal of this length is not portable.
constexpr char page_bytes[] = {
#include "page.inc"
};
constexpr std::string_view theme_marker = "@THEME@";
constexpr std::string_view data_marker = "@TRACE@";

/// A JSON array of what `json_of` makes of each item. An empty result is left out.
template <class Items, class JsonOf>
std::string json_list(const Items& items, JsonOf json_of) {
  std::string list = "[";
  for (const auto& item : items) {
    const std::string json = json_of(item);
    if (list.size() > 1 && !json.empty()) list += ',';
    list += json;
  }
  return list + ']';
}

/// `text` as a JSON string that keeps its line breaks, and has spaces for its tabs.
std::string json_block(std::string_view text) {
  std::string plain;
  for (const char letter : text) {
    if (letter == '\n' && plain.ends_with('\r')) plain.pop_back();
    letter == '\t' ? plain.append(4, ' ') : plain.append(1, letter);
  }
  return json_string(indented(plain, 0));
}

/// Writes what page/run.js calls `TraceData`.
class PageData {
 public:
  explicit PageData(const Trace& trace) : trace_(trace), annotations_(trace) { intern(""); }

  std::string json(std::string_view replay_command) {
    std::string fields =
        fmt::format(R"("title":{},"name":{},"property":{},"message":{},"found":{},"output":{})",
                    json_string(title_of(trace_.origin)), json_line(trace_.origin.name),
                    json_line(trace_.property), json_block(trace_.message),
                    json_line(provenance(trace_)), json_block(trace_.output));
    const auto add = [&](std::string_view key, const std::string& value) {
      fields += fmt::format(",\n\"{}\":{}", key, value);
    };
    add("replay", json_line(replay_command));
    add("plainScenario", json_block(trace_.plain_scenario));
    add("at", locations(trace_.failed_at));
    add("tasks", json_list(lane_names(trace_.tasks), json_string));
    add("culprits", json_list(trace_.culprits, [&](const Culprit& it) { return culprit(it); }));
    add("stacks", json_list(trace_.stacks, stack));
    add("calls", json_list(trace_.calls, call));
    add("plots", json_list(trace_.plots, plot));
    add("events", events(trace_.events, 0, true));
    add("passing", passing());
    // Last, because the other fields add to it.
    add("strings", json_list(strings_, json_line));
    add("sources", json_list(strings_, [&](const std::string& it) {
          return json_block(annotations_.source(it));
        }));
    return '{' + fields + '}';
  }

 private:
  /// Long runs repeat a few texts, so each is written once and referred to by its index.
  std::size_t intern(const std::string& text) {
    const auto [entry, is_new] = indices_.try_emplace(text, strings_.size());
    if (is_new) strings_.push_back(text);
    return entry->second;
  }

  std::string locations(const SourceLocation& at) {
    const std::size_t line = intern(at.line);
    return fmt::format("[{},{}]", line, intern(at.code));
  }

  std::string culprit(const Culprit& it) {
    const std::string_view doing = it.doing;
    const std::size_t end = end_of_action(it.doing);
    return fmt::format(
        R"({{"task":{},"doing":{},"aside":{},"at":{},"waitsFor":{},"step":{},"frames":{}}})",
        it.task, json_line(doing.substr(0, end)), json_line(doing.substr(end)), locations(it.at),
        it.waits_for ? std::to_string(*it.waits_for) : "null", it.step,
        json_list(it.frames, json_line));
  }

  static std::string call(const ClientCall& it) {
    return fmt::format(
        R"({{"task":{},"text":{},"result":{},"began":{},"returned":{},"unexplained":{}}})", it.task,
        json_line(it.text), json_line(it.result), it.began, it.returned, it.is_unexplained);
  }

  static std::string stack(const CallStack& it) {
    return fmt::format(R"({{"task":{},"frames":{}}})", it.task, json_list(it.frames, json_line));
  }

  static std::string plot(const Plot& it) {
    const auto point = [](const std::pair<std::uint64_t, double>& at) {
      return std::isfinite(at.second) ? fmt::format("[{},{}]", at.first, at.second) : "";
    };
    return fmt::format(R"({{"name":{},"limit":{},"points":{}}})", json_line(it.name),
                       it.limit && std::isfinite(*it.limit) ? fmt::format("{}", *it.limit) : "null",
                       json_list(it.points, point));
  }

  /// Times go as text, because JavaScript would round the nanoseconds of a long simulation.
  std::string events(const std::vector<TraceEvent>& all, Nanos clock, bool failing) {
    return json_list(all, [&](const TraceEvent& event) {
      const bool preempted = failing && annotations_.preempted_after(event);
      const int kind = event.is_step ? (preempted ? 1 : 0) : (event.is_fault ? 3 : 2);
      const std::size_t gap =
          event.is_step && event.time > clock ? intern(duration_text(event.time - clock)) : 0;
      if (event.is_step) clock = event.time;
      const std::size_t time = intern(duration_text(event.time));
      const std::size_t text = intern(event.text);
      // Most events have neither, and a long run's page is mostly events.
      const std::string role_and_message =
          event.role == EventRole::none && event.message == 0
              ? ""
              : fmt::format(",{},{}", intern(std::string(role_text(event))), event.message);
      return fmt::format("[{},{},{},{},{},{},{},{}{}]", kind, event.step, event.task, time, gap,
                         text, locations(event.at), event.woken_by, role_and_message);
    });
  }

  std::string passing() {
    const PassingRun& run = trace_.passing;
    if (run.decision.empty()) return "null";
    Nanos clock = 0;
    for (const TraceEvent& event : trace_.events) {
      if (event.is_step && event.step < run.shared_steps) clock = event.time;
    }
    return fmt::format(R"({{"decision":{},"shared":{},"steps":{},"tasks":{},"events":{}}})",
                       json_line(run.decision), run.shared_steps, run.steps,
                       json_list(lane_names(run.tasks), json_string),
                       events(run.events, clock, false));
  }

  const Trace& trace_;
  Annotations annotations_;
  std::vector<std::string> strings_;
  std::unordered_map<std::string, std::size_t> indices_;
};

}  // namespace

std::string render_html(const Trace& trace, std::string_view replay_command) {
  const std::string_view page(page_bytes, sizeof page_bytes);
  const std::size_t marker = page.find(data_marker);
  std::string html(page.substr(0, marker));
  html.replace(html.find(theme_marker), theme_marker.size(), page_theme);
  // With no "<" in it, no text can end the script element or open a comment within it.
  for (const char letter : PageData(trace).json(replay_command))
    letter == '<' ? html.append("\\u003c") : html.append(1, letter);
  return html.append(page.substr(marker + data_marker.size()));
}

}  // namespace heddle::detail
