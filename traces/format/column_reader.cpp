#include "format/column_reader.hpp"

namespace heddle::detail {
namespace {

using trace_fields::Damage;
using trace_fields::Json;

const Json::array_t& array_at(const Json& line, const char* key) {
  return trace_fields::field(line, key, Json::value_t::array).get_ref<const Json::array_t&>();
}

/// A column of numbers, which may have been left out.
class Numbers {
 public:
  Numbers(const Json& line, const char* key, std::size_t rows)
      : key_(key), items_(line.contains(key) ? &array_at(line, key) : nullptr) {
    if (items_ != nullptr && items_->size() != rows)
      throw Damage{fmt::format("the column \"{}\" has the wrong length", key)};
  }

  [[nodiscard]] bool has(std::size_t row) const {
    return items_ != nullptr && !(*items_)[row].is_null();
  }
  std::uint64_t operator[](std::size_t row) const {
    if (items_ == nullptr) return 0;
    if (!(*items_)[row].is_number_integer())
      throw Damage{fmt::format("\"{}\" has an entry of the wrong type", key_)};
    return (*items_)[row].get<std::uint64_t>();
  }

 private:
  const char* key_;
  const Json::array_t* items_;
};

template <class Shape>
const Shape& shape_at(const std::vector<Shape>& shapes, std::uint64_t index) {
  if (index >= shapes.size()) throw Damage{"a row has a shape that is not listed"};
  return shapes[index];
}

}  // namespace

bool ColumnReader::read(const Json& line) {
  if (line.contains("choices")) {
    read_choices(line);
  } else if (line.contains("events")) {
    read_events(line);
  } else if (line.contains("values")) {
    read_points(line);
  } else {
    return false;
  }
  return true;
}

void ColumnReader::count_memory(std::uint64_t bytes) {
  constexpr std::uint64_t most_gibibytes = 2;
  memory_ += bytes;
  if (memory_ > most_gibibytes << 30)
    throw Damage{fmt::format("it unpacks to more than {} GiB", most_gibibytes)};
}

TaskId ColumnReader::known_task(std::uint64_t number) const {
  if (number >= trace_.tasks.size()) throw Damage{"\"task\" is out of range"};
  return static_cast<TaskId>(number);
}

void ColumnReader::read_choices(const Json& line) {
  std::vector<Choice> shapes;
  for (const Json& shape : array_at(line, "shapes"))
    shapes.push_back(trace_fields::read_choice(shape, trace_));
  const std::size_t rows = array_at(line, "choices").size();
  const Numbers indices(line, "choices", rows);
  const Numbers tasks(line, "task", rows);
  const Numbers bounds(line, "bound", rows);
  const Numbers values(line, "value", rows);
  count_memory(rows * sizeof(Choice));
  for (std::size_t row = 0; row < rows; ++row) {
    Choice& choice = trace_.choices.emplace_back(shape_at(shapes, indices[row]));
    choice.task = known_task(tasks[row]);
    choice.bound = bounds[row];
    choice.value = values[row];
    if (choice.kind != ChoiceKind::step && choice.value > choice.bound)
      throw Damage{"\"value\" is out of range"};
    step_tasks_.add(choice);
  }
}

void ColumnReader::read_events(const Json& line) {
  std::vector<TraceEvent> shapes;
  for (const Json& shape : array_at(line, "shapes"))
    shapes.push_back(trace_fields::read_event(shape, "event", trace_.tasks.size()));
  const std::size_t rows = array_at(line, "events").size();
  const Numbers indices(line, "events", rows);
  const Numbers steps(line, "step", rows);
  const Numbers times(line, "time", rows);
  const Numbers tasks(line, "task", rows);
  const Numbers wakers(line, "woken_by", rows);
  const Numbers messages(line, "message", rows);
  const Json::array_t& texts = array_at(line, "text");
  if (texts.size() != rows) throw Damage{"the column \"text\" has the wrong length"};

  std::uint64_t memory = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const TraceEvent& shape = shape_at(shapes, indices[row]);
    memory += sizeof(TraceEvent) + shape.text.size() + shape.at.code.size() + shape.at.line.size();
  }
  count_memory(memory);

  std::uint64_t step = 0;
  std::uint64_t time = 0;
  std::uint64_t message = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    TraceEvent& event = trace_.events.emplace_back(shapes[indices[row]]);
    event.step = step += steps[row] + (event.is_step ? 1 : 0);
    time += times[row];
    if (time > static_cast<std::uint64_t>(never)) throw Damage{"\"time\" is out of range"};
    event.time = static_cast<Nanos>(time);
    event.task = known_task(tasks[row] == 0 ? step_tasks_.of(step) : tasks[row] - 1);
    if (!texts[row].is_string()) throw Damage{"\"text\" has an entry of the wrong type"};
    event.text = texts[row].get_ref<const std::string&>();
    if (wakers.has(row)) event.woken_by = step - wakers[row];
    if (messages.has(row)) event.message = message += messages[row];
  }
}

void ColumnReader::read_points(const Json& line) {
  if (trace_.plots.empty()) throw Damage{"it has values before any plot"};
  const Json::array_t& values = array_at(line, "values");
  const Numbers steps(line, "step", values.size());
  auto& points = trace_.plots.back().points;
  count_memory(values.size() * sizeof(points[0]));
  std::uint64_t step = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!values[row].is_number()) throw Damage{"\"values\" has an entry of the wrong type"};
    points.emplace_back(step += steps[row], values[row].get<double>());
  }
}

}  // namespace heddle::detail
