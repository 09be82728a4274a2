// An order is confirmed before it is on the disk.
#include <fcntl.h>
#include <unistd.h>

#include <cassert>
#include <fstream>
#include <iostream>
#include <string>

void take_order(const std::string& order) {
  const int log = open("orders", O_WRONLY | O_APPEND);
  if (write(log, order.data(), order.size()) > 0) std::cout << "confirmed" << std::endl;
  fsync(log);
  close(log);
}

int main(int argc, char** /*argv*/) {
  if (argc == 1) return take_order("tea"), 0;
  std::string promise;
  std::string order;
  std::cin >> promise;
  std::ifstream("orders") >> order;
  assert(promise != "confirmed" || order == "tea");
}
