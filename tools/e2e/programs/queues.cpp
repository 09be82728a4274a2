// Lock-free queues from Debian, used rightly and wrongly.
#include <concurrentqueue/blockingconcurrentqueue.h>
#include <readerwriterqueue/readerwriterqueue.h>

#include <boost/lockfree/queue.hpp>
#include <boost/lockfree/spsc_queue.hpp>
#include <boost/lockfree/stack.hpp>

#include "cases.hpp"

namespace {

/// Two items from each producer, all taken by one consumer.
template <class Put, class Take>
void traffic(int producers, Put put, Take take) {
  const auto produce = [&] {
    put(1);
    put(2);
  };
  int sum = 0;
  together(
      produce,
      [&] {
        if (producers == 2) produce();
      },
      [&] {
        for (int left = 2 * producers; left > 0; --left) sum += take();
      });
  assert(sum == 3 * producers);
}

template <class Queue, int producers>
void moodycamel_queue() {
  Queue queue;
  traffic(
      producers, [&](int item) { queue.enqueue(item); },
      [&] {
        int item = 0;
        queue.wait_dequeue(item);
        return item;
      });
}

template <class Queue, int producers>
void boost_queue() {
  Queue queue(8);
  traffic(
      producers, [&](int item) { queue.push(item); },
      [&] {
        int item = 0;
        while (!queue.pop(item)) std::this_thread::yield();
        return item;
      });
}

void shared_token() {
  moodycamel::BlockingConcurrentQueue<int> queue;
  const moodycamel::ProducerToken token(queue);
  traffic(
      2, [&](int item) { queue.enqueue(token, item); },
      [&] {
        int item = 0;
        queue.wait_dequeue(item);
        return item;
      });
}

}  // namespace

Cases cases() {
  using Single = moodycamel::BlockingReaderWriterQueue<int>;
  return {{"concurrentqueue", moodycamel_queue<moodycamel::BlockingConcurrentQueue<int>, 2>},
          {"readerwriterqueue", moodycamel_queue<Single, 1>},
          {"boost_queue", boost_queue<boost::lockfree::queue<int>, 2>},
          {"boost_stack", boost_queue<boost::lockfree::stack<int>, 2>},
          {"boost_spsc", boost_queue<boost::lockfree::spsc_queue<int>, 1>},
          {"misused_concurrentqueue", shared_token},
          {"misused_readerwriterqueue", moodycamel_queue<Single, 2>},
          {"misused_boost_spsc", boost_queue<boost::lockfree::spsc_queue<int>, 2>}};
}
