#include "fiber/stack_pool.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <testing/catch.hpp>

namespace heddle::detail {
namespace {

std::ptrdiff_t count_mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

TEST_CASE("100,000 stacks fit an old Linux's mappings, and an overrun of the last is seen") {
  StackPool pool(std::size_t{64} << 10, false);
  const Stack first = pool.take();
  Stack last;
  for (int count = 1; count < 100'000; ++count) last = pool.take();
  CHECK(count_mappings() < 20'000);
  CHECK(!pool.was_overrun(first));
  CHECK(!pool.was_overrun(last));
  *(last.data() - 100) = std::byte{1};
  CHECK(pool.was_overrun(last));
  CHECK(!pool.was_overrun(last));
}

}  // namespace
}  // namespace heddle::detail
