// cpp-httplib, as Debian builds it. A case's name starts with its verdict, unless it passes.
#include <httplib.h>

#include <atomic>

#include "../cases.hpp"

namespace {

void count_visits(bool adds_at_once) {
  httplib::Server server;
  std::atomic<int> visits{0};
  server.new_task_queue = [] { return new httplib::ThreadPool(2); };
  server.Post("/visit", [&](const httplib::Request& request, httplib::Response& response) {
    adds_at_once ? ++visits : visits = visits + 1;
    response.set_content(request.body, "text/plain");
  });
  const int port = server.bind_to_any_port("127.0.0.1");
  std::thread listener([&] { server.listen_after_bind(); });
  const auto visit = [port] {
    const httplib::Result result =
        httplib::Client("localhost", port).Post("/visit", "hello", "text/plain");
    assert(result && result->body == "hello");
  };
  together(visit, visit);
  server.stop();
  listener.join();
  assert(visits == 2);
}

}  // namespace

Cases cases() {
  return {{"visits", [] { count_visits(true); }},
          {"assert_by_a_lost_update", [] { count_visits(false); }}};
}
