// A cluster in which each node sends two others a heartbeat ten times a second, for a minute.
//
// usage: PROGRAM network|tcp quiet|faulty NODES RUNS
#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <heddle/heddle.hpp>
#include <list>
#include <thread>

namespace {

using namespace std::chrono_literals;

constexpr int rounds = 600;
constexpr auto period = 100ms;

void over_network(int count) {
  heddle::Network<int> network;
  std::list<heddle::Node> nodes;
  for (int id = 0; id < count; ++id) {
    nodes.emplace_back(std::to_string(id), [&, id] {
      const auto own = network[std::to_string(id)];
      const std::array peers{std::to_string((id + 1) % count), std::to_string((id + 2) % count)};
      for (int round = 0; round < rounds; ++round) {
        for (const std::string& peer : peers) own.send(peer, round);
        for (const auto end = heddle::Clock::now() + period; own.receive_until(end);) {
        }
      }
    });
  }
  for (heddle::Node& node : nodes) node.join();
}

void send_over_tcp(int id, int count) {
  constexpr std::uint32_t first_address = 0x0a00'0001;
  sockaddr_in address{AF_INET, htons(80), {}, {}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  heddle::require(bind(listener, generic, sizeof address) == 0 && listen(listener, 2) == 0,
                  "binds");
  sleep(1);
  std::array<int, 2> out{};
  for (int peer = id; int& each : out) {
    address.sin_addr.s_addr = htonl(first_address + static_cast<std::uint32_t>(++peer % count));
    each = socket(AF_INET, SOCK_STREAM, 0);
    heddle::require(connect(each, generic, sizeof address) == 0, "connects");
  }
  std::array<pollfd, 2> in{};
  for (pollfd& each : in) each = {accept(listener, nullptr, nullptr), POLLIN, 0};
  std::array<char, 64> bytes{};
  for (int round = 0; round < rounds; ++round) {
    for (const int each : out)
      heddle::require(write(each, bytes.data(), bytes.size()) > 0, "sends");
    std::this_thread::sleep_for(period);
    poll(in.data(), in.size(), 0);
    for (const pollfd& each : in)
      heddle::require(each.revents == 0 || read(each.fd, bytes.data(), bytes.size()) > 0, "reads");
  }
}

void over_tcp(int count) {
  std::list<heddle::Node> nodes;
  for (int id = 0; id < count; ++id)
    nodes.emplace_back(std::to_string(id), heddle::Node::Machine(),
                       [=] { send_over_tcp(id, count); });
  for (heddle::Node& node : nodes) node.join();
}

}  // namespace

int main(int count, char** words) {
  if (count != 5) return 2;
  const std::vector<std::string> arguments(words + 1, words + count);
  const bool uses_tcp = arguments[0] == "tcp";
  heddle::Options options{.runs = std::stoull(arguments[3]), .seed = 1, .out = "", .faults = {}};
  if (arguments[1] == "faulty") {
    options.faults = {{"net_delay"}};
    if (!uses_tcp)
      options.faults = {{"delay"}, {"drop"}, {"duplicate"}, {"reorder"}, {"partition"}};
  }
  const auto body = [&] { (uses_tcp ? over_tcp : over_network)(std::stoi(arguments[2])); };
  return options.runs == 0 || heddle::check(body, options).passed() ? 0 : 1;
}
