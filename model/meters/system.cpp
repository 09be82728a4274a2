#include <heddle/system.hpp>

#include "meters/defects/ack_before_sync.hpp"
#include "meters/defects/alert_repeats.hpp"
#include "meters/defects/duplicates_counted.hpp"
#include "meters/defects/error_stops_dispatch.hpp"
#include "meters/defects/last_seen_goes_back.hpp"
#include "meters/defects/live_subscriber_list.hpp"
#include "meters/defects/local_midnight.hpp"
#include "meters/defects/lost_at_3600.hpp"
#include "meters/defects/never_recovers.hpp"
#include "meters/defects/no_watermark.hpp"
#include "meters/defects/online_at_3601.hpp"
#include "meters/defects/sms_at_500.hpp"
#include "meters/defects/unordered_alerts.hpp"
#include "meters/plant.hpp"

namespace heddle::model {
namespace {

const Limits subscriber_names{.one_of = {"alarm", "watch", "usage"}};
const Argument subscriber{"name", "Which subscriber.", subscriber_names};
const Argument meter{"meter", "The meter's id."};

const auto registration =
    System<Plant, MeterSettings>(
        "meters", "Water meters whose readings feed an alarm, a silence watch and daily totals.")
        .setting("silence", "A meter that is silent for longer is lost.", &MeterSettings::silence)
        .setting("threshold", "A reading of more litres sends an SMS.", &MeterSettings::threshold,
                 {.at_least = 0})
        .setting("lateness", "How late a reading may come without a false loss.",
                 &MeterSettings::lateness)
        .setting("subscribers", "Who is subscribed at the start, in order.",
                 &MeterSettings::subscribers, subscriber_names)

        .operation(
            "reading", "Sends a reading, and returns the errors of its dispatch.", &Plant::reading,
            {meter,
             {"litres", "How much was used.", {.at_least = 0}},
             {"at", "When it was taken; by default now. A time of day is the latest such time."}})
        .operation("tick", "Lets the watch look for silent meters, and returns the errors.",
                   &Plant::tick)
        .operation("commission", "Notes when a new meter sends its first reading.",
                   &Plant::commission, {meter})
        .operation("subscribe", "Adds a subscriber at the end of the list.", &Plant::subscribe,
                   {subscriber})
        .operation("unsubscribe", "Removes a subscriber, if it is there.", &Plant::unsubscribe,
                   {subscriber})
        .operation("gateway", "Takes the SMS gateway up or down.", &Plant::gateway,
                   {{"up", "Whether it works."}})
        .operation("restart", "Crashes the worker, which recovers from its store.", &Plant::restart)

        .fault("delay", "A reading comes late, by default by up to 1s, and others overtake it.")
        .fault("duplicate", "A reading comes twice.")
        .fault("drop", "A reading never comes.")
        .fault("restart", "The worker crashes, and recovers after up_to at most.")
        .fault("clock_skew", "A meter's clock is ahead or behind, by default by up to 1s.")

        .observable("lost", "The lost meters, sorted.",
                    [](const Plant& plant) { return plant.parts().watch->lost(); })
        .observable("alerts", "Such as \"m2 lost\" and \"m2 back\", in order.", &Plant::alerts)
        .observable("sms", "The meters that an SMS was sent about, in order.",
                    [](const Plant& plant) { return plant.parts().alarm->meters(); })
        .observable("sms_text", "The text of each SMS.",
                    [](const Plant& plant) { return plant.parts().alarm->texts(); })
        .observable("usage", "Meter, then UTC day, to litres.",
                    [](const Plant& plant) { return plant.parts().usage->totals(); })
        .observable("errors", "What subscribers threw, as \"NAME failed: REASON\".", &Plant::errors)
        .observable("commissioned", "Meter to the time of its first reading.", &Plant::commissioned)

        .property("silence_boundary",
                  "A tick marks exactly the meters that are silent for too long.")
        .property("alert_once", "A meter that stays lost is announced once.")
        .property("recovery", "A reading brings a lost meter back.")
        .property("alert_order", "The alerts of one tick come in order of meter id.")
        .property("threshold", "Exactly the readings above the threshold send an SMS.")
        .final_property("usage_conserved", "Each reading counts once, on its UTC day.",
                        &Plant::check_totals)
        .property("subscriber_isolation", "A subscriber that throws does not stop the others.")
        .property("snapshot_dispatch", "A message reaches all who were subscribed when it set out.")
        .property("no_false_loss",
                  "No meter is marked lost while a reading may still come in time.")

        .defect("lost_at_3600", "A meter is lost a second early.", "silence_boundary",
                use_part<LostAt3600>)
        .defect("online_at_3601", "A meter is lost a second late.", "silence_boundary",
                use_part<OnlineAt3601>)
        .defect("last_seen_goes_back", "A late reading overwrites a newer time.",
                "silence_boundary", use_part<LastSeenGoesBack>)
        .defect("alert_repeats", "Every tick announces every lost meter.", "alert_once",
                use_part<AlertRepeats>)
        .defect("never_recovers", "A lost meter stays lost.", "recovery", use_part<NeverRecovers>)
        .defect("unordered_alerts", "Alerts come in the order of falling silent.", "alert_order",
                use_part<UnorderedAlerts>)
        .defect("sms_at_500", "A reading at the threshold sends an SMS.", "threshold",
                use_part<SmsAt500>)
        .defect("local_midnight", "Days end at local midnight.", "usage_conserved",
                use_part<LocalMidnight>)
        .defect("error_stops_dispatch", "An error skips the later subscribers.",
                "subscriber_isolation", use_part<ErrorStopsDispatch>)
        .defect("live_subscriber_list", "Dispatch walks the list while it changes.",
                "snapshot_dispatch", use_part<LiveSubscriberList>)
        .defect("duplicates_counted", "A reading that comes twice counts twice.", "usage_conserved",
                use_part<DuplicatesCounted>)
        .defect("ack_before_sync", "A reading is acknowledged before it is on the disk.",
                "usage_conserved", use_part<AckBeforeSync>)
        .defect("no_watermark", "A tick makes no allowance for late readings.", "no_false_loss",
                use_part<NoWatermark>);

}  // namespace
}  // namespace heddle::model
