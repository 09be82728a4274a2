// What a run tells its consumer.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <heddle/value.hpp>
#include <string>
#include <vector>

namespace heddle::model::workflow {

/// A run that is `failed` or `cancelled` is over. One that is `idle` or has `pending_requests` can
/// be resumed.
enum class Status : std::uint8_t { running, idle, pending_requests, failed, cancelled };

inline const char* name_of(Status status) {
  constexpr std::array names{"running", "idle", "pending_requests", "failed", "cancelled"};
  return names.at(static_cast<std::size_t>(status));
}

struct RunEvent {
  enum class Kind : std::uint8_t {
    step_started,
    invoked,
    output,
    request,
    completed,
    step_completed,
    error,
    halted,
  };
  Kind kind;
  std::size_t step;
  std::string executor{};  ///< Empty for the events of the run itself, errors among them.
  Value value{};           ///< The output, the question or the error's text.
  std::string request{};
  Status status = Status::running;

  [[nodiscard]] std::string text() const {
    switch (kind) {
      case Kind::step_started:
        return fmt::format("step {} started", step);
      case Kind::invoked:
        return executor + " invoked";
      case Kind::output:
        return fmt::format("{} outputs {}", executor, value.text());
      case Kind::request:
        return fmt::format("{} asks {}", request, value.text());
      case Kind::completed:
        return executor + " completed";
      case Kind::step_completed:
        return fmt::format("step {} completed", step);
      case Kind::error:
        return value.text();
      default:
        return fmt::format("halted {}", name_of(status));
    }
  }
};

/// The events up to a halt.
struct Outcome {
  Status status = Status::running;
  std::vector<RunEvent> events{};

  [[nodiscard]] Value::List outputs() const {
    Value::List values;
    for (const RunEvent& event : events) {
      if (event.kind == RunEvent::Kind::output) values.push_back(event.value);
    }
    return values;
  }
};

}  // namespace heddle::model::workflow
