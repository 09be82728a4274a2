#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>

#include "threads/bank.hpp"
#include "threads/buffer.hpp"
#include "threads/counter.hpp"
#include "threads/local_counter.hpp"
#include "threads/lock.hpp"
#include "threads/payments.hpp"
#include "threads/pool.hpp"
#include "threads/snapshot.hpp"

namespace heddle::model::threads {

/// Makes a `Part`, or the variant of it that has taken its place.
template <class Part, class... Args>
class Factory {
 public:
  std::unique_ptr<Part> operator()(Args... args) const { return make_(args...); }

  /// Does nothing if `Variant` is a variant of some other part.
  template <class Variant>
  void use_if_derived() {
    if constexpr (std::derived_from<Variant, Part>) make_ = make<Variant>;
  }

 private:
  template <class Variant>
  static std::unique_ptr<Part> make(Args... args) {
    return std::make_unique<Variant>(args...);
  }

  std::unique_ptr<Part> (*make_)(Args...) = make<Part>;
};

struct Settings {
  std::string counter = "locked";
  std::string lock = "reentrant";
  std::size_t pool_size = 3;
  std::size_t buffer_size = 5;
  Balances accounts{{"alice", 100}, {"bob", 100}};

  Factory<LockedCounter> make_locked_counter{};
  Factory<Lock, bool> make_lock{};
  Factory<Pool, std::size_t> make_pool{};
  Factory<Buffer, std::size_t> make_buffer{};
  Factory<LocalCounter> make_local_counter{};
  Factory<Snapshot> make_snapshot{};
  Factory<Bank, const Balances&> make_bank{};
  Factory<Payments> make_payments{};
};

/// Puts `Variant` in the place of the part that it derives from.
template <class Variant>
void use(Settings& settings) {
  const auto use_in = [](auto&... factories) {
    (factories.template use_if_derived<Variant>(), ...);
  };
  use_in(settings.make_locked_counter, settings.make_lock, settings.make_pool, settings.make_buffer,
         settings.make_local_counter, settings.make_snapshot, settings.make_bank,
         settings.make_payments);
}

}  // namespace heddle::model::threads
