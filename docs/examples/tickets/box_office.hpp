// The team's own code: plain threads, and no word of heddle.
#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

class BoxOffice {
 public:
  struct Settings {
    int seats = 1;
    std::chrono::seconds hold_time = std::chrono::minutes(10);
  };

  explicit BoxOffice(const Settings& settings) : settings_(settings) {}

  void hold(const std::string& customer) {
    const std::lock_guard lock(mutex_);
    if (std::ssize(holds_) + std::ssize(tickets_) >= settings_.seats)
      throw std::runtime_error("sold out");
    holds_[customer] = std::chrono::steady_clock::now() + settings_.hold_time;
    changed_.notify_one();
  }

  // The first bug: the hold may expire, and the seat be sold again, while the card is charged.
  void pay(const std::string& customer) {
    std::unique_lock lock(mutex_);
    if (!holds_.contains(customer)) throw std::runtime_error("no seat is held");
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::seconds(2));
    lock.lock();
    holds_.erase(customer);
    tickets_.push_back(customer);
  }

  // The second bug: this needs the lock too.
  int browse() { return ++visits_; }

  std::vector<std::string> tickets() {
    const std::lock_guard lock(mutex_);
    return tickets_;
  }
  [[nodiscard]] int seats() const { return settings_.seats; }

 private:
  void expire_holds(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !holds_.empty(); }) && !stop.stop_requested()) {
      auto next = holds_.begin()->second;
      for (const auto& hold : holds_) next = std::min(next, hold.second);
      changed_.wait_until(lock, stop, next, [] { return false; });
      const auto now = std::chrono::steady_clock::now();
      std::erase_if(holds_, [&](const auto& hold) { return hold.second <= now; });
    }
  }

  Settings settings_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, std::chrono::steady_clock::time_point> holds_;
  std::vector<std::string> tickets_;
  int visits_ = 0;
  std::jthread sweeper_{[this](const std::stop_token& stop) { expire_holds(stop); }};
};
