#include "interpreter/diary.hpp"

namespace heddle::detail {
namespace {

enum class Size : std::uint8_t { small, large };
HEDDLE_ENUM(Size, small, large);

struct Parcel {
  std::string to;
  Size size = Size::small;
  std::optional<int> grams;
};
HEDDLE_STRUCT(Parcel, to, size, grams);

struct DepotSettings {
  Parcel first{"nobody", Size::large, {}};
};

struct Depot {
  explicit Depot(const DepotSettings& settings) : parcels{settings.first} {}
  Parcel swap(const Parcel& parcel) { return std::exchange(parcels.back(), parcel); }
  std::vector<Parcel> parcels;
};

const auto depot =
    System<Depot, DepotSettings>("depot", "Holds one parcel.")
        .setting("first", "The one at the start.", &DepotSettings::first)
        .operation("swap", "Takes one, and gives the last.", &Depot::swap,
                   {{"parcel", "The new one."}})
        .observable("parcels", "All of them.", [](const Depot& it) { return it.parcels; })
        .observable("size", "Of the one that it holds.",
                    [](const Depot& it) { return it.parcels.back().size; });

std::string at_depot(const std::string& steps, const std::string& more = "") {
  return run("actors: {a: [" + steps + "]}\n" + more, "depot");
}

TEST_CASE("enums and structs are settings, arguments, results and observables") {
  CHECK(at_depot(
            "swap: {parcel: {to: ann, size: small}, returns: {to: bob, size: large}}",
            "with: {first: {to: bob}}\nexpect: {size: small, parcels: [{to: ann, grams: null}]}") ==
        "passed");
  CHECK(at_depot("swap: {to: ann, size: small, grams: 5, save: old}, swap: {parcel: $old, returns: "
                 "{grams: 5}}",
                 "expect: {size: large}") == "passed");
  CHECK_THAT(at_depot("swap: {to: ann, size: small}", "expect: {size: large}"),
             says("expected large, but it is small"));
}

TEST_CASE("a wrong name in an enum or a struct is an error of the file") {
  CHECK_THAT(at_depot("swap: {to: ann, size: smal}"), says("did you mean \"small\""));
  CHECK_THAT(at_depot("swap: {parcel: {to: ann, size: small, gram: 1}}"),
             says("did you mean \"grams\""));
  CHECK_THAT(at_depot("swap: {size: small}"), says("\"to\""));
  CHECK_THAT(at_depot("settle", "expect: {size: huge}"), says("error: "));
  CHECK_THAT(at_depot("settle", "expect: {parcels: [{too: ann}]}"), says("error: "));
}

TEST_CASE("explore draws a struct") {
  CHECK_THAT(at_depot("explore", "always: {parcels: {not: [{size: small, grams: 2}]}}"),
             says("grams: 2"));
}

}  // namespace
}  // namespace heddle::detail
