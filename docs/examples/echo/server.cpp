// A server that answers each line with its length, and a test of it. Nothing here knows of heddle.
#include <utility>  // Asio 1.22 needs it first.

#include <asio.hpp>
#include <cassert>
#include <memory>
#include <string>
#include <thread>

using asio::ip::tcp;

class Session : public std::enable_shared_from_this<Session> {
 public:
  explicit Session(tcp::socket socket) : socket_(std::move(socket)) {}

  void read_line() {
    asio::async_read_until(socket_, asio::dynamic_buffer(input_), '\n',
                           [self = shared_from_this()](asio::error_code error, std::size_t size) {
                             if (!error) self->answer(size);
                           });
  }

 private:
  void answer(std::size_t size) {
    input_.erase(0, size);
    output_ = std::to_string(size - 1) + '\n';
    const auto next = [self = shared_from_this()](asio::error_code error, std::size_t) {
      if (!error) self->read_line();
    };
#ifdef FIXED
    asio::async_write(socket_, asio::buffer(output_), next);
#else
    socket_.async_write_some(asio::buffer(output_), next);
#endif
  }

  tcp::socket socket_;
  std::string input_;
  std::string output_;
};

int main() try {
  asio::io_context io;
  tcp::acceptor acceptor(io, {asio::ip::address_v4::loopback(), 0});
  const tcp::endpoint address = acceptor.local_endpoint();
  acceptor.async_accept([](asio::error_code error, tcp::socket socket) {
    if (!error) std::make_shared<Session>(std::move(socket))->read_line();
  });
  const std::jthread server([&] { io.run(); });

  asio::io_context client_io;
  tcp::socket client(client_io);
  client.connect(address);
  asio::write(client, asio::buffer(std::string("hello, world\n")));
  std::string reply;
  asio::read_until(client, asio::dynamic_buffer(reply), '\n');
  assert(reply == "12\n");
} catch (const std::exception&) {
  return 1;
}
