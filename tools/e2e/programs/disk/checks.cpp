// Checks with private files. The last must fail.
#include <sys/mman.h>

#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <heddle/heddle.hpp>
#include <thread>

namespace {

void append(bool reads_first) {
  std::string text;
  if (reads_first) std::ifstream("db/log") >> text;
  std::ofstream("db/log", reads_first ? std::ios::out : std::ios::app) << text << '+';
}

void two_appends(bool reads_first) {
  // The C library reads its time zone in the first run only.
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  localtime_r(&now, &parts);
  heddle::require(std::filesystem::create_directory("db"), "fresh");
  std::thread other(append, reads_first);
  append(reads_first);
  other.join();
  heddle::require(std::filesystem::file_size("db/log") == 2, "both");
}

void leave_mapping() {
  std::FILE* file = std::fopen("mapped", "w+");
  heddle::require(mmap(nullptr, 1, PROT_READ, MAP_SHARED, fileno(file), 0) != MAP_FAILED, "mapped");
  std::fclose(file);
}

}  // namespace

int main() {
  const heddle::Options options{.runs = 2000, .seed = 1, .private_files = true};
  for (void (*body)() : {+[] { two_appends(false); }, leave_mapping, +[] { two_appends(true); }})
    std::fputs(heddle::check(body, options).summary.c_str(), stdout);
}
