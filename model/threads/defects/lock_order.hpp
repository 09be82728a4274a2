#pragma once

#include "threads/bank.hpp"

namespace heddle::model::threads {

class LockOrder final : public Bank {
 public:
  using Bank::Bank;

 private:
  Order locking_order(Account& payer, Account& payee) const override { return {&payer, &payee}; }
};

}  // namespace heddle::model::threads
