#include "interpreter/diary.hpp"

namespace heddle::detail {
namespace {

struct VaultSettings {
  std::chrono::seconds lease{4321};
};

struct Vault {
  explicit Vault(const VaultSettings& settings) : lease(settings.lease) {}
  void lock_both(bool left_first) {
    const std::lock_guard one(left_first ? left : right);
    const std::lock_guard other(left_first ? right : left);
  }
  std::string issue() {
    issued = Clock::now();
    return "token 77";
  }
  void redeem(const std::string& token) {
    if (token == "token 77") age = Clock::now() - issued;
  }
  void count_to(int limit) {
    for (int number = 0; number < limit; ++number) sleep_for(std::chrono::milliseconds(1));
  }

  Clock::duration lease;
  Clock::time_point issued;
  Clock::duration age{};
  Mutex left;
  Mutex right;
  Semaphore closed{0};
};

const auto vault =
    System<Vault, VaultSettings>("vault", "Has calls that block, clash and depend on each other.")
        .setting("lease", "How long a token lasts.", &VaultSettings::lease)
        .operation("lock_both", "Takes two locks.", &Vault::lock_both,
                   {{"left_first", "The order."}})
        .operation("issue", "Gives a token.", &Vault::issue)
        .operation("redeem", "Takes it back.", &Vault::redeem, {{"token", "As issued."}})
        .operation("enter", "Waits for ever.", [](Vault& it) { it.closed.acquire(); })
        .operation("count_to", "Takes that many steps.", &Vault::count_to, {{"limit", "How many."}})
        .operation("spin", "Never ends.",
                   [](Vault&) {
                     for (;;) yield();
                   })
        .observable("age", "Of the last token that was redeemed.",
                    [](const Vault& it) { return it.age; });

struct Safe {
  void dial(int digit) {
    constexpr std::array digits{3, 1, 4, 1, 5, 2, 6};
    right = right >= 0 && digit == digits.at(right) ? right + 1 : -1;
  }

  int right = 0;
};

const auto safe = System<Safe>("safe", "Opens to seven digits.")
                      .operation("dial", "Enters one.", &Safe::dial, {{"digit", "Which."}})
                      .observable("right", "How many have been, or -1.", &Safe::right);

std::string exploring(const std::string& only, const std::string& more = "") {
  return run(
      "actors: {a: {count: 2, steps: [explore: {times: 10, only: [" + only + "]}]}}\n" + more,
      "vault");
}

TEST_CASE("a search goes on from the states of the observables") {
  const std::string dialling = R"(
runs: 1000
actors: {a: [repeat: {times: 7, steps: [dial: {between: [0, 6]}]}]}
expect: {right: {at_most: 6}}
)";
  CHECK(run(dialling, "safe").starts_with("expect"));
  CHECK(run(dialling + "strategy: pos", "safe") == "passed");
}

TEST_CASE("an explored call may throw, or stay blocked") {
  CHECK(solo("explore: {only: [refuse]}", "{actors: {a: done}}") == "passed");
  CHECK(exploring("enter, issue", "expect: {actors: {a.1: done, a.2: done}}") == "passed");
}

TEST_CASE("explore still finds a cycle of locks, and a call that never ends", "[unsanitized]") {
  CHECK_THAT(exploring("lock_both"), says("deadlock: "));
  CHECK_THAT(exploring("spin"), says("step_limit: "));
}

TEST_CASE("a large argument is no failure") { CHECK(exploring("count_to") == "passed"); }

TEST_CASE("explore reuses a result, and waits for a setting or just beyond") {
  for (const std::string age : {"4320s", "4321s", "4322s"})
    CHECK_THAT(exploring("issue, redeem", "runs: 3000\nalways: {age: {not: " + age + "}}"),
               says("expect: "));
}

TEST_CASE("explore keeps to times, only and except") {
  CHECK(solo("explore: {times: 3, only: write}", "{entries: {length: {at_most: 3}}}") == "passed");
  CHECK_THAT(solo("explore: {times: 3, only: write}", "{entries: {length: {at_most: 2}}}"),
             says("length is 3"));
  CHECK(solo("explore: {except: [write, post]}", "{entries: []}") == "passed");
  CHECK_THAT(solo("explore: {only: [wirte]}"), says("did you mean \"write\""));
  CHECK_THAT(solo("explore: {only: write, except: write}"), says("no operation to call"));
}

TEST_CASE("attempt lets a call throw, but checks what it returns") {
  CHECK(solo("attempt: [refuse: no way, write: x]", "{entries: [x]}") == "passed");
  CHECK_THAT(solo("attempt: [echo: {value: 1, returns: 2}]"), says("expected 2"));
}

}  // namespace
}  // namespace heddle::detail
