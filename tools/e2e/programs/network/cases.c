/* Descriptors and signals, with threads that block. A case's name starts with its verdict, unless
 * it passes. Those whose names end in "natively" pass without heddle too. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

#include "../c_cases.h"

static const long long second = 1000000000;
static int ends[2];
static int shared;
static char big[300000];
static struct sockaddr_in address;
static volatile sig_atomic_t handled;
static atomic_int count_of_signals;
static _Atomic pthread_t handled_by;

static long long now(void) { return nanoseconds_on(CLOCK_MONOTONIC); }
static void make_pair(void) { assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0); }

static int listen_anywhere(int backlog) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  socklen_t size = sizeof address;
  address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  assert(bind(listener, (struct sockaddr*)&address, size) == 0 && listen(listener, backlog) == 0);
  assert(getsockname(listener, (struct sockaddr*)&address, &size) == 0);
  return listener;
}

static int connect_to_address(int client) {
  return connect(client, (struct sockaddr*)&address, sizeof address);
}

static void make_connection(void) {
  const int listener = listen_anywhere(1);
  assert(connect_to_address(ends[0] = socket(AF_INET, SOCK_STREAM, 0)) == 0);
  ends[1] = accept(listener, NULL, NULL);
}

static void note_signal(int number) {
  handled_by = pthread_self();
  count_of_signals += number != 0;
}
static void set_flag(int number) { handled = number; }

static void handle(int number, void (*handler)(int), int flags) {
  const struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
  assert(sigaction(number, &action, NULL) == 0);
}

static sigset_t block(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  pthread_sigmask(SIG_BLOCK, &set, NULL);
  return set;
}

static void* write_big(void* unused) {
  assert(write(ends[1], big, sizeof big) == sizeof big);
  close(ends[1]);
  return unused;
}

static void* read_byte(void* unused) {
  char byte = 0;
  return read(ends[0], &byte, 1) < 0 ? (void*)(long)errno : unused;
}

static void big_writes_natively(void) {
  for (int kind = 0; kind < 3; ++kind) {
    kind == 0 ? assert(pipe(ends) == 0) : kind == 1 ? make_pair() : make_connection();
    for (size_t index = 0; index < sizeof big; index += 997) big[index] = (char)index;
    const pthread_t writer = start(write_big, NULL);
    static char part[50000];
    size_t total = 0;
    for (ssize_t got; (got = read(ends[0], part, sizeof part)) > 0; total += (size_t)got)
      assert(memcmp(part, big + total, (size_t)got) == 0);
    assert(total == sizeof big);
    join(writer);
  }
}

static void an_edge_follows_every_short_write_natively(void) {
  make_connection();
  const int poller = epoll_create1(0);
  struct epoll_event event = {EPOLLOUT | EPOLLET, {0}};
  epoll_ctl(poller, EPOLL_CTL_ADD, ends[1], &event);
  for (size_t sent = 0; sent < 2000;) {
    assert(epoll_wait(poller, &event, 1, -1) == 1);
    const ssize_t size = send(ends[1], big, 2000 - sent, MSG_DONTWAIT);
    assert(size > 0 || errno == EAGAIN);
    sent += size > 0 ? (size_t)size : 0;
  }
}

static void files_and_sockets_share_numbers_natively(void) {
  const int first = socket(AF_INET, SOCK_DGRAM, 0);
  const int file = open("/dev/null", O_RDONLY);
  assert(first == 3 && file == 4 && eventfd(0, 0) == 5 && dup(file) == 6);
  close(first);
  assert(open("/dev/null", O_RDONLY) == 3);
  close(file);
  assert(epoll_create1(0) == 4);
  struct epoll_event event = {EPOLLIN, {0}};
  assert(epoll_ctl(4, EPOLL_CTL_ADD, 3, &event) == -1 && errno == EPERM);
  assert(dup2(3, 5) == 5 && read(5, big, 8) == 0);
}

static void running_out_of_descriptors_natively(void) {
  const struct rlimit few = {5, 5};
  assert(setrlimit(RLIMIT_NOFILE, &few) == 0 && eventfd(0, 0) == 3);
  assert(pipe(ends) == -1 && errno == EMFILE && eventfd(0, 0) == 4);
  assert(open("/dev/null", O_RDONLY) == -1 && errno == EMFILE);
}

static void keeping_its_user_natively(void) {
  assert(setuid(getuid()) == 0 && setegid(getegid()) == 0);
}

static void* print_line(void* stream) {
  fprintf(stream, "%d\n", 42);
  fflush(stream);
  return NULL;
}

static void streams_and_raw_calls_natively(void) {
  assert(pipe(ends) == 0);
  FILE* out = fdopen(ends[1], "w");
  FILE* in = fdopen(ends[0], "r");
  const pthread_t one = start(print_line, out), other = start(print_line, out);
  int first = 0, last = 0;
  assert(fscanf(in, "%d %d", &first, &last) == 2 && first + last == 84);
  join(one), join(other);
  long result = SYS_write;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"((long)ends[1]), "S"("x"), "d"(1L)
                   : "rcx", "r11", "memory");
  assert(result == 1 && syscall(SYS_read, ends[0], big, 9) == 1 && big[0] == 'x');

  const int saved = dup(STDOUT_FILENO);
  dup2(ends[1], STDOUT_FILENO);
  puts("caught");
  fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  assert(read(ends[0], big, 9) == 7);
}

static void unix_paths_and_passed_descriptors_natively(void) {
  const struct sockaddr_un name = {AF_UNIX, "service.sock"};
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
  struct stat status;
  assert(connect(client, (struct sockaddr*)&name, sizeof name) == -1 && errno == ENOENT);
  assert(bind(listener, (struct sockaddr*)&name, sizeof name) == 0 && listen(listener, 1) == 0);
  assert(stat("./service.sock", &status) == 0 && S_ISSOCK(status.st_mode) &&
         chmod(name.sun_path, 0600) == 0);
  assert(connect(client, (struct sockaddr*)&name, sizeof name) == 0 && pipe(ends) == 0);

  union {
    struct cmsghdr header;
    char room[CMSG_SPACE(2 * sizeof(int))];
  } control = {{CMSG_LEN(2 * sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
  int* passed = (int*)CMSG_DATA(&control.header);
  passed[0] = ends[1], passed[1] = open("/dev/zero", O_RDONLY);
  struct iovec part = {big, 1};
  struct msghdr message = {NULL, 0, &part, 1, &control, sizeof control, 0};
  assert(sendmsg(client, &message, 0) == 1 && close(passed[0]) == 0 && close(passed[1]) == 0);
  assert(recvmsg(accept(listener, NULL, NULL), &message, 0) == 1);
  assert(write(passed[0], "y", 1) == 1 && read(ends[0], big, 1) == 1 &&
         read(passed[1], big, 4) == 4);

  close(listener);
  assert(bind(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr*)&name, sizeof name) == -1 &&
         errno == EADDRINUSE);
  assert(unlink(name.sun_path) == 0 && access(name.sun_path, F_OK) == -1);
}

static void sending_a_file_natively(void) {
  off_t offset = 1;
  make_connection();
  assert(sendfile(ends[1], open("/proc/self/exe", O_RDONLY), &offset, 3) == 3 && offset == 4);
  assert(recv(ends[0], big, 3, MSG_WAITALL) == 3 && memcmp(big, "ELF", 3) == 0);
}

static void splicing_and_reopening_natively(void) {
  int one[2], other[2];
  off_t offset = 1;
  char path[32];
  assert(pipe(one) == 0 && pipe(other) == 0);
  make_connection();
  assert(splice(open("/proc/self/exe", O_RDONLY), &offset, one[1], NULL, 3, 0) == 3 && offset == 4);
  assert(tee(one[0], other[1], 100, 0) == 3 && splice(one[0], NULL, ends[1], NULL, 100, 0) == 3);
  assert(splice(one[0], NULL, ends[1], NULL, 100, SPLICE_F_NONBLOCK) == -1 && errno == EAGAIN);
  assert(recv(ends[0], big, 3, MSG_WAITALL) == 3 && memcmp(big, "ELF", 3) == 0);
  sprintf(path, "/dev/fd/%d", other[0]);
  assert(fgetc(fopen(path, "r")) == 'E');
}

static void a_low_water_mark_holds_a_reader_natively(void) {
  const int mark = 2;
  make_connection();
  struct pollfd entry = {ends[0], POLLIN, 0};
  setsockopt(ends[0], SOL_SOCKET, SO_RCVLOWAT, &mark, sizeof mark);
  assert(write(ends[1], "a", 1) == 1 && poll(&entry, 1, 10) == 0 && write(ends[1], "b", 1) == 1);
  assert(read(ends[0], big, 9) == 2);
}

static void* select_for_ever(void* unused) {
  return select(0, NULL, NULL, NULL, NULL) == 0 ? unused : big;
}

static void shutdown_and_cancellation_wake_a_reader_natively(void) {
  make_connection();
  pthread_t reader = start(read_byte, NULL);
  pthread_cancel(reader);
  assert(join(reader) == PTHREAD_CANCELED);
  reader = start(select_for_ever, NULL);
  pthread_cancel(reader);
  assert(join(reader) == PTHREAD_CANCELED);
  reader = start(read_byte, NULL);
  shutdown(ends[0], SHUT_RD);
  assert(join(reader) == NULL);
}

static void* publish(void* unused) {
  shared = 1;
  assert(write(ends[1], "x", 1) == 1);
  return unused;
}

static void a_write_happens_before_its_read_natively(void) {
  make_connection();
  const pthread_t writer = start(publish, NULL);
  assert(read_byte(NULL) == NULL && shared == 1);
  join(writer);
}

static void data_race_on_a_buffer(void) {
  make_pair();
  const pthread_t writer = start(write_big, NULL);
  big[0] = 1;
  join(writer);
}

static void data_race_though_another_socket_was_read(void) {
  int other[2];
  make_pair();
  assert(socketpair(AF_UNIX, SOCK_STREAM, 0, other) == 0 && write(other[1], "x", 1) == 1);
  const pthread_t writer = start(publish, NULL);
  sleep(1);
  assert(read(other[0], big, 1) == 1);
  shared = 2;
  join(writer);
}

static void timeouts_take_no_real_time(void) {
  const struct timeval hour = {3600, 0};
  const struct itimerspec each_minute = {{60, 0}, {60, 0}};
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  uint64_t expiries = 0;
  make_connection();
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &hour, sizeof hour);
  timerfd_settime(timer, 0, &each_minute, NULL);
  assert(read_byte(NULL) == (void*)EAGAIN && read(timer, &expiries, 8) == 8 && expiries == 60);
  struct pollfd entry = {timer, POLLIN, 0};
  assert(poll(&entry, 1, 50000) == 0 && poll(&entry, 1, 50000) == 1);
}

static void a_full_backlog_holds_a_connection_up(void) {
  const int listener = listen_anywhere(0);
  struct pollfd late = {socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), POLLOUT, 0};
  assert(connect_to_address(socket(AF_INET, SOCK_STREAM, 0)) == 0);
  assert(connect_to_address(late.fd) == -1 && errno == EINPROGRESS && poll(&late, 1, 500) == 0);
  assert(accept(listener, NULL, NULL) >= 0 && poll(&late, 1, 5000) == 1 && late.revents == POLLOUT);
}

static void only_local_names_exist(void) {
  const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
  struct addrinfo* found = NULL;
  assert(getaddrinfo("service.invalid", "80", &hints, &found) == EAI_NONAME);
  assert(getaddrinfo("LocalHost", "80", &hints, &found) == 0);
  assert(found->ai_family == AF_INET && found->ai_next->ai_family == AF_INET6);
  assert(connect(socket(AF_INET, SOCK_STREAM, 0), found->ai_addr, found->ai_addrlen) == -1 &&
         errno == ECONNREFUSED);
  freeaddrinfo(found);
}

static void* compute_until_told(void* unused) {
  while (count_of_signals == 0) sched_yield();
  return unused;
}

static void* wait_on_semaphore(void* semaphore) {
  return sem_wait(semaphore) < 0 ? (void*)(long)errno : NULL;
}
static void* sleep_long(void* unused) { return sleep(1000) > 900 ? (void*)EINTR : unused; }
static void* send_to_process(void* unused) {
  return kill(getpid(), SIGUSR1) == 0 ? compute_until_told(unused) : NULL;
}

static void signals_interrupt_waits(void) {
  sem_t none;
  sem_init(&none, 0, 0);
  make_pair();
  handle(SIGUSR1, note_signal, 0);
  void* (*const waits[])(void*) = {read_byte, wait_on_semaphore, sleep_long};
  for (int index = 0; index < 3; ++index) {
    const pthread_t waiter = start(waits[index], &none);
    sleep(1);
    assert(pthread_kill(waiter, SIGUSR1) == 0 && join(waiter) == (void*)EINTR &&
           handled_by == waiter);
  }
  handle(SIGUSR1, note_signal, SA_RESTART);
  const pthread_t reader = start(read_byte, NULL);
  sleep(1);
  pthread_kill(reader, SIGUSR1);
  sleep(1);
  assert(count_of_signals == 4 && write(ends[1], "x", 1) == 1 && join(reader) == NULL);
}

static void signals_reach_busy_and_joining_threads_natively(void) {
  handle(SIGUSR1, note_signal, 0);
  const pthread_t busy = start(compute_until_told, NULL);
  pthread_kill(busy, SIGUSR1);
  join(busy);
  count_of_signals = 0;
  join(start(send_to_process, NULL));
  assert(count_of_signals == 1);
}

static void* wait_for_signal(void* set) {
  int number = 0;
  assert(sigwait(set, &number) == 0);
  return (void*)(long)number;
}

static sigjmp_buf way_out;
static void jump_out(int number) { siglongjmp(way_out, number); }

static void masks_and_waiting_for_signals_natively(void) {
  sigset_t set = block(SIGTERM), pending, none;
  const pthread_t waiter = start(wait_for_signal, &set);
  kill(getpid(), SIGTERM);
  assert(join(waiter) == (void*)SIGTERM);

  struct signalfd_siginfo records[2];
  raise(SIGTERM), raise(SIGTERM);
  assert(sigpending(&pending) == 0 && sigismember(&pending, SIGTERM));
  assert(read(signalfd(-1, &set, 0), records, sizeof records) == sizeof *records &&
         records[0].ssi_signo == SIGTERM);

  handle(SIGTERM, set_flag, 0);
  raise(SIGTERM);
  sigemptyset(&none);
  assert(handled == 0 && ppoll(NULL, 0, NULL, &none) == -1 && errno == EINTR && handled == SIGTERM);
  handled = 0;
  raise(SIGTERM);
  assert(handled == 0 && sigsuspend(&none) == -1 && handled == SIGTERM);

  handle(SIGUSR2, jump_out, 0);
  for (volatile int round = 0; round < 2; ++round) {
    if (sigsetjmp(way_out, 1) == 0) raise(SIGUSR2), abort();
  }
}

static void alarms_follow_virtual_time(void) {
  const long long began = now();
  handle(SIGALRM, set_flag, 0);
  assert(alarm(100) == 0 && alarm(3600) == 100 && pause() == -1 && now() - began >= 3600 * second);

  timer_t timer;
  const struct itimerspec each_hour = {{3600, 0}, {3600, 0}};
  sigset_t set = block(SIGALRM);
  assert(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0 &&
         timer_settime(timer, 0, &each_hour, NULL) == 0);
  assert(wait_for_signal(&set) && wait_for_signal(&set) && (now() - began) / second / 3600 == 3);
}

static void an_alarm_does_not_beat_finite_work(void) {
  alarm(60);
  for (int round = 0; round < 50000; ++round) ++count_of_signals;
}

static void slow_loop_on_a_flag_natively(void) {
  handle(SIGALRM, set_flag, 0);
  ualarm(1000, 0);
  while (!handled) {
  }
}

static void crash_by_a_broken_pipe(void) {
  make_pair();
  close(ends[0]);
  publish(NULL);
}

static void* raise_flag(void* thread) {
  return pthread_kill(*(pthread_t*)thread, SIGUSR1) == 0 ? NULL : thread;
}

static void deadlock_by_a_signal_before_pause(void) {
  pthread_t self = pthread_self();
  handle(SIGUSR1, note_signal, 0);
  start(raise_flag, &self);
  if (count_of_signals == 0) pause();
}

static void deadlock_since_close_wakes_nobody(void) {
  make_connection();
  const pthread_t reader = start(read_byte, NULL);
  sleep(1);
  close(ends[0]);
  join(reader);
}

/* Each of these needs the fault that its name ends with. */

