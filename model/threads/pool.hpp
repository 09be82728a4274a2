#pragma once

#include <cstddef>
#include <functional>
#include <heddle/mutex.hpp>
#include <heddle/semaphore.hpp>
#include <mutex>
#include <vector>

namespace heddle::model::threads {

/// Connections that are opened on demand and reused. Only the semaphore limits their number.
class Pool {
 public:
  using Connection = std::size_t;  ///< Numbered from 1, as they are opened.

  explicit Pool(std::size_t size) : permits_(static_cast<std::ptrdiff_t>(size), "of the pool") {}
  virtual ~Pool() = default;

  /// Waits for a connection and lends it to `work`.
  void use(const std::function<void(Connection)>& work) {
    permits_.acquire();
    const Connection connection = take();
    try {
      work(connection);
    } catch (...) {
      abandon();
      throw;
    }
    put_back(connection);
    permits_.release();
  }

  [[nodiscard]] std::size_t opened() const { return opened_; }

 protected:
  /// Work that was cut short leaves its connection in an unknown state, so only the permit returns.
  virtual void abandon() { permits_.release(); }

  Semaphore permits_;

 private:
  Connection take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return ++opened_;
    const Connection connection = idle_.back();
    idle_.pop_back();
    return connection;
  }

  void put_back(Connection connection) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(connection);
  }

  Mutex mutex_{"of the idle connections"};
  std::vector<Connection> idle_;
  std::size_t opened_ = 0;
};

}  // namespace heddle::model::threads
