#include "values/regular_expression.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>

#include <array>

#include "values/spelling.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t max_pattern_bytes = 10'000;
constexpr std::uint32_t max_pattern_brackets = 32;  // Compiling recurses, on a task's small stack.
constexpr std::uint32_t max_match_steps = 2'000'000;
constexpr std::uint32_t max_match_kibibytes = 64 * 1024;

std::string pcre_error_text(int code) {
  std::array<PCRE2_UCHAR, 200> text{};
  const int length = pcre2_get_error_message(code, text.data(), text.size());
  return {text.begin(), text.begin() + std::max(length, 0)};
}

PCRE2_SPTR units_of(const std::string& text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

}  // namespace

RegularExpression::RegularExpression(std::string pattern) : pattern_(std::move(pattern)) {
  if (pattern_.size() > max_pattern_bytes)
    throw BadValue(fmt::format("this pattern is over the limit of {} bytes", max_pattern_bytes));
  const std::shared_ptr<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                                       pcre2_compile_context_free);
  pcre2_set_parens_nest_limit(context.get(), max_pattern_brackets);
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(units_of(pattern_), pattern_.size(),
                                   PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_UTF | PCRE2_UCP |
                                       PCRE2_DOTALL | PCRE2_NEVER_BACKSLASH_C,
                                   &error, &offset, context.get());
  if (code == nullptr) {
    throw BadValue(fmt::format("\"{}\" is no regular expression: {}, after \"{}\"", pattern_,
                               pcre_error_text(error), pattern_.substr(0, offset)));
  }
  code_ = std::shared_ptr<pcre2_code>(code, pcre2_code_free);
}

bool RegularExpression::matches(const std::string& text) const {
  const std::shared_ptr<pcre2_match_context> context(pcre2_match_context_create(nullptr),
                                                     pcre2_match_context_free);
  pcre2_set_match_limit(context.get(), max_match_steps);
  pcre2_set_heap_limit(context.get(), max_match_kibibytes);
  const std::shared_ptr<pcre2_match_data> data(pcre2_match_data_create(1, nullptr),
                                               pcre2_match_data_free);
  const int result = pcre2_match(static_cast<const pcre2_code*>(code_.get()), units_of(text),
                                 text.size(), 0, 0, data.get(), context.get());
  if (result >= PCRE2_ERROR_NOMATCH) return result >= 0;
  const bool too_hard = result == PCRE2_ERROR_MATCHLIMIT || result == PCRE2_ERROR_HEAPLIMIT;
  throw BadValue(fmt::format(
      "the pattern \"{}\" cannot be tried on this text of {} bytes: {}", pattern_, text.size(),
      too_hard ? "it has too many ways to match; avoid one repeat inside another, as in (a+)+"
               : pcre_error_text(result)));
}

}  // namespace heddle::detail
