// All that a developer writes to hand the box office to testers.
#include <heddle/system.hpp>

#include "box_office.hpp"

namespace {

using Settings = BoxOffice::Settings;

const auto tickets =
    heddle::System<BoxOffice, Settings>("tickets", "Sells seats, which are held while you pay.")
        .setting("seats", "How many there are.", &Settings::seats, {.at_least = 0})
        .setting("hold_time", "How long a hold lasts.", &Settings::hold_time)
        .operation("hold", "Holds a seat, or throws \"sold out\".", &BoxOffice::hold,
                   {{"customer", "Who asks."}})
        .operation("pay", "Buys the seat in 2 s, or throws \"no seat is held\".", &BoxOffice::pay,
                   {{"customer", "Who pays."}})
        .operation("browse", "Counts a visit.", &BoxOffice::browse)
        .observable("tickets", "Who has bought one, in order.", &BoxOffice::tickets)
        .final_property("never_oversold", "There are no more tickets than seats.",
                        [](BoxOffice& it) { return std::ssize(it.tickets()) <= it.seats(); });

}  // namespace
