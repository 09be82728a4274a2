#pragma once

#include "format/columns.hpp"
#include "format/trace_fields.hpp"

namespace heddle::detail {

/// Adds the lines of columns of format 2 to a trace. Its functions throw `trace_fields::Damage`.
class ColumnReader {
 public:
  explicit ColumnReader(Trace& trace) : trace_(trace) {}

  /// False if `line` is of another kind.
  bool read(const trace_fields::Json& line);

  /// Call it before taking that much memory. A small file could otherwise unpack to any size.
  void count_memory(std::uint64_t bytes);

 private:
  void read_choices(const trace_fields::Json& line);
  void read_events(const trace_fields::Json& line);
  void read_points(const trace_fields::Json& line);
  [[nodiscard]] TaskId known_task(std::uint64_t number) const;

  Trace& trace_;
  StepTasks step_tasks_;
  std::uint64_t memory_ = 0;
};

}  // namespace heddle::detail
