#include "format/trace.hpp"

#include <boost/crc.hpp>

#include "base/rng.hpp"
#include "format/columns.hpp"
#include "format/compression.hpp"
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
             says(fmt::format("at trace_test.cpp:{}, held by itself", line_of_second_lock)));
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
  CHECK_THROWS_WITH(parse_trace("{\"heddle_trace\": 3}", "t"),
                    says("t:1: this trace has format version 3"));
}

/// The sample, with every optional key, and with steps added until it has so many.
Trace sample_of_length(std::uint64_t steps) {
  Trace trace = parse_trace(serialize(sample()), "t");
  trace.origin.program = "/opt/sim";
  trace.shrinking_cut_short = true;
  trace.tasks.push_back({"other", UINT64_MAX});
  trace.calls = {{1, "read", "3", 1, 2, true}, {0, "write 4", "", 2, 0, false}};
  trace.culprits.push_back({1, "writes", {"a.cpp:1", ""}, 0, {"f at a.cpp:1", "main"}, 2});
  trace.choices.emplace_back(Choice{.kind = ChoiceKind::fault, .value = 1, .bound = 1})
      .set_fault(FaultId::named("drop"));
  trace.choices.push_back({.kind = ChoiceKind::value, .value = UINT64_MAX, .bound = UINT64_MAX});
  for (std::uint64_t step = trace.steps() + 1; step <= steps; ++step) {
    const auto task = static_cast<TaskId>(step % 3 % 2);
    trace.choices.push_back({ChoiceKind::step, Op::load, Switch::preempted, 0, task, step % 5, 1});
    // Most steps have no event, to keep the test short.
    if (step % 16 != 0) continue;
    const auto time = static_cast<Nanos>(step * step);
    trace.events.push_back({true,
                            false,
                            step,
                            time,
                            task,
                            fmt::format("load \"é\" {}", step),
                            {"a.cpp:2", "f.yaml:3"},
                            step % 3 == 0 ? step - 1 : 0});
    trace.events.push_back({false,
                            step % 7 == 0,
                            step,
                            time,
                            1 - task,
                            "sent",
                            {},
                            0,
                            static_cast<EventRole>(step % event_role_names.size()),
                            step % 9});
    trace.plots[0].points.emplace_back(step, static_cast<double>(step) / 3);
  }
  return trace;
}

TEST_CASE("only a trace of 100,000 steps or more is packed, and that loses nothing") {
  const Trace longest = sample_of_length(fewest_packed_steps - 1);
  const std::string plain = serialize(longest);
  CHECK(plain.starts_with(R"({"heddle_trace":1,)"));
  CHECK(plain.find(R"({"packed")") == std::string::npos);

  Trace trace = longest;
  trace.choices.push_back({});
  const std::string packed = serialize(trace);
  CHECK(packed.starts_with(R"({"heddle_trace":2,)"));
  CHECK(packed.size() < plain.size() / 20);
  CHECK(parse_trace(packed, "t", Reading::without_events).choices == trace.choices);
  Trace read = parse_trace(packed, "t");
  read.choices.pop_back();
  CHECK((serialize(read) == plain));
}

/// With the last line that `lines` need.
std::string with_checksum(const std::string& lines) {
  boost::crc_32_type checksum;
  for (const char letter : lines) {
    if (letter != '\n') checksum.process_byte(static_cast<unsigned char>(letter));
  }
  return fmt::format("{}{{\"end\":true,\"crc32\":{}}}\n", lines, checksum.checksum());
}

/// A short trace in which the first `from` has become `to`.
Trace edited(std::string_view from, std::string_view to) {
  std::string content = serialize(sample_of_length(40));
  content.erase(content.rfind("{\"end\""));
  return parse_trace(with_checksum(content.replace(content.find(from), from.size(), to)), "t");
}

