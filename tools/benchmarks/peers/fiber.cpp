// The workloads on Boost.Fiber, with pooled stacks. Arguments: NAME RUNS.
#include <boost/fiber/condition_variable.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/mutex.hpp>
#include <boost/fiber/pooled_fixedsize_stack.hpp>
#include <string>

#include "benchmarks/workloads.hpp"

namespace {

struct Fibers {
  using Mutex = boost::fibers::mutex;
  using Condition = boost::fibers::condition_variable;
  template <class Function>
  static boost::fibers::fiber start(Function function) {
    static boost::fibers::pooled_fixedsize_stack stacks;
    return {std::allocator_arg, stacks, function};
  }
};

}  // namespace

int main(int count, char** words) {
  using namespace heddle::bench;
  if (count != 3) return 2;
  const auto workload = words[1] == std::string("buffer") ? buffer<Fibers> : tiny<Fibers>;
  for (std::uint64_t runs = std::stoull(words[2]); runs != 0; --runs) workload();
  return 0;
}
