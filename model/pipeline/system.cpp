#include <heddle/system.hpp>

#include "meters/defects/lost_at_3600.hpp"
#include "pipeline/pipeline.hpp"
#include "queue/defects/join_on_empty.hpp"
#include "queue/defects/waiter_left_behind.hpp"

namespace heddle::model {
namespace {

template <class Defective>
void use_queue(PipelineSettings& settings) {
  settings.queue.make = make_queue<Defective>;
}

const auto registration =
    System<Pipeline, PipelineSettings>(
        "pipeline", "Meters, a bounded queue and a workflow for the alerts, joined together.")
        .setting("capacity", "Of the queue.", &PipelineSettings::capacity)
        .setting("consumers", "How many take readings from it.", &PipelineSettings::consumers,
                 {.at_least = 1, .at_most = 1000})
        .setting("work", "How long a consumer takes over a reading.", &PipelineSettings::work)
        .setting("tick_every", "How often the watch looks.", &PipelineSettings::tick_every)
        .validate([](const PipelineSettings& settings) {
          return settings.tick_every.count() > 0 ? "" : "tick_every must be above zero";
        })

        .operation(
            "reading", "Puts a reading in the queue, waiting while that is full.",
            &Pipeline::reading,
            {{"meter", "The meter's id."}, {"litres", "How much was used.", {.at_least = 0}}})
        .operation("shutdown", "Waits for the last acknowledgement, then cancels every task.",
                   &Pipeline::shutdown)

        .observable("acked", "How many readings were acknowledged.",
                    [](const Pipeline& it) { return it.queue().acked(); })
        .observable("lost", "The lost meters, sorted.",
                    [](const Pipeline& it) { return it.plant().parts().watch->lost(); })
        .observable("usage", "Meter, then UTC day, to litres.",
                    [](const Pipeline& it) { return it.plant().parts().usage->totals(); })
        .observable("tickets", "What the workflow made of each alert.", &Pipeline::tickets)

        .property("join_after_acks", "Ticks and the shutdown wait for every acknowledgement.")
        .property("silence_boundary", "A tick marks just the meters silent for over an hour.")
        .property("cancellation_cleanup", "A cancelled task cleans up, and leaves no waiter.",
                  When::idle, [](const Pipeline& it) { it.queue().check_no_waiter_left(); })

        .defect("join_on_empty", "The queue's join returns at once if it is empty.",
                "join_after_acks", use_queue<JoinOnEmpty>)
        .defect("lost_at_3600", "A meter is lost a second early.", "silence_boundary",
                [](PipelineSettings& settings) { use_part<LostAt3600>(settings.meters); })
        .defect("waiter_left_behind", "A cancelled consumer stays on the queue's list.",
                "cancellation_cleanup", use_queue<WaiterLeftBehind>);

}  // namespace
}  // namespace heddle::model
