// Asio and Beast. A case's name starts with its verdict, unless it passes.
#include <utility>  // Asio needs it first.

// Boost 1.74 does not know that Clang has coroutines.
#ifdef __clang__
#define BOOST_ASIO_HAS_CO_AWAIT 1
#define BOOST_ASIO_HAS_STD_COROUTINE 1
#define BOOST_ASIO_HAS_STD_INVOKE_RESULT 1
#endif

#include <array>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>

#include "../cases.hpp"

namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using Error = boost::system::error_code;
using Word = std::array<char, 4>;

constexpr Word ping{'p', 'i', 'n', 'g'};

struct Service {
  asio::io_context io;
  tcp::acceptor acceptor{io, {asio::ip::address_v4::loopback(), 0}};
  tcp::endpoint address = acceptor.local_endpoint();
};

// An echo, and an idle timer that closes the connection an hour later.
void callbacks(bool reads_whole) {
  Service service;
  tcp::socket server(service.io);
  tcp::socket client(service.io);
  asio::steady_timer idle(service.io);
  Word request{};
  Word reply{};
  const auto echo = [&](Error error, std::size_t) {
    assert(!error);
    asio::write(server, asio::buffer(request));
    idle.expires_after(1h);
    idle.async_wait([&](Error) { server.close(); });
  };
  service.acceptor.async_accept(server, [&](Error) {
    reads_whole ? asio::async_read(server, asio::buffer(request), echo)
                : server.async_read_some(asio::buffer(request), echo);
  });
  tcp::resolver resolver(service.io);
  resolver.async_resolve("localhost", std::to_string(service.address.port()),
                         [&](Error, const tcp::resolver::results_type& found) {
                           asio::connect(client, found);
                           asio::write(client, asio::buffer(ping));
                           asio::async_read(
                               client, std::array{asio::buffer(reply), asio::buffer(request)},
                               [](Error error, std::size_t size) {
                                 assert(error == asio::error::eof && size == ping.size());
                               });
                         });
  const auto began = std::chrono::steady_clock::now();
  service.io.run();
  assert(reply == ping && std::chrono::steady_clock::now() - began >= 1h);
}

// Two clients add to one total, on three threads.
void several_threads(bool has_strand) {
  Service service;
  const asio::any_io_executor executor =
      has_strand ? asio::any_io_executor(asio::make_strand(service.io)) : service.io.get_executor();
  std::size_t total = 0;
  const auto serve = [&](tcp::socket socket) -> asio::awaitable<void> {
    Word word{};
    const std::size_t size =
        co_await asio::async_read(socket, asio::buffer(word), asio::use_awaitable);
    total += size;
  };
  const auto accept = [&]() -> asio::awaitable<void> {
    for (int each = 0; each < 2; ++each) {
      tcp::socket socket = co_await service.acceptor.async_accept(asio::use_awaitable);
      asio::co_spawn(executor, serve(std::move(socket)), asio::detached);
    }
  };
  const auto visit = [&]() -> asio::awaitable<void> {
    tcp::socket socket(service.io);
    co_await socket.async_connect(service.address, asio::use_awaitable);
    co_await asio::async_write(socket, asio::buffer(ping), asio::use_awaitable);
  };
  asio::co_spawn(service.io, accept(), asio::detached);
  for (int each = 0; each < 2; ++each) asio::co_spawn(service.io, visit(), asio::detached);
  const auto run = [&] { service.io.run(); };
  together(run, run, run);
  assert(total == 2 * ping.size());
}

void stopped_by_a_signal() {
  Service service;
  asio::signal_set signals(service.io, SIGTERM);
  signals.async_wait([&](Error, int) { service.acceptor.close(); });
  service.acceptor.async_accept([](Error error, tcp::socket) { assert(error); });
  together([&] { service.io.run(); }, [] { kill(getpid(), SIGTERM); });
}

// Two requests are sent at once. What a read takes beyond its own request stays in the buffer.
void pipelined_requests(bool keeps_buffer) {
  Service service;
  const auto serve = [&]() -> asio::awaitable<void> {
    beast::tcp_stream stream(co_await service.acceptor.async_accept(asio::use_awaitable));
    for (beast::flat_buffer buffer;;) {
      http::request<http::string_body> request;
      stream.expires_after(1h);
      if (!keeps_buffer) buffer.clear();
      co_await http::async_read(stream, buffer, request, asio::use_awaitable);
      http::response<http::string_body> response(http::status::ok, request.version(),
                                                 request.body());
      response.prepare_payload();
      http::write(stream.socket(), response);
    }
  };
  asio::co_spawn(service.io, serve(), asio::detached);
  const auto ask = [&] {
    asio::io_context io;
    tcp::socket socket(io);
    socket.connect(service.address);
    const std::string head = "POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\n";
    asio::write(socket, asio::buffer(head + "one" + head + "two"));
    beast::flat_buffer buffer;
    for (const char* body : {"one", "two", ""}) {
      http::response<http::string_body> response;
      Error error;
      http::read(socket, buffer, response, error);
      assert(response.body() == body && (!error || *body == '\0'));
    }
  };
  together([&] { service.io.run(); }, ask);
}

}  // namespace

Cases cases() {
  return {{"callbacks", [] { callbacks(true); }},
          {"assert_by_reading_some", [] { callbacks(false); }},
          {"coroutines_on_a_strand", [] { several_threads(true); }},
          {"data_race_without_a_strand", [] { several_threads(false); }},
          {"signal", stopped_by_a_signal},
          {"beast", [] { pipelined_requests(true); }},
          {"assert_by_dropping_the_buffer", [] { pipelined_requests(false); }}};
}
