#include <barrier>
#include <condition_variable>
#include <heddle/catch2.hpp>
#include <latch>
#include <mutex>
#include <thread>
#include <vector>

namespace {

// Ordinary code, which knows nothing of heddle.
class Mailbox {
 public:
  void post(int letter) {
    const std::lock_guard lock(mutex_);
    letters_.push_back(letter);
    arrived_.notify_all();
  }
  std::vector<int> collect(std::size_t count) {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [&] { return letters_.size() >= count; });
    return letters_;
  }
  [[nodiscard]] bool empty() const { return letters_.empty(); }  // The bug: no lock.

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<int> letters_;
};

}  // namespace

TEST_CASE("letters arrive in order, from threads and tasks alike") {
  HEDDLE_CHECK([] {
    const int first = heddle::draw(rc::gen::inRange(0, 100));
    Mailbox mailbox;
    heddle::Queue<int> replies;
    const std::jthread sender([&] {
      mailbox.post(first);
      std::this_thread::sleep_for(std::chrono::hours(1));
      mailbox.post(replies.get());
    });
    const heddle::Task replier = heddle::spawn([&] { replies.put(mailbox.collect(1)[0] + 1); });
    REQUIRE(mailbox.collect(2) == std::vector{first, first + 1});
  });
}

TEST_CASE("each run starts with fresh thread-locals") {
  HEDDLE_CHECK([] {
    std::barrier barrier(2);
    const auto work = [&] {
      thread_local std::vector<int> own;
      static const std::vector<int> lazy(3);
      own.push_back(lazy[2]);
      barrier.arrive_and_wait();
      REQUIRE(own.size() == 1);
    };
    const std::jthread other(work);
    work();
  });
}

TEST_CASE("empty can be asked at any time", "[broken]") {
  HEDDLE_CHECK([] {
    Mailbox mailbox;
    const std::jthread sender([&] { mailbox.post(1); });
    heddle::sometimes(mailbox.empty(), "asked first");
  });
}

TEST_CASE("two senders open a latch of three", "[stuck]") {
  HEDDLE_CHECK([] {
    std::latch opened(1);
    std::latch sent(3);
    opened.count_down();
    const std::jthread other([&] { sent.arrive_and_wait(); });
    sent.arrive_and_wait();
  });
}
