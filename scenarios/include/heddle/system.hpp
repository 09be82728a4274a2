// Making your own code available to scenario files.
#pragma once

#include <cstddef>
#include <heddle/describe.hpp>
#include <heddle/detail/binding.hpp>
#include <heddle/require.hpp>
#include <heddle/value.hpp>

namespace heddle {

/// What a setting or an argument may be, beyond what its C++ type says.
struct Limits {
  std::optional<std::int64_t> at_least{};
  std::optional<std::int64_t> at_most{};
  std::vector<std::string> one_of{};  ///< For text, or the items of a list of text.
};

struct Argument {
  std::string name;
  std::string help;
  Limits limits{};
};

struct NoSettings {};

/// Registers `Model` under a name. Each run makes a new one, from `const Settings&` if it can.
///
///     const auto counter = heddle::System<Counter>("counter", "A shared counter.")
///         .operation("add", "Adds to it.", &Counter::add, {{"amount", "How much."}})
///         .observable("total", "The sum so far.", &Counter::total);
///
/// Each function is a member of `Model`, or takes the model as its first argument.
template <class Model, class Settings = NoSettings>
class System {
 public:
  System(std::string name, std::string help)
      : spec_(&detail::register_system(std::move(name), std::move(help))) {
    spec_->make_settings = [] { return std::make_shared<Settings>(); };
    spec_->make_model = [](const void* settings) {
      if constexpr (std::is_constructible_v<Model, const Settings&>) {
        return std::make_shared<Model>(*static_cast<const Settings*>(settings));
      } else {
        static_assert(std::is_same_v<Settings, NoSettings>, "the model must take its settings");
        return std::make_shared<Model>();
      }
    };
  }

  /// A key under `with`. Its default is the member's.
  template <class T>
  System& setting(std::string name, std::string help, T Settings::*member,
                  const Limits& limits = {}) {
    if constexpr (detail::can_bind<T, true>()) {
      spec_->settings.push_back(
          {parameter<T>({std::move(name), std::move(help), limits}),
           detail::to_value(Settings().*member),
           [member](void* settings, const Value& value) {
             detail::assign_value(static_cast<Settings*>(settings)->*member, value);
           },
           [member](const void* settings) {
             return detail::to_value(static_cast<const Settings*>(settings)->*member);
           }});
      detail::allow_partial(spec_->settings.back().type);
    }
    return *this;
  }

  /// Refuses settings that do not go together. `find_error` says why, or returns "" if they do.
  System& validate(std::function<std::string(const Settings&)> find_error) {
    spec_->validate = [find_error = std::move(find_error)](const void* settings) {
      return find_error(*static_cast<const Settings*>(settings));
    };
    return *this;
  }

  /// A step. An argument of type `std::optional` may be left out. The operation may block or throw.
  template <class Function, std::size_t count>
  System& operation(
      std::string name, std::string help, Function function,
      const Argument (&arguments)[count]) {  // NOLINT(*-avoid-c-arrays): to count them
    return bind<count>({std::move(name), std::move(help)}, function, arguments,
                       decltype(detail::arguments_of(function)){});
  }
  template <class Function>
  System& operation(std::string name, std::string help, Function function) {
    return bind<0>({std::move(name), std::move(help)}, function, nullptr,
                   decltype(detail::arguments_of(function)){});
  }

  /// A key under `expect`. It must change nothing, and wait for nothing but a lock.
  template <class Function>
  System& observable(std::string name, std::string help, Function read) {
    using Result = std::remove_cvref_t<std::invoke_result_t<Function, Model&>>;
    if constexpr (detail::can_bind<Result, false>()) {
      spec_->observables.push_back(
          {parameter<Result>({std::move(name), std::move(help)}), [read](void* model) {
             return detail::to_value<Result>(std::invoke(read, as_model(model)));
           }});
    }
    return *this;
  }

  /// A key under `expect`, for a number that the setting `limit` bounds. A trace's page plots it
  /// against that limit, unless the limit is 0.
  template <class Function, class Number>
  System& observable(std::string name, std::string help, Function read, Number Settings::*limit) {
    observable(std::move(name), std::move(help), read);
    spec_->observables.back().limit = [limit](const void* settings) {
      return static_cast<double>(static_cast<const Settings*>(settings)->*limit);
    };
    return *this;
  }

