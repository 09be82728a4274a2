#pragma once

#include <cstdint>
#include <heddle/mutex.hpp>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

namespace heddle::model::threads {

using Balances = std::map<std::string, std::int64_t>;

/// Accounts with a lock each.
class Bank {
 public:
  explicit Bank(const Balances& opening) {
    for (const auto& [name, balance] : opening) accounts_.try_emplace(name, name, balance);
  }
  virtual ~Bank() = default;

  /// False, with nothing moved, if `from` holds too little.
  bool transfer(const std::string& from, const std::string& to, std::int64_t amount) {
    Account& payer = account(from);
    Account& payee = account(to);
    if (&payer == &payee) throw std::runtime_error("a transfer needs two different accounts");
    const auto [first, second] = locking_order(payer, payee);
    const std::lock_guard outer(first->mutex);
    const std::lock_guard inner(second->mutex);
    if (payer.balance < amount) return false;
    payer.balance -= amount;
    payee.balance += amount;
    return true;
  }

  /// Takes no lock: it is for checks and observables, which run between steps.
  [[nodiscard]] Balances balances() const {
    Balances all;
    for (const auto& [name, held] : accounts_) all.emplace(name, held.balance);
    return all;
  }

 protected:
  struct Account {
    Account(std::string owner, std::int64_t opening) : name(std::move(owner)), balance(opening) {}

    std::string name;
    std::int64_t balance;
    Mutex mutex{name.c_str()};
  };
  using Order = std::pair<Account*, Account*>;

  /// Orders the locks by account name, since addresses differ from run to run. With one order for
  /// all transfers, there is no cycle of waits.
  virtual Order locking_order(Account& payer, Account& payee) const {
    return payer.name < payee.name ? Order(&payer, &payee) : Order(&payee, &payer);
  }

 private:
  Account& account(const std::string& name) {
    const auto found = accounts_.find(name);
    if (found == accounts_.end()) throw std::runtime_error("there is no account " + name);
    return found->second;
  }

  std::map<std::string, Account> accounts_;
};

}  // namespace heddle::model::threads
