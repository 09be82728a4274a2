// Sockets inside instrumented checks. It prints the report of each.
#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <heddle/check.hpp>
#include <heddle/require.hpp>
#include <heddle/task.hpp>
#include <thread>

namespace {

/// Leaves its sockets open, as a failed run does.
void exchange() {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  auto writer = heddle::spawn([&] { heddle::require(write(ends[1], "ab", 2) == 2, "writes"); });
  std::array<char, 2> bytes{};
  const ssize_t got = read(ends[0], bytes.data(), bytes.size());
  writer.join();
  heddle::require(got == 2, "whole");
}

std::array<int, 2> lasting{-1, -1};

void pass_token() {
  char token = 0;
  heddle::require(read(lasting[0], &token, 1) == 1, "takes");
  std::this_thread::yield();
  heddle::require(write(lasting[1], &token, 1) == 1, "gives");
}

void make_token() {
  heddle::require(pipe(lasting.data()) == 0 && write(lasting[1], "t", 1) == 1, "makes");
}

void share_token() {
  const std::jthread other(pass_token);
  pass_token();
}

// The C library tries a daemon, but only now and then.
void look_up_user() { heddle::require(getpwuid(0) != nullptr, "finds"); }

void print(const heddle::Report& report) { std::fputs(report.text.c_str(), stdout); }

}  // namespace

int main() {
  print(heddle::check(exchange, {.seed = 1, .name = "in pieces", .out = ""}));
  print(heddle::check(exchange, {.seed = 1, .name = "without faults", .out = "", .faults = {}}));
  print(heddle::check(make_token, {.runs = 1, .name = "a pipe is made", .out = ""}));
  print(heddle::check(share_token, {.seed = 1, .name = "the pipe outlives its run", .out = ""}));
  print(heddle::check(look_up_user, {.runs = 200, .name = "a user is looked up", .out = ""}));
}
