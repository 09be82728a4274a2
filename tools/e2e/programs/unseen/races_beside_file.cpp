// Has a data race if the file that its argument names exists.
#include <unistd.h>

#include <thread>

int total;

int main(int count, char** words) {
  if (count != 2 || access(words[1], F_OK) != 0) return 0;
  std::thread first([] { ++total; });
  std::thread second([] { ++total; });
  first.join();
  second.join();
}
