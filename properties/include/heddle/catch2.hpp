// HEDDLE_CHECK(body [, options]) for Catch2 2.13 and 3.
//
// Catch2 reports an assertion each time it fails, and swallows whatever its expression throws.
// Neither suits a body that runs thousands of times and may be cancelled. So this header points
// Catch2's macros at classes of its own, which pass everything on to Catch2 outside a run.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>) && !defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED)
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/catch_version_macros.hpp>
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#include <catch2/internal/catch_stdstreams.hpp>
#include <catch2/matchers/catch_matchers.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <heddle/detail/assertion.hpp>
#include <heddle/heddle.hpp>
#include <optional>
#include <sstream>
#include <string>

namespace heddle::detail::catch2 {

class Handler {
 public:
  Handler(Catch::StringRef macro, const Catch::SourceLineInfo& line, Catch::StringRef expression,
          Catch::ResultDisposition::Flags disposition)
      : macro_(macro), expression_(expression), disposition_(disposition) {
    if (!in_run()) real.emplace(macro, line, expression, disposition);
  }

  template <class T>
  void handleExpr(const Catch::ExprLhs<T>& expression) {
    handleExpr(expression.makeUnaryExpr());
  }
  void handleExpr(const Catch::ITransientExpression& expression) {
    if (real) return real->handleExpr(expression);
    if (expression.getResult() != ((disposition_ & Catch::ResultDisposition::FalseTest) != 0))
      return;
    std::ostringstream values;
    expression.streamReconstructedExpression(values);
    fail("with " + values.str());
  }
  void handleMessage(Catch::ResultWas::OfType type, std::string message) {
    if (real) return real->handleMessage(type, std::move(message));
    if (type == Catch::ResultWas::ExplicitFailure) return fail(message);
    note("{}", message);
  }
  void handleExceptionThrownAsExpected() {
    if (real) return real->handleExceptionThrownAsExpected();
    text_of_users_exception(std::string(expression_).find("Cancelled") != std::string::npos);
  }
  void handleUnexpectedExceptionNotThrown() {
    if (real) return real->handleUnexpectedExceptionNotThrown();
    fail("nothing was thrown");
  }
  void handleUnexpectedInflightException() {
    if (real) return real->handleUnexpectedInflightException();
    fail("it threw: " + text_of_users_exception(false));
  }
  void handleExceptionNotThrownAsExpected() {
    if (real) real->handleExceptionNotThrownAsExpected();
  }
  void handleThrowingCallSkipped() {
    if (real) real->handleThrowingCallSkipped();
  }
  [[nodiscard]] bool allowThrows() const { return !real || real->allowThrows(); }
  void complete() {
    if (real) return real->complete();
    if (!failure_.empty()) fail_assertion(std::move(failure_));
  }

  void fail(const std::string& why) {
    if ((disposition_ & Catch::ResultDisposition::SuppressFail) != 0) return;
    failure_ = fmt::format("{}({}) failed: {}", std::string(macro_), std::string(expression_), why);
  }

  std::optional<Catch::AssertionHandler> real;

 private:
  Catch::StringRef macro_;
  Catch::StringRef expression_;
  Catch::ResultDisposition::Flags disposition_;
  std::string failure_;
};

/// INFO and CAPTURE become notes in the story of the failing run.
class Message {
 public:
  template <class Builder>
  explicit Message(Builder&& builder) {  // NOLINT(bugprone-forwarding-reference-overload)
    if (!in_run())
      real_.emplace(std::forward<Builder>(builder));
    else if (recording())
      note("{}", builder.m_stream.str());
  }

 private:
  std::optional<Catch::ScopedMessage> real_;
};

class Capture {
 public:
  Capture(const Catch::SourceLineInfo& line, Catch::StringRef names) : names_(names) {
    if (!in_run()) begin(real_, Catch::StringRef("CAPTURE"), line, Catch::ResultWas::Info, names);
  }

  template <class... Values>
  void captureValues(std::size_t index, const Values&... values) {
    if (real_) return real_->captureValues(index, values...);
    if (!recording()) return;
    std::string shown;
    ((shown += (shown.empty() ? "" : ", ") + Catch::Detail::stringify(values)), ...);
    note("{} := {}", std::string(names_), shown);
  }

 private:
  /// Later versions also ask whether the capture ends with its scope.
  template <class Real, class... Arguments>
  static void begin(std::optional<Real>& real, const Arguments&... arguments) {
    if constexpr (std::is_constructible_v<Real, const Arguments&...>) {
      real.emplace(arguments...);
    } else {
      real.emplace(arguments..., true);
    }
  }

  Catch::StringRef names_;
  std::optional<Catch::Capturer> real_;
};

/// Catch2 does not say which section is running, and checks are named after it.
class NamedSection {
 public:
  explicit NamedSection(Catch::SectionInfo info)
      : outer_(path().size()), section_(enter(std::move(info))) {}
  NamedSection(const NamedSection&) = delete;
  NamedSection& operator=(const NamedSection&) = delete;
  ~NamedSection() { path().resize(outer_); }

