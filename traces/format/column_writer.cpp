#include <fmt/format.h>

#include <map>
#include <tuple>

#include "format/columns.hpp"
#include "format/json_text.hpp"
#include "format/trace_lines.hpp"

namespace heddle::detail {
namespace {

// A reader parses a whole line at once, which takes many times its size in memory.
constexpr std::size_t rows_in_line = 50'000;
constexpr std::size_t text_in_line = std::size_t{2} << 20;

/// The items of a JSON array.
class Column {
 public:
  /// A column that holds nothing but `blank` is left out.
  explicit Column(std::string_view blank = "0") : blank_(blank) {}

  void add_json(std::string_view item) {
    if (!items_.empty()) items_ += ',';
    items_ += item;
    is_blank_ &= item == blank_;
  }
  /// A number with its top bit set is written as a negative one, which is shorter.
  void add(std::uint64_t number) {
    const fmt::format_int digits(static_cast<std::int64_t>(number));
    add_json({digits.data(), digits.size()});
  }
  void add_difference(std::uint64_t number) { add(number - std::exchange(last_, number)); }

  [[nodiscard]] std::size_t bytes() const { return items_.size(); }
  [[nodiscard]] const std::string& items() const { return items_; }
  /// As a further key of an object.
  [[nodiscard]] std::string as(std::string_view key) const {
    return is_blank_ ? "" : fmt::format(R"(,"{}":[{}])", key, items_);
  }

 private:
  std::string_view blank_;
  std::string items_;
  std::uint64_t last_ = 0;
  bool is_blank_ = true;
};

/// The distinct shapes of some rows, and which one each row has.
template <class Key>
class Shapes {
 public:
  template <class Describe>
  void add(const Key& key, const Describe& describe) {
    const auto [entry, is_new] = indices_.try_emplace(key, indices_.size());
    if (is_new) lines_.add_json(describe());
    rows_.add(entry->second);
  }

  [[nodiscard]] std::size_t bytes() const { return lines_.bytes(); }
  /// The start of the line.
  [[nodiscard]] std::string as(std::string_view key) const {
    return fmt::format(R"({{"{}":[{}],"shapes":[{}])", key, rows_.items(), lines_.items());
  }

 private:
  std::map<Key, std::size_t> indices_;
  Column lines_;
  Column rows_;
};

}  // namespace

void write_choice_columns(const Trace& trace, const LineSink& add) {
  for (auto choice = trace.choices.begin(); choice != trace.choices.end();) {
    Shapes<std::tuple<ChoiceKind, Op, Switch, FaultId>> shapes;
    Column tasks;
    Column bounds;
    Column values;
    for (std::size_t row = 0; row < rows_in_line && choice != trace.choices.end();
         ++row, ++choice) {
      shapes.add({choice->kind, choice->op, choice->how, choice->fault}, [&] {
        Choice shape = *choice;
        shape.value = shape.bound = shape.task = 0;
        return choice_line(shape);
      });
      tasks.add(choice->task);
      bounds.add(choice->bound);
      values.add(choice->value);
    }
    add(shapes.as("choices") + tasks.as("task") + bounds.as("bound") + values.as("value") + '}');
  }
}

void write_event_columns(const Trace& trace, const LineSink& add) {
  StepTasks step_tasks;
  for (const Choice& choice : trace.choices) step_tasks.add(choice);
  for (auto event = trace.events.begin(); event != trace.events.end();) {
    Shapes<std::tuple<bool, bool, EventRole, std::string_view, std::string_view>> shapes;
    Column steps;
    Column times;
    Column tasks;
    Column texts;
    // In these two, null stands for none, since 0 is a difference like any other.
    Column wakers("null");
    Column messages("null");
    std::uint64_t step = 0;
    std::uint64_t message = 0;
    for (std::size_t row = 0; row < rows_in_line && texts.bytes() + shapes.bytes() < text_in_line &&
                              event != trace.events.end();
         ++row, ++event) {
      shapes.add({event->is_step, event->is_fault, event->role, event->at.code, event->at.line},
                 [&] {
                   return event_line("event", {.is_step = event->is_step,
                                               .is_fault = event->is_fault,
                                               .text = "",
                                               .at = event->at,
                                               .role = event->role});
                 });
      steps.add(event->step - std::exchange(step, event->step) - (event->is_step ? 1 : 0));
      times.add_difference(static_cast<std::uint64_t>(event->time));
      tasks.add(event->task == step_tasks.of(step) ? 0 : std::uint64_t{event->task} + 1);
      texts.add_json(json_string(event->text));
      event->woken_by == 0 ? wakers.add_json("null") : wakers.add(step - event->woken_by);
      event->message == 0 ? messages.add_json("null")
                          : messages.add(event->message - std::exchange(message, event->message));
    }
    add(shapes.as("events") + steps.as("step") + times.as("time") + tasks.as("task") +
        texts.as("text") + wakers.as("woken_by") + messages.as("message") + '}');
  }
}

void write_point_columns(const Plot& plot, const LineSink& add) {
  for (auto point = plot.points.begin(); point != plot.points.end();) {
    Column steps;
    Column values;
    for (std::size_t row = 0; row < rows_in_line && point != plot.points.end(); ++row, ++point) {
      steps.add_difference(point->first);
      values.add_json(fmt::format("{}", point->second));
    }
    add(fmt::format(R"({{"values":[{}]{}}})", values.items(), steps.as("step")));
  }
}

}  // namespace heddle::detail
