#include "check/assertions.hpp"

#include <cxxabi.h>
#include <rapidcheck.h>

#include <heddle/detail/assertion.hpp>

#include "record/record.hpp"

namespace heddle::detail {

void interpret_exception(Kernel& kernel) {
  // By type, since throwing the exception again to find out would double the cost of every error.
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type == nullptr) return;
  if (std::string_view(type->name()) == "N5Catch20TestFailureExceptionE") {
    kernel.fail_quietly("assert",
                        "a REQUIRE failed in a file that does not include <heddle/catch2.hpp>");
  }
  if (*type != typeid(rc::detail::CaseResult) && *type != typeid(rc::GenerationFailure)) return;
  try {
    throw;
  } catch (const rc::detail::CaseResult& result) {
    using Type = rc::detail::CaseResult::Type;
    if (result.type == Type::Failure) {
      kernel.fail_quietly("assert", result.description);
    } else {
      kernel.end_quietly(result.type == Type::Success ? Ending::passed : Ending::discarded);
    }
  } catch (const rc::GenerationFailure&) {
    kernel.end_quietly(Ending::discarded);
  }
}

bool in_run() noexcept { return running_kernel != nullptr; }

void fail_assertion(std::string message) { running_kernel->fail("assert", std::move(message)); }

std::string text_of_users_exception(bool cancellation_expected) {
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type != nullptr && (*type == typeid(RunEnded) || *type == typeid(rc::detail::CaseResult) ||
                          *type == typeid(rc::GenerationFailure) ||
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
