// A reader takes it for granted that one call brings a whole request.
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cassert>
#include <string>
#include <thread>

std::string read_request(int socket) {
  std::string text(64, '\0');
  text.resize(static_cast<std::size_t>(recv(socket, text.data(), text.size(), 0)));
  return text;
}

int main() {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  std::thread client([&] { send(ends[1], "GET /\n", 6, 0); });
  const std::string request = read_request(ends[0]);
  client.join();
  assert(request == "GET /\n");
}