  explicit operator bool() const { return static_cast<bool>(section_); }

  static std::string& path() {
    static std::string open_sections;
    return open_sections;
  }

 private:
  static Catch::SectionInfo enter(Catch::SectionInfo info) {
    if (in_run())
      violate("misuse", "a SECTION cannot be inside HEDDLE_CHECK; put it around the check");
    path() += " / " + info.name;
    return info;
  }

  std::size_t outer_;
  Catch::Section section_;
};

inline void run_check(const Catch::SourceLineInfo& line, const std::function<void()>& body,
                      const Options& options) {
#if CATCH_VERSION_MAJOR >= 3
  const std::uint64_t seed = Catch::getSeed();
#else
  const std::uint64_t seed = Catch::rngSeed();
#endif
  const Report report =
      check_in(Catch::getResultCapture().getCurrentTestName() + NamedSection::path(),
               has_flag("--rng-seed") ? std::optional(seed) : std::nullopt, body, options);
  const auto report_as = [&](Catch::ResultWas::OfType type) {
    Catch::AssertionHandler handler("HEDDLE_CHECK", line, Catch::StringRef(),
                                    Catch::ResultDisposition::ContinueOnFailure);
    handler.handleMessage(type, std::string(report.summary));
    handler.complete();
  };
  report_as(report.passed() ? Catch::ResultWas::Ok : Catch::ResultWas::ExplicitFailure);
  // Catch2 folds its messages at 80 columns, which would break the table and the replay command.
  if (!report.details.empty()) Catch::cout() << report.details << std::endl;
  if (report.has_gaps()) report_as(Catch::ResultWas::Warning);
}

struct Check {
  void run(const std::function<void()>& body, const Options& options = {}) const {
    run_check(line, body, options);
  }
  Catch::SourceLineInfo line;
};

}  // namespace heddle::detail::catch2

namespace Catch {

template <class Matcher, class... More>
void handleExceptionMatchExpr(::heddle::detail::catch2::Handler& handler, const Matcher& matcher,
                              const More&... more) {
  if (handler.real) return handleExceptionMatchExpr(*handler.real, matcher, more...);
  const std::string text = ::heddle::detail::text_of_users_exception(false);
  if constexpr (std::is_convertible_v<Matcher, std::string>) {
    if (text != matcher) handler.fail("it threw: " + text);
  } else {
    if (!matcher.match(text)) handler.fail("it threw: " + text);
  }
}

}  // namespace Catch

// An assertion within an assertion shadows its names, which is no matter in a system header.
#pragma GCC system_header

// Each assertion begins with `Catch::AssertionHandler catchAssertionHandler(...)`. With this, that
// declares a pointer which nothing uses, and then the handler.
#define catchAssertionHandler(...)   \
  *heddle_unused [[maybe_unused]]{}; \
  ::heddle::detail::catch2::Handler catchAssertionHandler(__VA_ARGS__)

#undef INTERNAL_CATCH_INFO
#define INTERNAL_CATCH_INFO(macro, log)                                        \
  const ::heddle::detail::catch2::Message INTERNAL_CATCH_UNIQUE_NAME(message)( \
      Catch::MessageBuilder(macro, CATCH_INTERNAL_LINEINFO, Catch::ResultWas::Info) << log);

#define HEDDLE_DETAIL_CAPTURE(name, names, ...)                           \
  ::heddle::detail::catch2::Capture name(CATCH_INTERNAL_LINEINFO, names); \
  name.captureValues(0, __VA_ARGS__)
#if defined(CATCH_CAPTURE) && !defined(CATCH_CONFIG_DISABLE)
#undef CATCH_CAPTURE
#define CATCH_CAPTURE(...) \
  HEDDLE_DETAIL_CAPTURE(INTERNAL_CATCH_UNIQUE_NAME(capture), #__VA_ARGS__, __VA_ARGS__)
#elif !defined(CATCH_CONFIG_DISABLE)
#undef CAPTURE
#define CAPTURE(...) \
  HEDDLE_DETAIL_CAPTURE(INTERNAL_CATCH_UNIQUE_NAME(capture), #__VA_ARGS__, __VA_ARGS__)
#endif

#undef INTERNAL_CATCH_SECTION
#define INTERNAL_CATCH_SECTION(...)                                                     \
  if (const ::heddle::detail::catch2::NamedSection INTERNAL_CATCH_UNIQUE_NAME(section){ \
          Catch::SectionInfo(CATCH_INTERNAL_LINEINFO, __VA_ARGS__)})
#undef INTERNAL_CATCH_DYNAMIC_SECTION
#define INTERNAL_CATCH_DYNAMIC_SECTION(...) \
  INTERNAL_CATCH_SECTION((Catch::ReusableStringStream() << __VA_ARGS__).str())

// It takes no macro arguments, since GCC gives all the code in one the same source line.
#define HEDDLE_CHECK ::heddle::detail::catch2::Check{CATCH_INTERNAL_LINEINFO}.run
