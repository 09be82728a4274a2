// A client asks again when no answer comes, and the server does not notice that it is a repeat.
#include <cstdio>
#include <heddle/heddle.hpp>
#include <ostream>

using namespace std::chrono_literals;

struct Message {
  int request;
  int amount;
};

void showValue(const Message& message, std::ostream& out) {
  out << "request " << message.request << ", amount " << message.amount;
}

void serve(heddle::Network<Message>::Endpoint server) {
  int total = 0;
  while (const auto message = server.receive()) {
    total += message->amount;
    server.send("client", {message->request, total});
  }
}

int add(heddle::Network<Message>::Endpoint client, int request, int amount) {
  while (true) {
    client.send("server", {request, amount});
    while (const auto answer = client.receive_for(1s)) {
      if (answer->request == request) return answer->amount;
    }
  }
}

void two_additions() {
  heddle::Network<Message> network;
  const heddle::Node server("server", [&] { serve(network["server"]); });
  heddle::Linearizable<int> history;
  for (const int amount : {5, 7}) {
    history.call(
        fmt::format("add {}", amount), [&] { return add(network["client"], amount, amount); },
        [amount](int& total) { return total += amount; });
  }
}

int main() {
  const heddle::Report report =
      heddle::check(two_additions, {.name = "retry", .faults = {{"drop"}}});
  std::fputs(report.text.c_str(), stdout);
  return report.passed() ? 0 : 1;
}
