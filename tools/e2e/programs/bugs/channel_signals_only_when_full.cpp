// A receiver signals a sender only when it takes from a full channel. With two senders
// asleep, two quick receives wake just one, and the other stays asleep although there is room.
// expect: deadlock
#include <pthread.h>
#include <cassert>
#include <deque>

constexpr unsigned capacity = 2;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t has_room = PTHREAD_COND_INITIALIZER;
pthread_cond_t has_item = PTHREAD_COND_INITIALIZER;
std::deque<int> items;

void put(int item) {
  pthread_mutex_lock(&mutex);
  while (items.size() == capacity) pthread_cond_wait(&has_room, &mutex);
  items.push_back(item);
  pthread_cond_signal(&has_item);
  pthread_mutex_unlock(&mutex);
}

int take() {
  pthread_mutex_lock(&mutex);
  while (items.empty()) pthread_cond_wait(&has_item, &mutex);
  int item = items.front();
  items.pop_front();
#ifdef FIXED
  pthread_cond_signal(&has_room);
#else
  if (items.size() == capacity - 1) pthread_cond_signal(&has_room);
#endif
  pthread_mutex_unlock(&mutex);
  return item;
}

void* sender(void* item) {
  put(*static_cast<int*>(item));
  return nullptr;
}

int main() {
  put(1);
  put(2);
  int late_items[2] = {3, 4};
  pthread_t senders[2];
  for (int i = 0; i < 2; ++i) pthread_create(&senders[i], nullptr, sender, &late_items[i]);
  int total = 0;
  for (int i = 0; i < 4; ++i) total += take();
  for (pthread_t thread : senders) pthread_join(thread, nullptr);
  assert(total == 10);
}
