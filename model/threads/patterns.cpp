#include "threads/patterns.hpp"

#include <stdexcept>

namespace heddle::model::threads {
namespace {

std::unique_ptr<Counter> make_counter(const Settings& settings) {
  if (settings.counter == "plain") return std::make_unique<Counter>();
  if (settings.counter == "atomic") return std::make_unique<AtomicCounter>();
  return settings.make_locked_counter();
}

}  // namespace

Patterns::Patterns(const Settings& settings)
    : counter_(make_counter(settings)),
      lock_(settings.make_lock(settings.lock == "reentrant")),
      pool_(settings.make_pool(settings.pool_size)),
      buffer_(settings.make_buffer(settings.buffer_size)),
      local_counter_(settings.make_local_counter()),
      snapshot_(settings.make_snapshot()),
      bank_(settings.make_bank(settings.accounts)),
      payments_(settings.make_payments()),
      loans_(settings.pool_size),
      transfers_(settings.accounts) {
  buffer_history_.check_bound(settings.buffer_size, "buffer_bound");
}

std::int64_t Patterns::increment(std::optional<std::int64_t> times) {
  std::int64_t made = 0;
  for (std::int64_t left = times.value_or(1); left > 0; --left) {
    made = counter_->increment();
    updates_.returned(made);
  }
  return made;
}

void Patterns::lock() {
  lock_->lock();
  holders_.locked();
}

void Patterns::unlock() {
  holders_.unlocking();
  lock_->unlock();
}

void Patterns::query(std::optional<Clock::duration> hold, const std::optional<std::string>& error) {
  pool_->use([&](Pool::Connection connection) {
    const PoolChecker::Loan loan(loans_, connection);
    sleep_for(hold.value_or(Clock::duration::zero()));
    if (error) throw std::runtime_error(*error);
  });
}

void Patterns::produce(const std::string& item) {
  buffer_history_.put(item, [&] { buffer_->produce(item); });
}

std::string Patterns::consume() {
  return buffer_history_.get([&] { return buffer_->consume(); });
}

std::int64_t Patterns::increment_local() {
  const std::int64_t made = local_counter_->increment();
  isolation_.returned(made);
  return made;
}

void Patterns::publish(const Table& table) {
  versions_.publish(table, [&] { snapshot_->publish(table); });
}

Table Patterns::read() {
  return versions_.read([&] { return snapshot_->read(); });
}

bool Patterns::transfer(const std::string& from, const std::string& to, std::int64_t amount) {
  const bool moved = bank_->transfer(from, to, amount);
  if (moved) transfers_.moved(from, to, amount);
  return moved;
}

Payments::Receipt Patterns::pay(const std::string& key, std::int64_t amount) {
  const Payments::Receipt receipt = payments_->pay(key, amount);
  retries_.returned(key, amount, receipt);
  return receipt;
}

void Patterns::check_no_lost_update() const {
  updates_.finish(count());
  transfers_.finish(balances());
}

void Patterns::check_paid_once() const { retries_.finish(paid()); }

}  // namespace heddle::model::threads