  /// A property that the model's own code checks, with `heddle::require` or a `History`.
  System& property(std::string name, std::string help) {
    spec_->properties.push_back({std::move(name), std::move(help)});
    return *this;
  }
  /// A property that is checked between all steps, or whenever no task can run. `check` returns
  /// whether it holds, or calls `heddle::require` and returns nothing.
  template <class Function>
  System& property(std::string name, std::string help, When when, Function check) {
    return add_property(std::move(name), std::move(help),
                        when == When::idle ? Timing::idle : Timing::every_step, check);
  }
  /// A property that is checked at the end of each run. `check` returns whether it holds, or calls
  /// `heddle::require` and returns nothing.
  template <class Function>
  System& final_property(std::string name, std::string help, Function check) {
    return add_property(std::move(name), std::move(help), Timing::at_end, check);
  }

  /// A key under `faults`: one that the model's `Link`, `Node` or `SkewedClock` has, or that it
  /// asks about with `heddle::fault`. Every system has `cancel` and `stall`.
  System& fault(std::string name, std::string help) {
    spec_->faults.push_back({std::move(name), std::move(help)});
    return *this;
  }

  /// Waits for the model's own work to end, once the actors are done and the faults have stopped.
  /// Without it, no time passes then, but for what a fault has delayed.
  template <class Function>
  System& drain(Function wait) {
    spec_->drain = [wait](void* model) { std::invoke(wait, as_model(model)); };
    return *this;
  }

  /// Makes each run in a copy of the process, for a model whose libraries keep state in globals.
  System& fork_runs() {
    spec_->forks_runs = true;
    return *this;
  }

  /// A bug on purpose, picked with `defect: NAME`, to show that the property `breaks` can fail.
  System& defect(std::string name, std::string help, std::string breaks,
                 std::function<void(Settings&)> apply) {
    spec_->defects.push_back(
        {std::move(name), std::move(help), std::move(breaks),
         [apply = std::move(apply)](void* settings) { apply(*static_cast<Settings*>(settings)); }});
    return *this;
  }

 private:
  using Timing = detail::PropertySpec::Timing;

  static Model& as_model(void* model) { return *static_cast<Model*>(model); }

  template <class T>
  static detail::ParameterSpec parameter(const Argument& argument) {
    detail::Type type = detail::type_of<T>();
    detail::Type& limited =
        type.element.empty() || !type.fields.empty() ? type : type.element.front();
    limited.least = argument.limits.at_least.value_or(limited.least);
    limited.most = argument.limits.at_most.value_or(limited.most);
    if (!argument.limits.one_of.empty()) limited.choices = argument.limits.one_of;
    return {argument.name, argument.help, std::move(type)};
  }

  template <std::size_t count, class Function, class... Args>
  System& bind(detail::OperationSpec operation, Function function,
               [[maybe_unused]] const Argument* arguments, detail::TypeList<Args...> /*types*/) {
    static_assert(count == sizeof...(Args), "give each argument of the operation a name and help");
    using Result = std::remove_cvref_t<std::invoke_result_t<Function, Model&, Args...>>;
    using Given = std::conditional_t<std::is_void_v<Result>, Value, Result>;
    if constexpr ((detail::can_bind<Args, true>() && ... && detail::can_bind<Given, false>())) {
      add_operation<Result, Args...>(std::move(operation), function, arguments);
    }
    return *this;
  }

  template <class Result, class... Args, class Function>
  void add_operation(detail::OperationSpec operation, Function function,
                     [[maybe_unused]] const Argument* arguments) {
    (operation.arguments.push_back(parameter<Args>(*arguments++)), ...);
    if constexpr (!std::is_void_v<Result>) operation.result = detail::type_of<Result>();
    operation.call = [function](void* model, std::span<const Value> values) {
      const auto call = [&]<std::size_t... index>(std::index_sequence<index...>) {
        return std::invoke(function, as_model(model), detail::from_value<Args>(values[index])...);
      };
      if constexpr (std::is_void_v<Result>) {
        call(std::index_sequence_for<Args...>{});
        return Value();
      } else {
        return detail::to_value<Result>(call(std::index_sequence_for<Args...>{}));
      }
    };
    spec_->operations.push_back(std::move(operation));
  }

  template <class Function>
  System& add_property(std::string name, std::string help, Timing timing, Function check) {
    auto run = [name, help, check](void* model) {
      if constexpr (std::is_void_v<std::invoke_result_t<Function, Model&>>) {
        std::invoke(check, as_model(model));
      } else {
        require(std::invoke(check, as_model(model)), name, "this does not hold: {}", help);
      }
    };
    spec_->properties.push_back({std::move(name), std::move(help), timing, std::move(run)});
    return *this;
  }

  detail::SystemSpec* spec_;
};

}  // namespace heddle
