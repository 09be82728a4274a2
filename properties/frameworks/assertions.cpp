// How the assertions of RapidCheck and Catch2 become the verdict of a run.
#include "frameworks/assertions.hpp"

#include <cxxabi.h>
#include <rapidcheck.h>

#include <boost/core/demangle.hpp>
#include <heddle/detail/assertion.hpp>

#include "kernel/failure.hpp"
#include "record/record.hpp"

namespace heddle::detail {
namespace {

bool is_rapidchecks(const std::type_info& type) {
  return type == typeid(rc::detail::CaseResult) || type == typeid(rc::GenerationFailure);
}

void translate_rapidchecks(Execution& run) {
  try {
    throw;
  } catch (const rc::detail::CaseResult& result) {
    using Type = rc::detail::CaseResult::Type;
    if (result.type == Type::Failure)
      return fail_without_throwing(run, "assert", result.description);
    end_without_failure(run, result.type == Type::Success ? Ending::passed : Ending::discarded);
  } catch (const rc::GenerationFailure&) {
    end_without_failure(run, Ending::discarded);
  }
}

/// By name, since heddle is built without Catch2 and serves any version of it.
bool is_catch2_failure(const std::type_info& type) {
  // Demangling allocates, so other types are ruled out first.
  return std::string_view(type.name()).find("Catch") != std::string_view::npos &&
         boost::core::demangle(type.name()) == "Catch::TestFailureException";
}

}  // namespace

void translate_framework_exception(Execution& run) {
  // By type, since throwing the exception again to find out would double the cost of every error.
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type == nullptr) return;
  if (is_rapidchecks(*type)) return translate_rapidchecks(run);
  if (is_catch2_failure(*type)) {
    fail_without_throwing(run, "assert",
                          "a REQUIRE failed in a file that does not include <heddle/catch2.hpp>");
  }
}

bool in_run() noexcept { return current_run != nullptr; }

void fail_assertion(std::string message) { fail(*current_run, "assert", std::move(message)); }

void fail_assertion_and_return(std::string message) {
  record_failure_here(*current_run, "assert", std::move(message));
}

void discard_run_and_return() { current_run->end(Ending::discarded); }

std::string text_of_users_exception(bool cancellation_expected) {
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type != nullptr && (*type == typeid(RunEnded) || is_rapidchecks(*type) ||
                          (*type == typeid(Cancelled) && !cancellation_expected))) {
    throw;
  }
  return describe_current_exception();
}

bool has_flag(const char* flag) {
  return std::ranges::any_of(own_arguments(),
                             [&](const std::string& word) { return word.starts_with(flag); });
}

}  // namespace heddle::detail