TEST_CASE(
    "roles, messages, calls and the stacks of accesses are kept, and nonsense in them is not") {
  const Trace trace = edited("", "");
  CHECK((trace.shrinking_cut_short && trace.origin.program == "/opt/sim"));
  CHECK((trace.calls[0].is_unexplained && trace.calls[0].result == "3"));
  CHECK((trace.calls[0].returned == 2 && trace.calls[1].returned == 0));
  CHECK((trace.culprits.back().frames.size() == 2 && trace.culprits.back().step == 2));
  CHECK((trace.events.back().role == EventRole::crash && trace.events.back().message == 5));

  CHECK_THROWS_WITH(edited(R"("role":"crash")", R"("role":"x")"), says("\"role\" is unknown"));
  CHECK_THROWS_WITH(edited(R"("message":5)", R"("message":-5)"), says("the wrong type"));
  CHECK_THROWS_WITH(edited(R"("unexplained":true)", R"("unexplained":1)"), says("the wrong type"));
  CHECK_THROWS_WITH(edited(R"("calls":[{"task":1)", R"("calls":[{"task":2)"), says("out of range"));
  CHECK_THROWS_WITH(edited(R"("frames":[)", R"("frames":[1,)"), says("the wrong type"));
  CHECK(edited(R"("step":2,"frames")", R"("step":41,"frames")").culprits.back().step == 0);
  const Trace late = edited(R"("began":1,)", R"("began":99,)");
  CHECK((late.calls[0].began == 40 && late.calls[0].returned == 40));
  CHECK_THAT(full_message(late), says("held by itself"));
}

TEST_CASE("a damaged line of format 2 is named") {
  std::string start = serialize(sample());
  start.erase(start.find("{\"failure\""));
  start.replace(start.find('1'), 1, "2");
  const auto packed = [](const std::string& line, std::size_t size) {
    return fmt::format(R"({{"packed":"x","size":{},"deflate":"{}"}})", size,
                       compress_to_text(line + '\n'));
  };
  const std::string step =
      R"("shapes":[{"choice":"step","task":0,"bound":0,"op":"start","object":0}])";
  const std::string event = R"({"event":"step","step":0,"time":0,"task":0,"text":"","code":")";
  std::string rows = "0";
  std::string texts = "\"\"";
  for (int doubling = 0; doubling < 12; ++doubling) {
    rows += ',' + rows;
    texts += ',' + texts;
  }
  const std::vector<std::pair<std::string, std::string>> cases{
      {packed("{}", 2), "cannot be unpacked"},
      {packed("{}", 4), "cannot be unpacked"},
      {packed("{}", 1 << 30), "\"size\" is out of range"},
      {packed("{]", 3), "is not JSON"},
      {R"({"packed":"x","size":3,"deflate":"////"})", "cannot be unpacked"},
      {R"({"choices":[1],)" + step + '}', "a shape that is not listed"},
      {R"({"choices":[0],"task":[1],)" + step + '}', "\"task\" is out of range"},
      {R"({"choices":[0],"value":[],)" + step + '}', "the wrong length"},
      {R"({"values":[1]})", "before any plot"},
      {fmt::format(R"({{"events":[0],"text":[""],"time":[-1],"shapes":[{}"}}]}})", event),
       "\"time\" is out of range"},
      {fmt::format(R"({{"events":[{}],"text":[{}],"shapes":[{}{}"}}]}})", rows, texts, event,
                   std::string(1 << 19, 'x')),
       "more than 2 GiB"}};
  for (const auto& [line, cause] : cases) {
    CHECK_THROWS_WITH(parse_trace(with_checksum(start + line + '\n'), "t"),
                      says("t:3: the trace is damaged") && says(cause));
  }
}

TEST_CASE("compressed bytes come back, whatever their length and their order") {
  std::string bytes;
  for (std::uint64_t size = 0; size < 200'000; size += 1 + size / 8) {
    while (bytes.size() < size)
      bytes += static_cast<char>(derive(1, bytes.size()) % (size % 2 == 0 ? 256 : 3));
    CHECK((decompress_text(compress_to_text(bytes), size) == bytes));
    const std::string same(size, 'x');
    CHECK((decompress_text(compress_to_text(same), size) == same));
  }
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
