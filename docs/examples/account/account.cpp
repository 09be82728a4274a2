#include <heddle/heddle.hpp>
#include <heddle/system.hpp>
#include <stdexcept>

namespace {

struct Settings {
  int opening = 100;
};

class Account {
 public:
  explicit Account(const Settings& settings) : balance_(settings.opening) {}

  // The bug: another withdrawal can come between the check and the change.
  void withdraw(int amount) {
    if (balance_ < amount) throw std::runtime_error("insufficient funds");
    balance_ -= amount;
  }
  [[nodiscard]] int balance() const { return balance_; }

 private:
  heddle::Atomic<int> balance_;
};

const auto account =
    heddle::System<Account, Settings>("account", "A bank account.")
        .setting("opening", "The balance at the start.", &Settings::opening)
        .operation("withdraw", "Takes money out.", &Account::withdraw, {{"amount", "How much."}})
        .observable("balance", "What is left.", &Account::balance)
        .property("never_overdrawn", "The balance is never negative.", heddle::When::every_step,
                  [](const Account& it) { return it.balance() >= 0; });

}  // namespace
