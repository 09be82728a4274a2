// What including heddle adds to the time that a test file takes to compile.
#include "benchmarks/measure.hpp"

namespace heddle::bench {
namespace {

Workload compiling_with(const char* definition) {
  const std::string root = sources + "../../";
  return [=](std::uint64_t times) {
    for (; times != 0; --times) {
      start({HEDDLE_CXX, "-std=c++20", "-g", "-c", "-o", "/dev/null", definition,
             "-I" + root + "sim/include", "-I" + root + "properties/include",
             "-I" + root + "tools/testing/include", sources + "peers/small_test.cpp"});
    }
  };
}

}  // namespace

void compiling() {
  compare("compiling a test file",
          {{"with heddle", compiling_with("-DWITH_HEDDLE")},
           {"with only Catch2 and RapidCheck", compiling_with("-DWITHOUT")}});
}

}  // namespace heddle::bench
