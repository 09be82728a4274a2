// with_leveldb write|recover|reopen [unsynced]
//
// Puts enough for the background thread to write tables and compact them, and prints a line after
// each put. Recovery must find them all.
#include <leveldb/db.h>

#include <cassert>
#include <cstdio>
#include <iostream>
#include <memory>
#include <string>

namespace {

constexpr int puts_made = 24;

std::string value_of(int number) { return std::string(20'000, static_cast<char>('a' + number)); }

void require(const leveldb::Status& status) {
  if (!status.ok()) std::cerr << status.ToString() << '\n';
  assert(status.ok());
}

std::unique_ptr<leveldb::DB> open_database() {
  leveldb::Options options;
  options.create_if_missing = true;
  options.write_buffer_size = 64 << 10;
  options.compression = leveldb::kNoCompression;
  leveldb::DB* database = nullptr;
  require(leveldb::DB::Open(options, "db", &database));
  return std::unique_ptr<leveldb::DB>(database);
}

}  // namespace

int main(int count, char** words) {
  const std::string mode = words[1];
  std::unique_ptr<leveldb::DB> database = open_database();
  int promised = mode == "reopen" ? puts_made : 0;
  if (mode != "recover") {
    leveldb::WriteOptions options;
    options.sync = count == 2;
    for (int number = 0; number < puts_made; ++number) {
      require(database->Put(options, std::to_string(number * 7 % puts_made), value_of(number)));
      std::puts("put");
    }
  }
  if (mode == "reopen") {
    database.reset();
    database = open_database();
  }
  for (std::string line; mode == "recover" && std::getline(std::cin, line);) ++promised;
  for (int number = 0; number < promised; ++number) {
    std::string value;
    require(database->Get({}, std::to_string(number * 7 % puts_made), &value));
    assert(value == value_of(number));
  }
}
