#pragma once

#include <cstdint>
#include <heddle/mutex.hpp>
#include <map>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>

namespace heddle::model::threads {

/// Payments that are safe to retry: each has a key, and a key is charged once.
class Payments {
 public:
  using Receipt = std::int64_t;  ///< Numbered from 1, as they are charged.

  virtual ~Payments() = default;

  /// A retry gets the receipt of the first attempt.
  virtual Receipt pay(const std::string& key, std::int64_t amount) {
    const std::lock_guard lock(mutex_);
    const std::optional<Receipt> earlier = look_up(key, amount);
    return earlier ? *earlier : charge(key, amount);
  }

  /// Takes no lock: it is for checks and observables, which run between steps.
  [[nodiscard]] std::int64_t paid() const { return paid_; }

 protected:
  [[nodiscard]] std::optional<Receipt> look_up(const std::string& key, std::int64_t amount) const {
    const auto found = charges_.find(key);
    if (found == charges_.end()) return std::nullopt;
    if (found->second.amount != amount) {
      throw std::runtime_error("the key " + key + " was used for another amount");
    }
    return found->second.receipt;
  }

  Receipt charge(const std::string& key, std::int64_t amount) {
    paid_ += amount;
    charges_[key] = {amount, ++last_receipt_};
    return last_receipt_;
  }

  Mutex mutex_{"of the payments"};

 private:
  struct Charge {
    std::int64_t amount;
    Receipt receipt;
  };

  std::map<std::string, Charge> charges_;
  std::int64_t paid_ = 0;
  Receipt last_receipt_ = 0;
};

}  // namespace heddle::model::threads
