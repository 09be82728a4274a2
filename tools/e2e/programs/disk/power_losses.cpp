// power_losses CASE [fixed] [recover]
//
// Each case has a bug that only a power loss or a failing disk shows, and a mended twin. The
// working folder has "value" with the text "old".
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cstring>
#include <fstream>
#include <iostream>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>

namespace {

bool is_fixed = false;
int promises = 0;

void require(bool holds) { assert(holds); }
void promise() { std::cout << "done\n"; }
bool sync_path(const char* path) { return fsync(open(path, O_RDONLY)) == 0; }

template <class Work>
void twice_at_once(Work work) {
  const std::jthread other(work);
  work();
}

std::string text_of(const char* path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

void put(const char* path, const std::string& text, bool syncs) {
  std::ofstream(path) << text;
  if (syncs) sync_path(path);
}

void replace_value(const std::string& text, bool syncs_data, bool syncs_name) {
  put("value.new", text, syncs_data);
  rename("value.new", "value");
  if (syncs_name) sync_path(".");
}

void check_value() {
  require(text_of("value") == "new" || (text_of("value") == "old" && promises == 0));
}

void unsynced_data() {
  replace_value("new", is_fixed, true);
  promise();
}

void unsynced_name() {
  put("fresh", "new", true);
  if (is_fixed) sync_path(".");
  promise();
}

void wrong_folder() {
  mkdir("folder", 0777);
  sync_path(".");
  put("fresh", "new", true);
  rename("fresh", "folder/fresh");
  sync_path(is_fixed ? "folder" : ".");
  promise();
}

void flag_before_data() {
  const int file = open("mapped", O_RDWR | O_CREAT, 0600);
  require(ftruncate(file, 8192) == 0);
  auto* memory =
      static_cast<char*>(mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  memory[4096] = 'd';
  if (is_fixed) msync(memory + 4096, 1, MS_SYNC);
  memory[0] = 'f';
  msync(memory, 1, MS_SYNC);
}

void check_flag() {
  const std::string text = text_of("mapped");
  require(!text.starts_with('f') || (text.size() > 4096 && text[4096] == 'd'));
}

// A thread that finds a sync in progress takes it to cover its own write too.
void group_commit() {
  const int file = open("value", O_WRONLY | O_APPEND);
  std::mutex syncing;
  const auto commit = [&] {
    require(write(file, "+", 1) == 1);
    std::unique_lock lock(syncing, std::try_to_lock);
    const bool leads = lock.owns_lock();
    if (!leads) lock.lock();
    if (leads || is_fixed) fdatasync(file);
    promise();
  };
  twice_at_once(commit);
}

void log_value() {
  put("log", "new", true);
  sync_path(".");
  promise();
}

void replay_log_in_wrong_order() {
  if (text_of("log") == "new") {
    if (!is_fixed) unlink("log");
    replace_value("new", true, true);
    unlink("log");
  }
  check_value();
}

// Linux has dropped the pages, so the second sync has nothing to write.
void retry_failed_sync() {
  const int file = open("value", O_WRONLY);
  while (pwrite(file, "new", 3, 0) != 3 || fsync(file) != 0) {
    if (!is_fixed && text_of("value") == "new" && fsync(file) == 0) break;
  }
  promise();
}

void ignore_full_disk() {
  std::ofstream file("value.new");
  if (!(file << "new" << std::flush) && is_fixed) return;
  sync_path("value.new");
  rename("value.new", "value");
}

void wait_for_ever_on_stale_lock() {
  while (!is_fixed && access("lock", F_OK) == 0) pause();
}

struct Case {
  void (*work)();
  void (*recover)();
};

const std::map<std::string, Case> cases{
    {"unsynced_data", {unsynced_data, check_value}},
    {"unsynced_name", {unsynced_name, [] { require(promises == 0 || text_of("fresh") == "new"); }}},
    {"wrong_folder",
     {wrong_folder, [] { require(promises == 0 || text_of("folder/fresh") == "new"); }}},
    {"mapped", {flag_before_data, check_flag}},
    {"group_commit",
     {group_commit, [] { require(std::ranges::count(text_of("value"), '+') >= promises); }}},
    {"second_loss", {log_value, replay_log_in_wrong_order}},
    {"io_error", {retry_failed_sync, check_value}},
    {"disk_full", {ignore_full_disk, check_value}},
    {"stale_lock", {[] { mkdir("lock", 0777), rmdir("lock"); }, wait_for_ever_on_stale_lock}},
};

}  // namespace

int main(int count, char** words) {
  const auto has = [&](std::string_view word) {
    return std::count(words, words + count, word) != 0;
  };
  is_fixed = has("fixed");
  for (std::string line; std::getline(std::cin, line);) ++promises;
  (has("recover") ? cases.at(words[1]).recover : cases.at(words[1]).work)();
}
