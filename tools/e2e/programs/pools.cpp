// spdlog's asynchronous logger and Asio's thread pool, used rightly and wrongly.
#include <spdlog/async.h>
#include <spdlog/sinks/base_sink.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>

#include "cases.hpp"

namespace {

template <class Mutex>
class Tally final : public spdlog::sinks::base_sink<Mutex> {
 public:
  int lines = 0;

 private:
  void sink_it_(const spdlog::details::log_msg& /*message*/) override { ++lines; }
  void flush_() override {}
};

template <class Mutex>
void logging() {
  const auto sink = std::make_shared<Tally<Mutex>>();
  {
    const auto pool = std::make_shared<spdlog::details::thread_pool>(2, 2);
    const auto logger = std::make_shared<spdlog::async_logger>("test", sink, pool);
    const auto log = [&] {
      logger->info("one");
      logger->info("{}", 2);
    };
    together(log, log);
  }
  assert(sink->lines == 4);
}

template <bool stranded>
void posting() {
  boost::asio::thread_pool pool(2);
  const auto strand = boost::asio::make_strand(pool);
  int total = 0;
  for (int job = 0; job < 4; ++job) {
    const auto add = [&] { ++total; };
    stranded ? boost::asio::post(strand, add) : boost::asio::post(pool, add);
  }
  pool.join();
  assert(total == 4);
}

void timer() {
  boost::asio::thread_pool pool(1);
  boost::asio::steady_timer timer(pool, 1s);
  timer.async_wait([](auto) {});
  pool.join();
}

}  // namespace

Cases cases() {
  return {{"spdlog", logging<std::mutex>},
          {"asio", posting<true>},
          {"misused_spdlog", logging<spdlog::details::null_mutex>},
          {"misused_asio", posting<false>},
          {"asio_timer", timer}};
}
