#include <heddle/heddle.hpp>

#include "benchmarks/measure.hpp"
#include "benchmarks/workloads.hpp"

namespace heddle::bench {
namespace {

struct Primitives {
  using Mutex = heddle::Mutex;
  using Condition = ConditionVariable;
  template <class Function>
  static Task start(Function function) {
    return spawn("task", function);
  }
};

}  // namespace

Workload natively(void (*body)()) {
  return [body](std::uint64_t runs) {
    for (std::uint64_t run = 0; run < runs; ++run) body();
  };
}

Workload checked(void (*body)(), const char* strategy) {
  return [=](std::uint64_t runs) {
    const Report report = check(body, {.runs = runs, .seed = 1, .strategy = strategy, .out = ""});
    if (!report.passed() || report.runs != runs) throw std::logic_error(report.text);
  };
}

void speed() {
  std::vector<Contender> buffers{{"real threads", natively(buffer<RealThreads>)},
                                 {"heddle, random", checked(buffer<Primitives>, "random")},
                                 {"heddle, auto", checked(buffer<Primitives>, "auto")}};
#ifdef HEDDLE_PLAIN
  for (const std::string strategy : {"random", "auto"}) {
    buffers.push_back({"plain threads with races, " + strategy, [=](std::uint64_t runs) {
                         start({HEDDLE_BIN "bench-plain", strategy, std::to_string(runs)});
                       }});
  }
  compare("tiny, as a whole program",
          {{"started anew", natively([] { start({HEDDLE_BIN "bench-small"}); })},
           {"heddle exec", [](std::uint64_t runs) {
              start({HEDDLE_BIN "heddle", "exec", "--out", "", "--runs", std::to_string(runs), "--",
                     HEDDLE_BIN "bench-small-exec"});
            }}});
#endif
  compare("buffer", buffers);
  compare("tiny", {{"real threads", natively(tiny<RealThreads>)},
                   {"heddle, random", checked(tiny<Primitives>, "random")},
                   {"heddle, auto", checked(tiny<Primitives>, "auto")}});
}

}  // namespace heddle::bench
