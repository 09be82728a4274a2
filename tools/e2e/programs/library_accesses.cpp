// Accesses that the C and C++ libraries make. A case whose name begins with race_ has a data race,
// one with freed_ a use after free, and any other is sound.
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <future>
#include <iomanip>
#include <iostream>
#include <list>
#include <mutex>
#include <set>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "cases.hpp"

// Not static, so that the compiler can assume nothing of them.
char shared[64] = "17 old words";
char other[64] = "a longer new text";
volatile std::size_t some_size = 32;
volatile long sink;
int payload;

namespace {

/// Runs `use` while another thread changes the start of `shared`.
template <class Use>
void while_written(Use use) {
  together(use, [] { shared[0] = '2'; });
}

template <class Use>
void while_read(Use use) {
  together(use, [] { sink = static_cast<unsigned char>(shared[0]); });
}

void log_lines(std::ostream& out, bool locks) {
  std::mutex mutex;
  const auto write = [&] {
    std::unique_lock lock(mutex, std::defer_lock);
    if (locks) lock.lock();
    out << "line " << 1 << ' ' << 2.5 << std::string(40, 'x') << std::endl;
  };
  together(write, write, write);
}

/// Publishes `payload` by writing to `out`, and takes it after reading from `in`.
void hand_over(int in, int out) {
  fcntl(in, F_SETFL, O_NONBLOCK);
  together(
      [=] {
        payload = 1;
        const std::uint64_t one = 1;
        sink = write(out, &one, sizeof one);
      },
      [=] {
        for (std::uint64_t got = 0; read(in, &got, sizeof got) < 0;) usleep(100);
        assert(payload == 1);
      });
}

char* freed_text() {
  char* volatile text = strdup(other);
  std::free(text);
  return text;  // NOLINT(clang-analyzer-unix.Malloc)
}

}  // namespace

