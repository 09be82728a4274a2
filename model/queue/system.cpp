#include <heddle/system.hpp>

#include "queue/checked_queue.hpp"
#include "queue/defects/cancelled_get_drops_item.hpp"
#include "queue/defects/cancelled_waiter_eats_wakeup.hpp"
#include "queue/defects/capacity_off_by_one.hpp"
#include "queue/defects/join_on_empty.hpp"
#include "queue/defects/lifo.hpp"
#include "queue/defects/no_recheck_after_wake.hpp"
#include "queue/defects/waiter_left_behind.hpp"

namespace heddle::model {
namespace {

template <class Defective>
void use(QueueSettings& settings) {
  settings.make = make_queue<Defective>;
}

const Argument value{"value", "The item."};
const Argument timeout{"timeout", "Throw \"timed out\" after this long; 0 tries once."};

const auto registration =
    System<CheckedQueue, QueueSettings>(
        "queue", "A bounded queue with acknowledgements, like Python's asyncio.Queue.")
        .setting("capacity", "The most items that it holds; 0 is unbounded.",
                 &QueueSettings::capacity)
        .setting("preload", "Items that are inside, and unfinished, at the start.",
                 &QueueSettings::preload)
        .validate([](const QueueSettings& settings) {
          const bool fits = settings.capacity == 0 || settings.preload.size() <= settings.capacity;
          return fits ? "" : "preload has more items than the capacity allows";
        })

        .operation("put", "Adds an item, waiting while the queue is full.", &CheckedQueue::put,
                   {value, timeout})
        .operation("get", "Takes the oldest item, waiting while there is none.", &CheckedQueue::get,
                   {timeout})
        .operation("try_put", "Adds an item, or throws \"full\".", &CheckedQueue::try_put, {value})
        .operation("try_get", "Takes the oldest item, or throws \"empty\".", &CheckedQueue::try_get)
        .operation("ack", "Marks one item as finished.", &CheckedQueue::ack)
        .operation("join", "Waits until no item is unfinished.", &CheckedQueue::join)
        .operation("close",
                   "From now on put throws \"closed\", and so does get once it has drained.",
                   &CheckedQueue::close)

        .observable(
            "size", "How many items are inside.",
            [](const CheckedQueue& it) { return it.queue().items().size(); },
            &QueueSettings::capacity)
        .observable("unfinished", "Items put and not yet acknowledged.",
                    [](const CheckedQueue& it) { return it.queue().unfinished(); })
        .observable("sizes", "The size after each put and get.", &CheckedQueue::sizes)
        .observable("received", "The items, in the order taken.",
                    [](const CheckedQueue& it) { return it.queue().received(); })
        .observable("acked", "How many acks there were.", &CheckedQueue::acked)
        .observable("timeouts", "How many calls timed out.", &CheckedQueue::timeouts)

        .property("fifo", "Items leave in the order in which they came.")
        .property("capacity", "It never holds more than its capacity.")
        .property("exactly_once", "Received plus queued equals put plus preloaded.", When::idle,
                  &CheckedQueue::check_nothing_lost)
        .property("join_after_acks",
                  "A join returns only once the unfinished count has touched zero.")
        .property("cancellation_cleanup",
                  "A call that is cancelled or times out leaves no waiter behind.", When::idle,
                  &CheckedQueue::check_no_waiter_left)
        .property("no_lost_wakeup", "Nobody stays blocked who could go on.", When::idle,
                  &CheckedQueue::check_no_lost_wakeup)

        .defect("lifo", "get takes the newest item.", "fifo", use<Lifo>)
        .defect("capacity_off_by_one", "It is full one item too late.", "capacity",
                use<CapacityOffByOne>)
        .defect("no_recheck_after_wake", "A woken put does not look for room again.", "capacity",
                use<NoRecheckAfterWake>)
        .defect("cancelled_get_drops_item", "A get that is woken and cancelled loses its item.",
                "exactly_once", use<CancelledGetDropsItem>)
        .defect("join_on_empty", "join returns at once if the queue is empty.", "join_after_acks",
                use<JoinOnEmpty>)
        .defect("cancelled_waiter_eats_wakeup", "A cancelled waiter does not pass its wake-up on.",
                "no_lost_wakeup", use<CancelledWaiterEatsWakeup>)
        .defect("waiter_left_behind", "A cancelled waiter stays on the list.",
                "cancellation_cleanup", use<WaiterLeftBehind>);

}  // namespace
}  // namespace heddle::model
