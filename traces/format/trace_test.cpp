#include "format/trace.hpp"

#include "format/encoding.hpp"
#include "format/input_error.hpp"
#include "record/record.hpp"
#include "render/text.hpp"
#include "render/words.hpp"
#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

using namespace detail;

constexpr int line_of_second_lock = __LINE__ + 4;
void lock_twice() {
  Mutex mutex("m");
  const std::lock_guard first(mutex);
  const std::lock_guard second(mutex);
}

Trace sample() {
  InProcessRunner runner(
      [] {
        note("chose {} \"\x1b[2J\xff", choose(0, 9));
        plot("depth", 1, 2);
        lock_twice();
      },
      {});
  Symbolizer symbolizer;
  Trace trace = record(runner, {}, {}, symbolizer).trace;
  trace.origin = {
      .kind = "scenario", .name = "n\n", .file = "f.yaml", .text = "t", .with = {{"a", "b"}}};
  trace.seed = UINT64_MAX;
  return trace;
}

TEST_CASE("a deadlock names the user's line, not the standard library's") {
  CHECK_THAT(full_message(sample()),
             says(fmt::format("held by itself at trace_test.cpp:{}", line_of_second_lock)));
}

TEST_CASE("a trace keeps the names of faults, and which operations are steps") {
  Trace trace = sample();
  trace.rules.extra_steps = {.unlocks = true, .racing_accesses = {7, 9}};
  for (const FaultId fault :
       {FaultId::named("disk \"full\""), FaultId(), FaultId::with_only_tag(0)})
    trace.choices.emplace_back(Choice{.kind = ChoiceKind::fault, .value = 1, .bound = 1})
        .set_fault(fault);
  const std::string content = serialize(trace);
  CHECK_THAT(content, says(R"("racy_places":[0,7,9])"));
  CHECK(parse_trace(content, "t").choices == trace.choices);
  CHECK(parse_trace(content, "t").rules.extra_steps == trace.rules.extra_steps);
}

TEST_CASE("a trace reads back as it was written, also with a BOM and CRLF") {
  const std::string content = serialize(parse_trace(serialize(sample()), "t"));
  CHECK(parse_trace(content, "t").choices == sample().choices);
  CHECK(parse_trace(content, "t", Reading::without_events).steps() == sample().events.back().step);
  CHECK(parse_trace(content, "t").seed == UINT64_MAX);
  std::string windows = "\xef\xbb\xbf";
  for (const char letter : content) windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  CHECK(serialize(parse_trace(decode_text(windows, "t"), "t")) == content);
}

TEST_CASE("a trace that is cut off or changed anywhere is refused") {
  const std::string content = serialize(sample());
  const std::size_t last_line = content.rfind("{\"end\"");
  for (std::size_t offset = 0; offset + 1 < content.size(); ++offset) {
    CHECK_THROWS_AS(parse_trace(content.substr(0, offset), "t"), InputError);
    std::string changed = content;
    changed[offset] ^= 1;
    if (offset >= last_line) continue;
    CHECK_THROWS_AS(parse_trace(changed, "t"), InputError);
    CHECK_THROWS_AS(parse_trace(changed, "t", Reading::without_events), InputError);
  }
  CHECK_THROWS_WITH(parse_trace("{\"heddle_trace\": 2}", "t"),
                    says("t:1: this trace has format version 2"));
}

TEST_CASE("users' text stays text") {
  CHECK_THAT(render_story(sample(), {.whole = true}), says("\\x1b[2J") && !says("\x1b"));
  CHECK(shell_word("out/a-b.trace") == "out/a-b.trace");
  CHECK(shell_word("it's $(x)") == "'it'\\''s $(x)'");
  CHECK(shell_word("a\n'\\") == "$'a\\n\\'\\\\'");
}

TEST_CASE("durations are written as people write them") {
  const auto text = [](Clock::duration span) { return duration_text(span.count()); };
  CHECK(text(0s) == "0s");
  CHECK(text(1500us) == "1.5ms");
  CHECK(text(3601s) == "1h1s");
  CHECK(text(90min + 250ms) == "1h30m0.25s");
}

}  // namespace
}  // namespace heddle::testing