static void assert_by_short_io(void) {
  make_pair();
  assert(write(ends[1], "ab", 2) == 2);
  assert(read(ends[0], big, 2) == 2);
}

static void assert_by_net_delay(void) {
  make_connection();
  publish(NULL);
  assert(recv(ends[0], big, 1, MSG_DONTWAIT) == 1);
}

static void deadlock_by_small_buffer(void) {
  make_connection();
  assert(write(ends[1], big, 20000) == 20000);
}

static void assert_by_reset(void) { a_write_happens_before_its_read_natively(); }
static void assert_by_refuse(void) { make_connection(); }
static void assert_by_eintr(void) { a_write_happens_before_its_read_natively(); }

static void assert_by_partition(void) {
  const long long began = now();
  make_connection();
  assert(now() - began < 5 * second);
}

static void uncontrolled_io_uring_setup(void) { syscall(SYS_io_uring_setup, 0, NULL); }
static void uncontrolled_socket(void) { socket(AF_INET, SOCK_RAW, IPPROTO_ICMP); }
static void uncontrolled_system(void) { syscall(9999); }

int main(int count, char** words) {
  const struct Case cases[] = {
      {"big_writes_natively", big_writes_natively},
      {"an_edge_follows_every_short_write_natively", an_edge_follows_every_short_write_natively},
      {"files_and_sockets_share_numbers_natively", files_and_sockets_share_numbers_natively},
      {"running_out_of_descriptors_natively", running_out_of_descriptors_natively},
      {"keeping_its_user_natively", keeping_its_user_natively},
      {"streams_and_raw_calls_natively", streams_and_raw_calls_natively},
      {"unix_paths_and_passed_descriptors_natively", unix_paths_and_passed_descriptors_natively},
      {"splicing_and_reopening_natively", splicing_and_reopening_natively},
      {"a_low_water_mark_holds_a_reader_natively", a_low_water_mark_holds_a_reader_natively},
      {"sending_a_file_natively", sending_a_file_natively},
      {"shutdown_and_cancellation_wake_a_reader_natively",
       shutdown_and_cancellation_wake_a_reader_natively},
      {"a_write_happens_before_its_read_natively", a_write_happens_before_its_read_natively},
      {"data_race_on_a_buffer", data_race_on_a_buffer},
      {"data_race_though_another_socket_was_read", data_race_though_another_socket_was_read},
      {"timeouts_take_no_real_time", timeouts_take_no_real_time},
      {"a_full_backlog_holds_a_connection_up", a_full_backlog_holds_a_connection_up},
      {"only_local_names_exist", only_local_names_exist},
      {"signals_interrupt_waits", signals_interrupt_waits},
      {"signals_reach_busy_and_joining_threads_natively",
       signals_reach_busy_and_joining_threads_natively},
      {"masks_and_waiting_for_signals_natively", masks_and_waiting_for_signals_natively},
      {"alarms_follow_virtual_time", alarms_follow_virtual_time},
      {"an_alarm_does_not_beat_finite_work", an_alarm_does_not_beat_finite_work},
      {"slow_loop_on_a_flag_natively", slow_loop_on_a_flag_natively},
      {"crash_by_a_broken_pipe", crash_by_a_broken_pipe},
      {"deadlock_by_a_signal_before_pause", deadlock_by_a_signal_before_pause},
      {"deadlock_since_close_wakes_nobody", deadlock_since_close_wakes_nobody},
      {"assert_by_short_io", assert_by_short_io},
      {"assert_by_net_delay", assert_by_net_delay},
      {"deadlock_by_small_buffer", deadlock_by_small_buffer},
      {"assert_by_reset", assert_by_reset},
      {"assert_by_refuse", assert_by_refuse},
      {"assert_by_eintr", assert_by_eintr},
      {"assert_by_partition", assert_by_partition},
      {"uncontrolled_io_uring_setup", uncontrolled_io_uring_setup},
      {"uncontrolled_socket", uncontrolled_socket},
      {"uncontrolled_system", uncontrolled_system},
      {NULL, NULL}};
  return run_case(cases, count, words);
}
