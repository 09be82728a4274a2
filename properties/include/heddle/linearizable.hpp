#pragma once

#include <fmt/format.h>
#include <rapidcheck.h>

#include <any>
#include <concepts>
#include <cstdint>
#include <exception>
#include <functional>
#include <heddle/draw.hpp>
#include <heddle/task.hpp>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace heddle {

/// Thrown by a call that has given up waiting for its answer. The call may have taken effect, may
/// yet do so at any later time, or may never.
struct UnknownOutcome : std::exception {
  [[nodiscard]] const char* what() const noexcept override {
    return "the outcome of a call is unknown";
  }
};

namespace detail {

/// `Linearizable` with its types erased. It keeps every state that the model may be in, so a
/// history costs time in the calls that overlap, not in its length.
class Linearizer {
 public:
  using Equal = bool (*)(const std::any&, const std::any&);
  /// Changes a model, and returns what the call should.
  using Effect = std::function<std::any(std::any& model)>;
  using Show = std::string (*)(const std::any&);

  Linearizer(std::any initial, Equal same_model, std::string property);
  Linearizer(const Linearizer&) = delete;
  Linearizer& operator=(const Linearizer&) = delete;
  ~Linearizer();

  /// `captures` are the bytes of the function that the user has given for the model.
  std::uint64_t begin(std::string label, Effect effect, Equal same_result,
                      std::span<const std::byte> captures);
  void end(std::uint64_t call, const std::any& result, Show show);
  /// The call threw, and may or may not have taken effect.
  void give_up(std::uint64_t call);
  /// The same, but it may also take effect later.
  void leave_open(std::uint64_t call);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Says that the current step also changes `object`.
void touch_shared(Object& object);

template <class T>
bool equal_as(const std::any& left, const std::any& right) {
  if constexpr (std::equality_comparable<T>) {
    return std::any_cast<const T&>(left) == std::any_cast<const T&>(right);
  } else {
    return false;
  }
}

template <class Function, class... Args>
auto value_of(Function& function, Args&... args) {
  if constexpr (std::is_void_v<std::invoke_result_t<Function&, Args&...>>) {
    function(args...);
    return std::monostate();
  } else {
    return function(args...);
  }
}

/// Draws the commands of each client, and has each client's task call `run(command, client)`.
template <class Command, class Run>
void run_clients(const rc::Gen<Command>& commands, Run run, int clients, int most_each) {
  // RapidCheck's size bounds the length of a container, so the items get their own.
  const auto script = rc::gen::withSize([=](int size) {
    return rc::gen::resize(
        most_each, rc::gen::container<std::vector<Command>>(rc::gen::resize(size, commands)));
  });
  TaskGroup group;
  for (int client = 0; client < clients; ++client) {
    group.spawn(fmt::format("caller{}", client + 1), [&, client, own = draw(script)] {
      for (const Command& command : own) run(command, client);
    });
  }
  group.join();
}

template <class History, class Command, class Real, class OnModel>
void run_command(History& history, const Command& command, int client, Real& real,
                 const OnModel& on_model) {
  const auto call_real = [&] {
    if constexpr (std::is_invocable_v<Real&, const Command&>) {
      return real(command);
    } else {
      return real(command, client);
    }
  };
  try {
    history.call(rc::toString(command), call_real,
                 [=](auto& model) { return on_model(model, command); });
  } catch (const UnknownOutcome&) {
    // The history has it, and the client goes on.
  }
}

}  // namespace detail

/// Checks that concurrent calls behave as if each took effect at one instant between its beginning
/// and its end, on a sequential `Model`. Give the model an `==`, so that equal states count once.
template <class Model>
class Linearizable {
 public:
  explicit Linearizable(Model initial = {}, std::string property = "linearizable")
      : core_(std::move(initial), detail::equal_as<Model>, std::move(property)) {}

  /// Runs `real()`. `on_model(Model&)` does the same to the model, and returns what `real` should.
  /// It may be called later, and more than once, so it captures by value. If `real` throws
  /// `UnknownOutcome`, or its node crashes, the call stays open. The exception is passed on.
  template <class Real, class OnModel>
  auto call(const std::string& label, Real real, OnModel on_model) {
    using Result = decltype(detail::value_of(real));
    static_assert(std::equality_comparable<Result>, "results are compared with ==");
    const auto effect = [on_model](std::any& model) {
      return std::any(Result(detail::value_of(on_model, std::any_cast<Model&>(model))));
    };
    const std::uint64_t call = core_.begin(label, effect, detail::equal_as<Result>,
                                           std::as_bytes(std::span(std::addressof(on_model), 1)));
    Result result = [&] {
      try {
        return detail::value_of(real);
      } catch (const UnknownOutcome&) {
        core_.leave_open(call);
        throw;
      } catch (...) {
        core_.give_up(call);
        throw;
      }
    }();
    core_.end(call, result, [](const std::any& value) {
      return rc::toString(std::any_cast<const Result&>(value));
    });
    return result;
  }

  /// Draws up to `most_each` commands for each of `tasks` tasks, runs them concurrently with
  /// `real(command)` or `real(command, client)`, and checks them against `on_model(Model&,
  /// command)`. Clients are numbered from 0. One whose call throws `UnknownOutcome` goes on.
  template <class Command, class Real, class OnModel>
  void run_commands(const rc::Gen<Command>& commands, Real real, OnModel on_model, int tasks = 3,
                    int most_each = 5) {
    const auto run = [&](const Command& command, int client) {
      detail::run_command(*this, command, client, real, on_model);
    };
    detail::run_clients(commands, run, tasks, most_each);
  }

 private:
  detail::Linearizer core_;
};

/// A history for each key, where calls on one key do not affect another. Only the calls on one key
/// are put in order, so many more may overlap.
template <class Key, class Model>
class LinearizableByKey {
 public:
  explicit LinearizableByKey(Model initial = {}, std::string property = "linearizable")
      : initial_(std::move(initial)), property_(std::move(property)) {}

  Linearizable<Model>& operator[](const Key& key) {
    detail::touch_shared(object_);
    return histories_.try_emplace(key, initial_, property_).first->second;
  }

  /// As that of `Linearizable`, with each command in the history of `key_of(command)`.
  template <class Command, class KeyOf, class Real, class OnModel>
  void run_commands(const rc::Gen<Command>& commands, KeyOf key_of, Real real, OnModel on_model,
                    int tasks = 3, int most_each = 5) {
    const auto run = [&](const Command& command, int client) {
      detail::run_command((*this)[std::invoke(key_of, command)], command, client, real, on_model);
    };
    detail::run_clients(commands, run, tasks, most_each);
  }

 private:
  Model initial_;
  std::string property_;
  std::map<Key, Linearizable<Model>> histories_;
  detail::Object object_{"history", nullptr};
};

}  // namespace heddle
