// Nodes that are whole machines. It makes each check, or the one that is named, and prints the
// reports.
#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <heddle/atomic.hpp>
#include <heddle/check.hpp>
#include <heddle/node.hpp>
#include <heddle/on_exit.hpp>
#include <heddle/partition.hpp>
#include <heddle/require.hpp>
#include <heddle/task.hpp>
#include <mutex>
#include <shared_mutex>
#include <thread>

#define EXPECT(condition) \
  heddle::require(condition, "expected", "line {}: {}", __LINE__, #condition)

namespace {

using namespace std::chrono_literals;
using heddle::Clock;
using heddle::Node;
using heddle::settle;
using heddle::sometimes;

constexpr std::uint16_t port = 80;

sockaddr_in address_of(const char* host) {
  const addrinfo hints{0, AF_INET, SOCK_STREAM, 0, 0, nullptr, nullptr, nullptr};
  addrinfo* found = nullptr;
  EXPECT(getaddrinfo(host, std::to_string(port).c_str(), &hints, &found) == 0);
  const sockaddr_in address = *reinterpret_cast<sockaddr_in*>(found->ai_addr);
  freeaddrinfo(found);
  return address;
}

/// These two give the socket, or a negative error.
int bound_to(const char* host, int type = SOCK_STREAM) {
  const sockaddr_in address = address_of(host);
  const int own = socket(AF_INET, type, 0);
  if (bind(own, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return -errno;
  listen(own, 16);
  return own;
}

int dial(const char* host, int type = SOCK_STREAM) {
  const sockaddr_in address = address_of(host);
  const int own = socket(AF_INET, type, 0);
  return connect(own, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? own
                                                                                        : -errno;
}

void say(int file, std::string_view text) {
  EXPECT(write(file, text.data(), text.size()) == std::ssize(text));
}

/// What one read gives, or the name of its error.
std::string hear(int socket, int flags = 0) {
  std::array<char, 64> bytes{};
  const ssize_t count = recv(socket, bytes.data(), bytes.size(), flags);
  return count >= 0 ? std::string(bytes.data(), count) : strerrorname_np(errno);
}

std::string text_of(const char* path) {
  std::ifstream file(path);
  return file ? std::string(std::istreambuf_iterator<char>(file), {}) : "missing";
}

void echo() {
  for (const int listener = bound_to("0.0.0.0");;) {
    std::thread([client = accept(listener, nullptr, nullptr)] {
      for (std::string text; !(text = hear(client)).empty() && text[0] != 'E';) say(client, text);
    }).detach();
  }
}

void addresses() {
  const auto introduce = [] {
    EXPECT(bound_to("10.9.9.9") == -EADDRNOTAVAIL);
    const int listener = bound_to("0.0.0.0");
    sockaddr_in peer{};
    socklen_t size = sizeof peer;
    const int client = accept(listener, reinterpret_cast<sockaddr*>(&peer), &size);
    std::array<char, 32> name{};
    gethostname(name.data(), name.size());
    say(client, std::string(name.data()) + " greets " + inet_ntoa(peer.sin_addr));
  };
  const Node a("a", {}, introduce);
  const Node b("b", {.address = "192.168.1.2"}, introduce);
  const Node shy("shy", {}, [] { bound_to("127.0.0.1"); });
  settle();
  EXPECT(a.address() == "10.0.0.1" && shy.address() == "10.0.0.2");
  EXPECT(dial("shy") == -ECONNREFUSED && dial("localhost") == -ECONNREFUSED);
  EXPECT(hear(dial("a")) == "a greets 10.255.255.254");
  Node("c", {}, [] { EXPECT(hear(dial("192.168.1.2")) == "b greets 10.0.0.3"); }).join();
}

void own_descriptors_and_files() {
  int number = -1;
  Node a("a", {}, [&] { say(number = open("own", O_CREAT | O_WRONLY, 0600), "a's"); });
  a.join();
  Node("b", {}, [&] {
    EXPECT(write(number, "b", 1) == -1 && errno == EBADF && text_of("own") == "missing");
    EXPECT(socket(AF_INET, SOCK_STREAM, 0) == number);
  }).join();
  EXPECT(access("own", F_OK) != 0);
}

void crash_and_restart() {
  for (const bool has_power : {false, true}) {
    heddle::Atomic<int> beats{0};
    heddle::Atomic<int> destructors{0};
    Node server("server", {}, [&] {
      const heddle::OnExit cleanup([&] { ++destructors; });
      const std::jthread heart([&] {
        for (const heddle::OnExit own([&] { ++destructors; });; ++beats) sleep(1);
      });
      echo();
    });
    settle();
    const int client = dial("server");
    heddle::sleep_for(3500ms);
    has_power ? server.kill() : server.crash();
    EXPECT(hear(client) == (has_power ? "" : "ECONNRESET") && dial("server") == -ECONNREFUSED);
    heddle::sleep_for(1min);
    EXPECT(beats == 3 && destructors == 0 && !server.is_up());
    server.restart();
    settle();
    const int again = dial("server");
    say(again, "hello");
    EXPECT(hear(again) == "hello" && server.restarts() == 1);
  }
}

/// What the second boot finds of a file that the first has synced in part.
std::string after_crash(const char* disk, void (Node::*crash)(), bool syncs_folder) {
  std::string found;
  bool is_first = true;
  Node node("node", {.disk = disk}, [&] {
    if (!std::exchange(is_first, false)) {
      found = text_of("log");
      EXPECT(flock(open("lock", O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB) == 0);
      std::fflush(nullptr);
      return;
    }
    std::FILE* log = std::fopen("log", "w");
    say(fileno(log), "synced");
    fsync(fileno(log));
    if (syncs_folder) fsync(open(".", O_RDONLY));
    say(fileno(log), " written");
    std::fputs(" buffered", log);
    flock(open("lock", O_CREAT | O_RDWR, 0600), LOCK_EX);
  });
  node.join();
  (node.*crash)();
  node.restart();
  node.join();
  return found;
}

void disks() {
  EXPECT(after_crash("posix", &Node::kill, false) == "synced written");
  const std::string kept = after_crash("posix", &Node::crash, true);
  EXPECT(kept.starts_with("synced") && kept.size() <= 14);
  sometimes(kept == "synced", "a write is lost");
  sometimes(kept == "synced written", "a write survives");
  sometimes(after_crash("posix", &Node::crash, false) == "missing", "a name is lost");
  EXPECT(after_crash("ext4", &Node::crash, false).starts_with("synced"));
}

void shared_locks() {
  static std::mutex mutex;
  std::shared_mutex shared;
  std::once_flag once;
  pthread_mutex_t awaited = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&awaited);
  Node node("node", {}, [&] {
    const std::jthread waiter([&] { pthread_mutex_lock(&awaited); });
    const std::lock_guard lock(mutex);
    const std::shared_lock share(shared);
    std::call_once(once, pause);
  });
  settle();
  const std::jthread early([&] { const std::lock_guard lock(mutex); });
  node.crash();
  const std::scoped_lock both(mutex, shared);
  bool is_initialised = false;
  std::call_once(once, [&] { is_initialised = true; });
  EXPECT(is_initialised && pthread_mutex_unlock(&awaited) == 0);
  pthread_mutex_destroy(&awaited);
}

void partitions() {
  const Node server("server", {}, echo);
  settle();
  const int client = dial("server");
  heddle::partition_one_way("server", "main");
  say(client, "late");
  heddle::sleep_for(10min);
  EXPECT(hear(client, MSG_DONTWAIT) == "EAGAIN");
  heddle::heal();
  EXPECT(hear(client) == "late");

  const int probing = dial("server");
  for (const int on = 1; const auto& [level, name] : {std::pair<int, int>{SOL_SOCKET, SO_KEEPALIVE},
                                                      {IPPROTO_TCP, TCP_KEEPIDLE},
                                                      {IPPROTO_TCP, TCP_KEEPINTVL}})
    setsockopt(probing, level, name, &on, sizeof on);
  heddle::partition("server", "main");
  const Clock::time_point start = Clock::now();
  say(client, "lost");
  EXPECT(hear(probing) == "ETIMEDOUT" && Clock::now() - start == 10s);
  EXPECT(dial("server") == -ETIMEDOUT && Clock::now() - start == 137s);
  EXPECT(hear(client) == "ETIMEDOUT" && Clock::now() - start == 924s);
}

void datagrams() {
  std::string got;
  const Node sink("sink", {}, [&] {
    for (const int own = bound_to("sink", SOCK_DGRAM);;) got += hear(own);
  });
  settle();
  const int out = dial("sink", SOCK_DGRAM);
  say(out, "a");
  say(out, "b");
  heddle::partition("sink", "main");
  say(out, "c");
  heddle::sleep_for(1s);
  settle();
  EXPECT(got.find('c') == std::string::npos);
  for (const char* seen : {"ab", "ba", "b", "aab"}) sometimes(got == seen, seen);
}

void paused() {
  Node server("server", {}, echo);
  settle();
  const Clock::time_point start = Clock::now();
  server.pause(5s);
  const int client = dial("server");
  say(client, "there?");
  EXPECT(hear(client) == "there?" && Clock::now() - start == 5s);
}

void signals() {
  static heddle::Atomic<int> alarms;
  alarms = 0;
  std::signal(SIGALRM, [](int) { ++alarms; });
  const Node quiet("quiet", {}, [] { EXPECT(sleep(100) == 0); });
  Node ticking("ticking", {}, [] {
    const itimerval each_second{{1, 0}, {1, 0}};
    setitimer(ITIMER_REAL, &each_second, nullptr);
    while (true) pause();
  });
  EXPECT(usleep(3'500'000) == 0);
  ticking.kill();
  sleep(200);
  EXPECT(alarms == 3);
}

void wait_for_timer() {
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  const itimerspec twice{{5, 0}, {5, 0}};
  timerfd_settime(timer, 0, &twice, nullptr);
  for (std::uint64_t count = 0, round = 0; round < 2; ++round) EXPECT(read(timer, &count, 8) == 8);
}

void wait_for_bytes() {
  const int own = bound_to("0.0.0.0", SOCK_DGRAM);
  const timeval limit{10, 0};
  setsockopt(own, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  hear(own);
}

void wait_on_condition() {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable().wait_until(lock, std::chrono::system_clock::now() + 10s,
                                       [] { return false; });
}

/// Every way to wait for ten seconds takes that long by the node's own clock.
void drift() {
  Node("node", {}, [] {
    const std::array<void (*)(), 6> waits{[] { sleep(10); },
                                          [] { poll(nullptr, 0, 10'000); },
                                          [] { heddle::sleep_for(10s); },
                                          wait_for_timer,
                                          wait_for_bytes,
                                          wait_on_condition};
    for (const auto wait : waits) {
      const auto own_start = std::chrono::steady_clock::now();
      const Clock::time_point start = Clock::now();
      wait();
      const auto own = std::chrono::steady_clock::now() - own_start;
      const auto truly = Clock::now() - start;
      EXPECT(own >= 10s && own < 10s + 10ns && truly > 9900ms && truly < 10102ms);
      sometimes(truly < 9950ms, "fast");
      sometimes(truly > 10050ms, "slow");
    }
  }).join();
}

void jumps() {
  const auto offset = [] {
    return std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
  };
  Node("node", {}, [&] {
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < 20; ++round) {
      const auto now = offset();
      EXPECT(now >= -2h && now <= 2h);
      sometimes(now > 0s, "ahead");
      sometimes(now < 0s, "back");
      sleep(1);
    }
    EXPECT(std::chrono::steady_clock::now() - start == 20s);
  }).join();
  EXPECT(offset() == 0s);
}

void own_fault_keeps_its_meaning() {
  const auto start = std::chrono::system_clock::now();
  for (int round = 0; round < 20; ++round) {
    sometimes(heddle::fault("clock_jump"), "it strikes");
    EXPECT(std::chrono::system_clock::now() == start);
  }
}

/// Each boot holds 8 MiB and a real descriptor, and adds to a static that must stay whole.
void memory() {
  constexpr std::size_t size = std::size_t{4} << 20;
  static auto* const kept = new std::vector<std::string>;
  Node node("node", {}, [] {
    const std::vector<std::vector<char>> block(1, std::vector<char>(size));
    auto* mapped = static_cast<char*>(
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (std::size_t offset = 0; offset < size; offset += 4096) mapped[offset] = 1;
    EXPECT(std::fopen("/proc/self/status", "r") != nullptr);
    kept->emplace_back(100, 'k');
    pause();
  });
  settle();
  node.restart();
  settle();
  for (const std::string& text : *kept) EXPECT(text.front() == 'k' && text.back() == 'k');
}

void many_crashes() {
  Node server("server", {}, echo);
  for (int round = 0; round < 300; ++round) {
    settle();
    const int client = dial("server");
    say(client, "x");
    EXPECT(hear(client) == "x");
    close(client);
    server.restart();
  }
}

/// It never syncs, so only a power loss shows the bug.
void unsynced_counter() {
  int promised = 0;
  Node("node", {}, [&] {
    int count = 0;
    std::ifstream("count") >> count;
    heddle::require(count >= promised, "durable");
    for (; count < 5; promised = count, sleep(1)) {
      std::ofstream("next") << ++count;
      std::rename("next", "count");
    }
  }).join();
}

void taken_address() {
  const Node a("a", {}, [] {});
  const Node b("b", {.address = a.address()}, [] {});
}

void nested_node() {
  Node("outer", {}, [] { Node("inner", [] {}); }).join();
}

struct Case {
  const char* name;
  void (*body)();
  std::vector<heddle::Fault> faults{};
  std::uint64_t runs = 100;
};

}  // namespace

int main(int count, char** words) {
  const std::vector<Case> cases{
      {"addresses", addresses},
      {"own_descriptors_and_files", own_descriptors_and_files},
      {"crash_and_restart", crash_and_restart},
      {"disks", disks},
      {"shared_locks", shared_locks},
      {"partitions", partitions},
      {"datagrams", datagrams, {{"drop"}, {"duplicate"}, {"net_delay"}}, 500},
      {"paused", paused},
      {"signals", signals},
      {"drift", drift, {{"clock_drift"}}},
      {"jumps", jumps, {{"clock_jump"}}},
      {"own_fault_keeps_its_meaning", own_fault_keeps_its_meaning, {{"clock_jump"}}},
      {"memory", memory, {}, 150},
      {"many_crashes", many_crashes, {}, 3},
      {"unsynced_counter", unsynced_counter, {{"*"}}, 1000},
      {"taken_address", taken_address},
      {"nested_node", nested_node}};
  for (const Case& each : cases) {
    if (count > 1 && std::strcmp(words[1], each.name) != 0) continue;
    const heddle::Options options{
        .runs = each.runs, .seed = 1, .name = each.name, .faults = each.faults};
    std::fputs(heddle::check(each.body, options).text.c_str(), stdout);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("peak: %ld MiB, next descriptor: %d\n", usage.ru_maxrss >> 10, dup(0));
}
