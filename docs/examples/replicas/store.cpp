// Each value has a version. A call first learns the newest from a majority, and then stores that,
// or its successor, on a majority. Any two majorities share a replica, so no call misses an earlier
// one, as long as no replica forgets what it has acknowledged.
#include "store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <asio/ip/tcp.hpp>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <sstream>
#include <thread>

namespace store {
namespace {

using asio::ip::tcp;
using namespace std::chrono_literals;

constexpr unsigned short port = 7000;

struct Record {
  int version = 0;
  int value = 0;
  auto operator<=>(const Record&) const = default;
};

// One request and its answer, on a connection of their own.
std::optional<Record> ask(const std::string& host, const std::string& verb, const std::string& key,
                          Record record, std::chrono::seconds patience) {
  tcp::iostream stream;
  stream.expires_after(patience);
  stream.connect(host, std::to_string(port));
  stream << verb << ' ' << key << ' ' << record.version << ' ' << record.value << std::endl;
  stream >> record.version >> record.value;
  return stream.get() == '\n' ? std::optional(record) : std::nullopt;
}

void sync(const char* path) {
  const int file = open(path, O_RDONLY);
  if (file < 0 || fsync(file) != 0) std::abort();
  close(file);
}

class Replica {
 public:
  explicit Replica(Config config) : config_(std::move(config)) {
    std::filesystem::create_directory("data");
    sync(".");
    sync("data");
  }

  void answer(tcp::socket socket) {
    tcp::iostream stream(std::move(socket));
    std::string verb;
    std::string key;
    Record given;
    stream >> verb >> key >> given.version >> given.value;
    if (stream.get() != '\n') return;
    const std::optional<Record> result =
        verb == "merge" ? merge(key, given) : coordinate(key, verb == "put", given.value);
    if (result) stream << result->version << ' ' << result->value << std::endl;
  }

 private:
  // Keeps the newer of its own record and the given one, and returns that.
  Record merge(const std::string& key, Record given) {
    const std::lock_guard lock(mutex_);
    Record own;
    std::ifstream("data/" + key) >> own.version >> own.value;
    if (given <= own) return own;
    std::ofstream("data/.new") << given.version << ' ' << given.value << '\n';
    sync("data/.new");
    std::filesystem::rename("data/.new", "data/" + key);
    if (config_.syncs_folder) sync("data");  // Until then, a power loss can undo the rename.
    return given;
  }

  std::optional<Record> coordinate(const std::string& key, bool writes, int value) {
    std::optional<Record> theirs;
    for (const std::string& peer : config_.peers) {
      if (!theirs) theirs = ask(peer, "merge", key, {}, 1s);
    }
    if (!theirs) return std::nullopt;
    Record newest = merge(key, *theirs);
    if (writes) merge(key, newest = {newest.version + 1, value});
    int copies = 1;
    for (const std::string& peer : config_.peers)
      copies += ask(peer, "merge", key, newest, 1s) ? 1 : 0;
    return copies >= 2 ? std::optional(newest) : std::nullopt;
  }

  Config config_;
  std::mutex mutex_;
};

}  // namespace

void serve(const Config& config) {
  Replica replica(config);
  asio::io_context context;
  tcp::acceptor acceptor(context, {tcp::v4(), port});
  while (true) std::thread(&Replica::answer, &replica, acceptor.accept()).detach();
}

bool put(const std::string& host, const std::string& key, int value) {
  return ask(host, "put", key, {0, value}, 5s).has_value();
}

std::optional<int> get(const std::string& host, const std::string& key) {
  const std::optional<Record> record = ask(host, "get", key, {}, 5s);
  return record ? std::optional(record->value) : std::nullopt;
}

}  // namespace store
