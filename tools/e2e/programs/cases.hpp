// A program made of named cases. Its argument says which one to run.
#pragma once

#undef NDEBUG
#include <cassert>
#include <chrono>
#include <map>
#include <string>
#include <thread>

using namespace std::chrono_literals;
using Cases = std::map<std::string, void (*)()>;

/// Runs each function in a thread of its own, and waits for them all.
template <class... Functions>
void together(Functions... functions) {
  std::thread threads[]{std::thread(functions)...};
  for (std::thread& thread : threads) thread.join();
}

Cases cases();

int main(int count, char** words) {  // NOLINT(misc-definitions-in-headers)
  assert(count == 2);
  cases().at(words[1])();
}