Cases cases() {
  return {
      {"race_strcpy", [] { while_read([] { std::strcpy(shared, other); }); }},
      {"race_strcpy_of_literal", [] { while_read([] { std::strcpy(shared, "a literal"); }); }},
      {"race_strcat", [] { while_written([] { std::strcat(shared, "!"); }); }},
      {"race_strlen", [] { while_written([] { sink = static_cast<long>(std::strlen(shared)); }); }},
      {"race_strcmp", [] { while_written([] { sink = std::strcmp(shared, "1") == 0; }); }},
      {"race_strchr", [] { while_written([] { sink = std::strchr(shared, 'w') != nullptr; }); }},
      {"race_memcmp", [] { while_written([] { sink = std::memcmp(shared, other, 16) == 0; }); }},
      {"race_builtin_memcpy", [] { while_read([] { __builtin_memcpy(shared, other, 48); }); }},
      {"race_builtin_memset", [] { while_read([] { __builtin_memset(shared, 0, 48); }); }},
      {"race_checked_memcpy",
       [] { while_read([] { __builtin___memcpy_chk(shared, other, 48, sizeof shared); }); }},
      {"race_snprintf", [] { while_read([] { std::snprintf(shared, some_size, "%d", 3); }); }},
      {"race_printed_text",
       [] {
         while_written([] { std::snprintf(other, some_size, "%.1f %*d %.9s", 1.0, 2, 3, shared); });
       }},
      {"race_sscanf", [] { while_read([] { std::sscanf("1 b", "%d %9s", &payload, shared); }); }},
      {"race_strtol", [] { while_written([] { sink = std::strtol(shared, nullptr, 10); }); }},
      {"race_qsort",
       [] {
         while_read([] { std::qsort(shared, 4, 1, [](const void*, const void*) { return 0; }); });
       }},
      {"race_read",
       [] { while_read([] { sink = read(open("/dev/zero", O_RDONLY), shared, some_size); }); }},
      {"race_writev",
       [] {
         while_written([] {
           const iovec parts[]{{other, 4}, {shared, 4}};
           sink = writev(open("/dev/null", O_WRONLY), parts, 2);
         });
       }},
      {"race_std_copy",
       [] {
         std::vector<int> table(2000, 1);
         const std::vector<int> fresh(2000, 2);
         together([&] { std::copy(fresh.begin(), fresh.end(), table.begin()); },
                  [&] { table[1500] = 7; });
       }},
      {"race_vector_copy",
       [] {
         std::vector<int> table(100, 1);
         together([&] { sink = std::vector<int>(table)[5]; }, [&] { table[5] = 7; });
       }},
      {"race_string_copy",
       [] {
         std::string text(100, 'a');
         together([&] { sink = static_cast<unsigned char>(std::string(text)[5]); },
                  [&] { text[5] = 'b'; });
       }},
      {"race_string_append",
       [] {
         std::string text(100, 'a');
         together([&] { sink = static_cast<unsigned char>(std::string("b").append(text)[5]); },
                  [&] { text[5] = 'b'; });
       }},
      {"race_string_stream",
       [] {
         std::ostringstream log;
         log_lines(log, false);
       }},
      {"race_string_stream_text",
       [] {
         std::stringstream log;
         together([&] { log << 1; }, [&] { sink = static_cast<long>(log.str().size()); });
       }},
      {"race_set_search",
       [] {
         std::set<int> numbers{1, 2, 3};
         together([&] { numbers.insert(4); }, [&] { sink = static_cast<long>(numbers.count(5)); });
       }},
      {"race_list_walk",
       [] {
         std::list<int> numbers{1, 2};
         together([&] { numbers.push_back(3); },
                  [&] { sink = *std::next(numbers.begin(), 2) == 3; });
       }},
      {"race_other_eventfd",
       [] {
         const int unread = eventfd(0, 0);
         const int ready = eventfd(1, 0);
         together(
             [=] {
               payload = 1;
               eventfd_write(unread, 1);
             },
             [=] {
               sleep(1);
               eventfd_t count = 0;
               eventfd_read(ready, &count);
               sink = payload;
             });
       }},
      {"freed_strlen", [] { sink = static_cast<long>(std::strlen(freed_text())); }},
      {"freed_printed", [] { std::snprintf(shared, some_size, "[%s]", freed_text()); }},
      {"freed_std_copy",
       [] {
         const char* text = freed_text();
         std::copy(text, text + some_size, shared);
       }},
      {"neighbouring_bytes",
       [] {
         together([] { std::snprintf(shared, some_size, "%.2s", other); },
                  [] { shared[3] = other[2] = 'x'; });
       }},
      {"locked_string_stream",
       [] {
         std::ostringstream log;
         log_lines(log, true);
       }},
      {"standard_streams",
       [] {
         log_lines(std::cout, false);
         log_lines(std::cerr, false);
       }},
      {"streams_share_a_locale",
       [] {
         const std::locale locale(std::locale::classic(), new std::numpunct<char>);
         const auto format = [&] {
           std::stringstream text;
           text.imbue(locale);
           text << std::boolalpha << true << std::setw(9) << "a" << 1.5 << std::endl;
           std::string line;
           std::getline(text, line);
         };
         together(format, format);
       }},
      {"errors_share_their_text",
       [] {
         auto* error = new std::runtime_error(std::string(50, 'e'));
         const auto look = [](std::runtime_error* own) {
           assert(std::strlen(own->what()) == 50);
           delete own;
         };
         together([=, copy = new std::runtime_error(*error)] { look(copy); }, [=] { look(error); });
       }},
      {"exception_from_future",
       [] {
         const std::shared_future<void> result =
             std::async(std::launch::async, [] { throw std::runtime_error(other); }).share();
         const auto take = [result] {
           try {
             result.get();
           } catch (const std::runtime_error& error) {
             assert(std::string(error.what()) == other);
           }
         };
         together(take, take);
       }},
      {"promise_outlives_future",
       [] {
         std::promise<void> promise;
         together([done = promise.get_future().share()] { done.wait(); },
                  [&] { std::promise<void>(std::move(promise)).set_value(); });
       }},
      {"static_text",
       [] {
         const auto copy = [] {
           static const std::string text = std::string(other) + other;
           assert(std::string(text).size() == 2 * std::strlen(other));
         };
         together(copy, copy);
       }},
      {"weak_pointer",
       [] {
         auto owner = std::make_shared<int>(1);
         std::weak_ptr<int> watcher = owner;
         std::thread thread([watcher] {
           if (const auto locked = watcher.lock()) assert(*locked == 1);
         });
         owner.reset();
         watcher.reset();
         thread.join();
       }},
      {"pipe_orders",
       [] {
         int ends[2];
         sink = pipe(ends);
         hand_over(ends[0], ends[1]);
       }},
      {"socket_orders",
       [] {
         int ends[2];
         socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
         hand_over(ends[0], ends[1]);
       }},
      {"eventfd_orders",
       [] {
         const int counter = eventfd(0, 0);
         hand_over(counter, dup(counter));
       }},
  };
}
