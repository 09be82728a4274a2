#pragma once

#include <fmt/format.h>
#include <rapidcheck.h>

#include <any>
#include <concepts>
#include <cstdint>
#include <functional>
#include <heddle/draw.hpp>
#include <heddle/task.hpp>
#include <memory>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace heddle {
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

  std::uint64_t begin(std::string label, Effect effect, Equal same_result);
  void end(std::uint64_t call, const std::any& result, Show show);
  /// The call threw, and may or may not have taken effect.
  void give_up(std::uint64_t call);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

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

}  // namespace detail

/// Checks that concurrent calls behave as if each took effect at one instant between its beginning
/// and its end, on a sequential `Model`. Give the model an `==`, so that equal states count once.
template <class Model>
class Linearizable {
 public:
  explicit Linearizable(Model initial = {}, std::string property = "linearizable")
      : core_(std::move(initial), detail::equal_as<Model>, std::move(property)) {}

  /// Runs `real()`. `on_model(Model&)` does the same to the model, and returns what `real` should.
  /// It may be called later, and more than once, so it captures by value.
  template <class Real, class OnModel>
  auto call(const std::string& label, Real real, OnModel on_model) {
    using Result = decltype(detail::value_of(real));
    static_assert(std::equality_comparable<Result>, "results are compared with ==");
    const auto effect = [on_model](std::any& model) {
      return std::any(Result(detail::value_of(on_model, std::any_cast<Model&>(model))));
    };
    const std::uint64_t call = core_.begin(label, effect, detail::equal_as<Result>);
    Result result = [&] {
      try {
        return detail::value_of(real);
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
  /// `real(command)`, and checks them against `on_model(Model&, command)`.
  template <class Command, class Real, class OnModel>
  void run_commands(const rc::Gen<Command>& commands, Real real, OnModel on_model, int tasks = 3,
                    int most_each = 5) {
    // RapidCheck's size bounds the length of a container, so the items get their own.
    const auto script = rc::gen::withSize([=](int size) {
      return rc::gen::resize(
          most_each, rc::gen::container<std::vector<Command>>(rc::gen::resize(size, commands)));
    });
    TaskGroup group;
    for (int task = 1; task <= tasks; ++task) {
      group.spawn(fmt::format("caller{}", task), [&, own = draw(script)] {
        for (const Command& command : own) {
          call(
              rc::toString(command), [&] { return real(command); },
              [=](Model& model) { return on_model(model, command); });
        }
      });
    }
    group.join();
  }

 private:
  detail::Linearizer core_;
};

}  // namespace heddle
