#pragma once

#include <heddle/detail/binding.hpp>
#include <list>

namespace heddle::detail {

/// Every system that this program registers, by name. Throws `InputError` if a registration
/// contradicts itself, another one or the language.
const std::list<SystemSpec>& systems();

/// Throws `InputError` if there is none.
const SystemSpec& system_named(const std::string& name);

const std::vector<ParameterSpec>& top_level_keys();

/// `actors`, `signals`, `failures` and `elapsed`, which every system has.
enum class CommonObservable : std::uint8_t { actors, signals, failures, elapsed };
const std::vector<ParameterSpec>& common_observables();

/// The steps that every system has.
const std::vector<ParameterSpec>& common_steps();
/// The keys that every operation takes.
const std::vector<ParameterSpec>& common_arguments();

/// The keys that make a map into a value to be worked out.
const std::vector<ParameterSpec>& value_words();
/// The keys that make a map into a test of a value.
const std::vector<ParameterSpec>& matchers();

/// The system's own faults, then those that every system has.
std::vector<FaultSpec> faults_of(const SystemSpec& system);

/// The failures that the kernel and the language find by themselves.
const std::vector<std::string>& common_properties();

}  // namespace heddle::detail
