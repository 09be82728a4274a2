#include "pipeline/pipeline.hpp"

#include <fmt/format.h>
#include <heddle/on_exit.hpp>

namespace heddle::model {
namespace {

using workflow::Context;

/// An alert goes to the engineer on call and to the log, and becomes a ticket once both have it.
workflow::Graph alert_graph() {
  const auto stamp = [](const char* word) {
    return [word](const workflow::Message& alert, Context& context) {
      context.send(fmt::format("{} {}", word, alert.value.text()));
    };
  };
  return {{{"triage", [](const workflow::Message& alert, Context& to) { to.send(alert.value); }},
           {"page", stamp("paged")},
           {"log", stamp("logged")},
           {"ticket", [](const workflow::Message& both, Context& to) { to.output(both.value); }}},
          {{{"triage"}, {"page", "log"}}, {{"page", "log"}, {"ticket"}}}};
}

}  // namespace

Pipeline::Pipeline(const PipelineSettings& settings)
    : settings_(settings),
      queue_({.capacity = settings.capacity, .make = settings.queue.make}),
      plant_(settings.meters),
      workflow_(alert_graph(), settings.alerts) {
  for (int number = 1; number <= settings.consumers; ++number)
    start(fmt::format("consumer {}", number), &Pipeline::consume);
  start("ticker", &Pipeline::drive_watch);
}

void Pipeline::start(const std::string& name, void (Pipeline::*work)()) {
  cleanup_.began(name);
  tasks_.spawn(name, [this, name, work] {
    const OnExit clean_up([&] { cleanup_.cleaned_up(name); });
    (this->*work)();
  });
}

void Pipeline::reading(const std::string& meter, double litres) {
  queue_.put(Value::List{meter, litres, Clock::now()}, {});
}

void Pipeline::consume() {
  while (true) {
    const Value reading = queue_.get({});
    const Value::List& fields = reading.list();
    const Clock::time_point taken(Clock::duration(fields[2].integer()));
    sleep_for(settings_.work);
    plant_.reading(fields[0].text(), fields[1].real(),
                   std::chrono::floor<std::chrono::seconds>(taken));
    queue_.ack();
  }
}

void Pipeline::drive_watch() {
  Ticker ticker(settings_.tick_every);
  for (std::size_t handled = 0;;) {
    ticker.wait();
    // A reading that waits in the queue must not look like silence.
    queue_.join();
    // An alert that has been raised gets its ticket, even during a shutdown.
    const Shield shield;
    plant_.tick();
    for (const std::vector<std::string> alerts = plant_.alerts(); handled < alerts.size();
         ++handled)
      std::ranges::move(workflow_.run(alerts[handled]).outputs(), std::back_inserter(tickets_));
  }
}

void Pipeline::shutdown() {
  queue_.join();
  tasks_.cancel();
  tasks_.join();
  cleanup_.finish();
}

}  // namespace heddle::model
