#include <heddle/system.hpp>

#include "threads/defects/check_then_lock.hpp"
#include "threads/defects/if_instead_of_while.hpp"
#include "threads/defects/lock_order.hpp"
#include "threads/defects/mutated_in_place.hpp"
#include "threads/defects/non_reentrant_lock.hpp"
#include "threads/defects/permit_leaked_on_error.hpp"
#include "threads/defects/permit_released_twice.hpp"
#include "threads/defects/retry_applies_twice.hpp"
#include "threads/defects/shared_condition.hpp"
#include "threads/defects/shared_slot.hpp"
#include "threads/defects/unlocked_counter.hpp"
#include "threads/patterns.hpp"

namespace heddle::model::threads {
namespace {

// Small enough that no run is long enough to overflow a sum.
constexpr std::int64_t most_money = 1'000'000'000;

const Argument amount{"amount", "How much.", {.at_least = 1, .at_most = most_money}};

const auto registration =
    System<Patterns, Settings>("threads", "The classic patterns of shared-memory code.")
        .setting("counter", "How the shared counter is protected; plain loses updates.",
                 &Settings::counter, {.one_of = {"locked", "atomic", "plain"}})
        .setting("lock", "Whether its holder may take the lock again; plain deadlocks there.",
                 &Settings::lock, {.one_of = {"reentrant", "plain"}})
        .setting("pool_size", "The most connections in use at once.", &Settings::pool_size,
                 {.at_least = 1})
        .setting("buffer_size", "The most items that the buffer holds.", &Settings::buffer_size,
                 {.at_least = 1})
        .setting("accounts", "Each account's name and opening balance.", &Settings::accounts,
                 {.at_least = 0, .at_most = most_money})

        .operation("increment", "Adds 1 to the shared counter, and returns the new count.",
                   &Patterns::increment,
                   {{"times", "How often; once if left out.", {.at_least = 1}}})
        .operation("lock", "Takes the lock, waiting while it is held.", &Patterns::lock)
        .operation("unlock", "Undoes one lock of this actor, or throws \"not held\".",
                   &Patterns::unlock)
        .operation("query", "Borrows a connection, waiting while all are in use.", &Patterns::query,
                   {{"hold", "How long to keep it."},
                    {"error", "Then throw this, while still holding it."}})
        .operation("produce", "Adds an item to the buffer, waiting while it is full.",
                   &Patterns::produce, {{"item", "The item."}})
        .operation("consume", "Takes the oldest item, waiting while there is none.",
                   &Patterns::consume)
        .operation("increment_local",
                   "Adds 1 to this actor's own counter, and returns the new count.",
                   &Patterns::increment_local)
        .operation("publish", "Replaces the snapshot.", &Patterns::publish,
                   {{"table", "Names and their numbers."}})
        .operation("read", "Reads the snapshot, one entry at a time.", &Patterns::read)
        .operation(
            "transfer", "Moves money, or returns false if there is too little.",
            &Patterns::transfer,
            {{"from", "The account that pays."}, {"to", "The account that is paid."}, amount})
        .operation("pay", "Charges once for each key, and returns the number of the receipt.",
                   &Patterns::pay, {{"key", "The same for every retry of one payment."}, amount})

        .observable("count", "The shared counter.", &Patterns::count)
        .observable("locked", "Whether an actor holds the lock.", &Patterns::locked)
        .observable("in_use", "How many connections are borrowed.", &Patterns::in_use)
        .observable("most_in_use", "The most that were borrowed at once.", &Patterns::most_in_use)
        .observable("opened", "How many connections were ever opened.", &Patterns::opened)
        .observable("buffered", "The items in the buffer, oldest first.", &Patterns::buffered)
        .observable("consumed", "The items, in the order taken.", &Patterns::consumed)
        .observable("local_counts", "How often each actor has incremented its own counter.",
                    &Patterns::local_counts)
        .observable("snapshot", "The current table.", &Patterns::snapshot)
        .observable("balances", "What each account holds.", &Patterns::balances)
        .observable("paid", "The sum of all charges.", &Patterns::paid)

        .final_property("no_lost_update", "Every increment and every transfer counts.",
                        &Patterns::check_no_lost_update)
        .property("mutual_exclusion", "One thread at a time holds the lock.")
        .property("pool_bound", "At most pool_size connections are in use, each by one thread.")
        .property("buffer_bound", "The buffer never holds more than buffer_size items.")
        .property("deadlock", "No thread waits for ever.")
        .property("thread_local_isolation",
                  "A thread's own counter counts only its own increments.")
        .property("snapshot_consistent",
                  "A reader sees one whole version, and not an outdated one.")
        .final_property("idempotent", "A payment is charged once, however often it is retried.",
                        &Patterns::check_paid_once)

        .defect("unlocked_counter", "The locked counter lets go of its lock before it counts.",
                "no_lost_update", use<UnlockedCounter>)
        .defect("check_then_lock", "Seeing that the lock is free and taking it are two steps.",
                "mutual_exclusion", use<CheckThenLock>)
        .defect("permit_released_twice", "A query that fails gives its permit back twice.",
                "pool_bound", use<PermitReleasedTwice>)
        .defect("if_instead_of_while", "A woken producer does not look for room again.",
                "buffer_bound", use<IfInsteadOfWhile>)
        .defect("lock_order", "A transfer locks the payer first, whatever its name.", "deadlock",
                use<LockOrder>)
        .defect("non_reentrant_lock", "The lock does not recognise its holder.", "deadlock",
                use<NonReentrantLock>)
        .defect("shared_condition", "Producers and consumers wait on one condition.", "deadlock",
                use<SharedCondition>)
        .defect("permit_leaked_on_error", "A query that fails keeps its permit.", "deadlock",
                use<PermitLeakedOnError>)
        .defect("shared_slot", "All threads have the same slot for their own counter.",
                "thread_local_isolation", use<SharedSlot>)
        .defect("mutated_in_place", "publish writes into the table that readers hold.",
                "snapshot_consistent", use<MutatedInPlace>)
        .defect("retry_applies_twice", "Looking a key up and charging it are two steps.",
                "idempotent", use<RetryAppliesTwice>);

}  // namespace
}  // namespace heddle::model::threads
