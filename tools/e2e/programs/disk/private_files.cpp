// Each case changes files in its own way. The working folder has "real" with the text "old", the
// directory "folder", and "large", which is 20 GiB of nothing.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cassert>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

void require(bool holds) { assert(holds); }

template <class Work>
void twice_at_once(Work work) {
  const std::jthread other(work);
  work();
}

std::string text_of(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

char* map(const char* path, int flags, std::size_t size, int protection) {
  void* memory = mmap(nullptr, size, protection, MAP_SHARED, open(path, flags), 0);
  require(memory != MAP_FAILED);
  return static_cast<char*>(memory);
}

void streams() {
  require(text_of("real") == "old" && !fs::exists("new"));
  std::ofstream("real", std::ios::app) << "er";
  std::FILE* file = std::fopen("new", "w+");
  std::fprintf(file, "%s", text_of("real").c_str());
  std::fclose(file);
  require(text_of("new") == "older");
  // It is still in its buffer when the program exits.
  std::fputs("last", std::fopen("unflushed", "w"));
  std::ofstream("/dev/null") << "nothing";
  require(static_cast<bool>(std::ofstream("/dev/stdout") << "something"));
}

void filesystem() {
  fs::create_directories("folder/a/b");
  fs::copy_file("real", "folder/a/b/copy");
  fs::create_symlink("a/b/copy", "folder/link");
  fs::copy("folder", "twin", fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  fs::rename("folder", "moved");
  require(fs::remove_all("moved") == 5 && fs::remove("real"));
  fs::current_path("twin/a");
  require(fs::canonical("../link") == fs::current_path() / "b/copy" &&
          text_of("/proc/self/cwd/b/copy") == "old");
  require(fs::space(".").available > 1 << 30);
}

void mappings() {
  const char* reader = map("real", O_RDONLY, 3, PROT_READ);
  require(pwrite(open("real", O_WRONLY), "O", 1, 0) == 1 && reader[0] == 'O');
  char* writer = map("real", O_RDWR, 3, PROT_READ | PROT_WRITE);
  fs::resize_file("real", 9000);
  writer = static_cast<char*>(mremap(writer, 3, 9000, MREMAP_MAYMOVE));
  writer[1] = writer[8999] = 'L';
  require(reader[1] == 'L' && munmap(writer, 9000) == 0 && text_of("real").ends_with('L'));
}

void large_file() {
  constexpr off_t size = off_t{20} << 30;
  std::array<char, 2> bytes{'?', '?'};
  require(map("large", O_RDWR, size, PROT_READ)[size / 2] == 0);
  require(pread(open("large", O_RDONLY), bytes.data(), 2, size - 1) == 1 && bytes[0] == 0);
}

void change_in_large_file() {
  std::array<char, 2> bytes{};
  const int file = open("large", O_RDWR);
  require(pwrite(file, "x", 1, 1 << 30) == 1 && pread(file, bytes.data(), 2, 1 << 30) == 2 &&
          bytes[0] == 'x');
}

// heddle compares how long each run sleeps, which here depends on all that must repeat.
void what_repeats() {
  std::string folder = "/tmp/heddle-XXXXXX";
  std::string all = mkdtemp(folder.data());
  for (int count = 0; count < 9; ++count) {
    std::string name = folder + "/XXXXXX";
    require(mkstemp(name.data()) >= 0);
    std::this_thread::sleep_for(1s);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    struct stat status {};
    require(stat(entry.path().c_str(), &status) == 0 && status.st_mtime < std::time(nullptr));
    all += entry.path().string() + std::to_string(status.st_ino + status.st_mtime);
  }
  std::array<char, 8> random{};
  require(read(open("/dev/urandom", O_RDONLY), random.data(), random.size()) == 8 &&
          std::tmpfile() != nullptr);
  std::this_thread::sleep_for(std::hash<std::string>()(all.append(random.data(), random.size())) %
                              1000000 * 1us);
}

void count_under_lock(bool locks) {
  static int counted = 0;
  const auto count = [locks] {
    const int file = open("real", O_RDWR);
    require(!locks || flock(file, LOCK_EX) == 0);
    if (locks) ++counted;
    const std::string text = text_of("real");
    std::ofstream("real") << text << '+';
    close(file);
  };
  twice_at_once(count);
  require(text_of("real") == "old++" && counted == (locks ? 2 : 0));
}

void file_orders_threads() {
  static int shared = 0;
  const std::jthread writer([] {
    shared = 1;
    std::ofstream("ready").flush();
  });
  while (!fs::exists("ready")) std::this_thread::yield();
  require(shared == 1);
}

void shared_stream() {
  std::FILE* file = std::fopen("log", "w");
  const auto log = [file] { require(std::fputs("line\n", file) >= 0 && std::fflush(file) == 0); };
  twice_at_once(log);
  require(text_of("log") == "line\nline\n");
}

void socket_in_new_folder() {
  fs::create_directory("run");
  const sockaddr_un address{AF_UNIX, "run/socket"};
  const sockaddr_un moved{AF_UNIX, "moved/socket"};
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  require(bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
          listen(listener, 1) == 0);
  fs::rename("run", "moved");
  require(fs::is_socket("moved/socket"));
  require(connect(socket(AF_UNIX, SOCK_STREAM, 0), reinterpret_cast<const sockaddr*>(&moved),
                  sizeof moved) == 0);
}

void copied_library() {
  fs::copy_file("libplugin.so", "folder/copy.so");
  void* library = dlopen("folder/copy.so", RTLD_NOW);
  require(library != nullptr && reinterpret_cast<int (*)()>(dlsym(library, "answer"))() == 42);
}

void side_doors() {
  require(syscall(SYS_creat, "raw", 0600) >= 0 && syscall(SYS_unlink, "real") == 0);
  const std::string large = "/proc/self/fd/" + std::to_string(open("large", O_PATH));
  require(open(large.c_str(), O_WRONLY | O_TRUNC) >= 0 && fs::file_size("large") == 0);
  require(creat(("/proc/self/root" + fs::current_path().string() + "/rooted").c_str(), 0600) >= 0 &&
          fs::exists("rooted"));
}

void lost_update_leaves_folder() {
  if (fs::exists("db")) std::this_thread::yield();
  fs::create_directory("db");
  std::atomic<int> count{0};
  const auto add = [&] { count = count + 1; };
  twice_at_once(add);
  require(count == 2);
  fs::remove("db");
}

void write_without_end() {
  for (std::ofstream file("endless");;) file << std::string(1 << 16, 'x');
}

const std::map<std::string, void (*)()> cases{
    {"streams", streams},
    {"filesystem", filesystem},
    {"mappings", mappings},
    {"large_file", large_file},
    {"change_in_large_file", change_in_large_file},
    {"what_repeats", what_repeats},
    {"locked_update", [] { count_under_lock(true); }},
    {"file_orders_threads", file_orders_threads},
    {"shared_stream", shared_stream},
    {"socket_in_new_folder", socket_in_new_folder},
    {"copied_library", copied_library},
    {"side_doors", side_doors},
    {"assert_after_unlocked_update", [] { count_under_lock(false); }},
    {"assert_leaves_folder", lost_update_leaves_folder},
    {"crash_after_changes", [] { mappings(), std::abort(); }},
    {"deadlock_on_own_lock",
     [] { flock(open("real", O_RDONLY), LOCK_EX), flock(open("real", O_RDONLY), LOCK_SH); }},
    {"uncontrolled_without_end", write_without_end},
    {"uncontrolled_execve", [] { execl("/bin/rm", "rm", "real", nullptr); }},
};

}  // namespace

int main(int /*count*/, char** words) { cases.at(words[1])(); }
