/* Makes a seeded sequence of calls on pipes, eventfds, sockets and epolls, and prints each result
 * and what is ready after it. No call blocks, and none depends on how much a buffer holds.
 *
 * usage: io_sequences FIRST_SEED COUNT FILE */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

enum { FIRST = 4, SLOTS = 8, CALLS = 150, BACKLOG = 200 };

static FILE* output;
static unsigned short state[3];
static int family, type, names_made, poller;
static volatile sig_atomic_t broken_pipes;

static int below(int bound) { return (int)(nrand48(state) % bound); }
static int any(void) { return FIRST + below(SLOTS); }
static void count_broken_pipe(int number) { broken_pipes += number == SIGPIPE; }

static long report(const char* call, int descriptor, long result) {
  fprintf(output, "%s %d: %ld %s\n", call, descriptor, result,
          result < 0 ? strerrorname_np(errno) : "");
  return result;
}

/* Keeps descriptors to the slots, and lets none block. */
static void adopt(long descriptor) {
  if (descriptor >= FIRST + SLOTS)
    close((int)descriptor);
  else if (descriptor >= 0)
    fcntl((int)descriptor, F_SETFL, O_NONBLOCK);
}

static int option(int descriptor, int name) {
  int value = -1;
  socklen_t size = sizeof value;
  getsockopt(descriptor, SOL_SOCKET, name, &value, &size);
  return value;
}

static void turn_off_nagle(long descriptor) {
  const int on = 1;
  setsockopt((int)descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

/* Only ports that the program has bound are used, since Linux may give others away. */
static struct Place {
  struct sockaddr_storage address;
  socklen_t size;
} places[FIRST + SLOTS];

static void bind_anywhere(int descriptor) {
  struct Place place = {{.ss_family = (sa_family_t)family}, sizeof(struct sockaddr_in6)};
  if (family == AF_UNIX) {
    char* name = ((struct sockaddr_un*)&place.address)->sun_path;
    place.size = offsetof(struct sockaddr_un, sun_path) + 1 +
                 sprintf(name + 1, "heddle-%08d-%06d", getpid(), ++names_made);
  } else if (family == AF_INET) {
    ((struct sockaddr_in*)&place.address)->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  } else {
    ((struct sockaddr_in6*)&place.address)->sin6_addr = in6addr_loopback;
  }
  if (report("bind", descriptor, bind(descriptor, (struct sockaddr*)&place.address, place.size)) !=
      0)
    return;
  place.size = sizeof place.address;
  getsockname(descriptor, (struct sockaddr*)&place.address, &place.size);
  places[descriptor] = place;
}

static void make_socket(void) {
  const long made = report("socket", 0, socket(family, type, 0));
  adopt(made);
  turn_off_nagle(made);
  if (made >= FIRST + SLOTS || below(2)) return;
  bind_anywhere((int)made);
  if (below(4)) report("listen", (int)made, listen((int)made, BACKLOG));
}

static void make_something(void) {
  int ends[2] = {-1, -1};
  const int kind = below(family == 0 ? 3 : family == AF_UNIX ? 3 : 1);
  if (family != 0 && kind < 2) return make_socket();
  if (family != 0)
    report("socketpair", 0, socketpair(family, type, 0, ends));
  else if (kind == 0)
    report("pipe", 0, pipe(ends));
  else if (kind == 1)
    ends[0] = (int)report("eventfd", 0, eventfd(below(3), below(2) ? EFD_SEMAPHORE : 0));
  else
    ends[0] = (int)report("timerfd", 0, timerfd_create(CLOCK_MONOTONIC, 0));
  adopt(ends[0]);
  adopt(ends[1]);
}

static const struct Place* place_other_than(int descriptor) {
  for (int tries = 0; tries < SLOTS; ++tries) {
    const struct Place* place = &places[any()];
    if (place->size != 0 && memcmp(place, &places[descriptor], sizeof *place) != 0) return place;
  }
  return NULL;
}

static void connect_somewhere(int descriptor) {
  const struct Place* place = place_other_than(descriptor);
  /* A TCP socket that has connected no longer has its port to itself. */
  if (place == NULL || (family != AF_UNIX && type == SOCK_STREAM && places[descriptor].size != 0))
    return;
  report("connect", descriptor,
         connect(descriptor, (const struct sockaddr*)&place->address, place->size));
}

static void put_bytes(int descriptor) {
  char bytes[32] = {0};
  const size_t size =
      family == 0 && below(2) ? 8 : (size_t)below(sizeof bytes) | (type == SOCK_SEQPACKET);
  for (size_t index = 0; index < (family == 0 ? 1 : size); ++index)
    bytes[index] = (char)('a' + below(26));
  const struct iovec parts[] = {{bytes, size / 2}, {bytes + size / 2, size - size / 2}};
  const struct Place* place = type == SOCK_DGRAM && below(2) ? place_other_than(descriptor) : NULL;
  if (place != NULL)
    report(
        "sendto", descriptor,
        sendto(descriptor, bytes, size, 0, (const struct sockaddr*)&place->address, place->size));
  else if (family == 0 || below(2))
    report("write", descriptor, write(descriptor, bytes, size));
  else if (size != 0 && below(2))
    report("writev", descriptor, writev(descriptor, parts, 2));
  else
    report("send", descriptor, send(descriptor, bytes, size, MSG_NOSIGNAL));
}

static void take_bytes(int descriptor) {
  char bytes[48] = {0};
  struct sockaddr_storage from;
  const size_t size = 1 + (size_t)below(sizeof bytes - 1);
  struct iovec parts[] = {{bytes, size / 2}, {bytes + size / 2, size - size / 2}};
  struct msghdr message = {&from, sizeof from, parts, 2, NULL, 0, 0};
  const int how = below(4);
  const long got = how == 0   ? report("read", descriptor, read(descriptor, bytes, size))
                   : how == 1 ? report("readv", descriptor, readv(descriptor, parts, 2))
                   : how == 2 ? report("peek", descriptor, recv(descriptor, bytes, size, MSG_PEEK))
                              : report("recvmsg", descriptor, recvmsg(descriptor, &message, 0));
  if (got > 0)
    fprintf(output, "  \"%.*s\" %x %u\n", (int)got, bytes, message.msg_flags, message.msg_namelen);
}

static void ask(int descriptor) {
  struct sockaddr_storage address;
  socklen_t size = sizeof address;
  struct stat status = {0};
  int count = 0;
  switch (below(6)) {
    case 0:
      report("error", descriptor, option(descriptor, SO_ERROR) + 1);
      break;
    case 1:
      report("getpeername", descriptor,
             getpeername(descriptor, (struct sockaddr*)&address, &size) == 0 ? (long)size : -1);
      break;
    case 2:
      report("unread", descriptor, ioctl(descriptor, FIONREAD, &count) == 0 ? count : -1);
      break;
    case 3:
      report("flags", descriptor, fcntl(descriptor, below(2) ? F_GETFL : F_GETFD));
      break;
    case 4:
      report("type", descriptor,
             fstat(descriptor, &status) == 0
                 ? S_ISSOCK(status.st_mode) + 2 * S_ISFIFO(status.st_mode)
                 : -1);
      break;
    default:
      report("listens", descriptor, option(descriptor, SO_ACCEPTCONN) + 1);
  }
}

/* Linux repeats an edge for output more often than it promises to, so edges are for input only. */
static void change_interest(int descriptor) {
  const unsigned kinds[] = {EPOLLIN,
                            EPOLLIN | EPOLLOUT | EPOLLRDHUP,
                            EPOLLIN | EPOLLET,
                            EPOLLIN | EPOLLRDHUP | EPOLLET,
                            EPOLLOUT | EPOLLONESHOT,
                            EPOLLIN | EPOLLONESHOT,
                            0};
  const int operations[] = {EPOLL_CTL_ADD, EPOLL_CTL_ADD, EPOLL_CTL_MOD, EPOLL_CTL_DEL};
  struct epoll_event event = {kinds[below(sizeof kinds / sizeof *kinds)], {.fd = descriptor}};
  const int operation = operations[below(4)];
  fprintf(output, "%d %x ", operation, event.events);
  report("epoll_ctl", descriptor, epoll_ctl(poller, operation, descriptor, &event));
}

static void wait_for_events(void) {
  struct epoll_event events[4 * SLOTS];
  const long count = report("epoll_wait", poller, epoll_wait(poller, events, 4 * SLOTS, 0));
  unsigned sums[FIRST + SLOTS] = {0};
  for (long index = 0; index < count; ++index) sums[events[index].data.fd] += events[index].events;
  for (int each = FIRST; each < FIRST + SLOTS; ++each) fprintf(output, " %x", sums[each]);
  fputc('\n', output);
}

static void close_slot(int descriptor) {
  const struct linger at_once = {1, 0};
  if (below(5) == 0)
    report("linger", descriptor,
           setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once));
  report("close", descriptor, close(descriptor));
  memset(&places[descriptor], 0, sizeof *places);
}

static void copy_slot(int descriptor) {
  const long copy = report("dup", descriptor,
                           below(2) ? dup(descriptor) : fcntl(descriptor, F_DUPFD_CLOEXEC, any()));
  adopt(copy);
  if (copy >= 0 && copy < FIRST + SLOTS) places[copy] = places[descriptor];
}

/* Long past, far ahead, or not at all. */
static void set_timer(int descriptor) {
  const struct itimerspec settings[] = {
      {{0, 0}, {0, 1}}, {{0, 0}, {2000000000, 0}}, {{0, 0}, {0, 0}}, {{0, 0}, {0, -1}}};
  const struct timespec moment = {0, 200000};
  report("timerfd_settime", descriptor,
         timerfd_settime(descriptor, TFD_TIMER_ABSTIME, &settings[below(4)], NULL));
  nanosleep(&moment, NULL);
}

static void make_call(void) {
  const int descriptor = any();
  const int pick = below(32);
  if (pick < 4)
    make_something();
  else if (pick < 8)
    family != 0 ? connect_somewhere(descriptor) : set_timer(descriptor);
  else if (pick < 11)
    adopt(report("accept", descriptor, accept(descriptor, NULL, NULL)));
  else if (pick < 16)
    put_bytes(descriptor);
  else if (pick < 21)
    take_bytes(descriptor);
  else if (pick < 23)
    ask(descriptor);
  else if (pick < 25)
    change_interest(descriptor);
  else if (pick < 27)
    wait_for_events();
  else if (pick < 30)
    close_slot(descriptor);
  else if (pick < 31)
    copy_slot(descriptor);
  else {
    const int how = below(3);
    /* A listener that is shut down gives up its port. */
    if (how != SHUT_WR && option(descriptor, SO_ACCEPTCONN) == 1 && family != AF_UNIX) return;
    fprintf(output, "%d ", how);
    report("shutdown", descriptor, shutdown(descriptor, how));
  }
}

static void report_readiness(void) {
  struct pollfd entries[SLOTS];
  fd_set sets[2];
  struct timeval no_time = {0, 0};
  memset(sets, 0, sizeof sets);
  for (int slot = 0; slot < SLOTS; ++slot)
    entries[slot] = (struct pollfd){FIRST + slot, POLLIN | POLLOUT | POLLRDHUP, 0};
  poll(entries, SLOTS, 0);
  for (int slot = 0; slot < SLOTS; ++slot) {
    fprintf(output, " %x", entries[slot].revents);
    if (entries[slot].revents == POLLNVAL) continue;
    FD_SET(FIRST + slot, &sets[0]);
    FD_SET(FIRST + slot, &sets[1]);
  }
  fprintf(output, " select %d, SIGPIPE %d\n",
          select(FIRST + SLOTS, &sets[0], &sets[1], NULL, &no_time), broken_pipes);
}

int main(int count, char** words) {
  const int kinds[][2] = {{0, 0},
                          {AF_INET, SOCK_STREAM},
                          {AF_INET6, SOCK_STREAM},
                          {AF_INET, SOCK_DGRAM},
                          {AF_UNIX, SOCK_STREAM},
                          {AF_UNIX, SOCK_DGRAM},
                          {AF_UNIX, SOCK_SEQPACKET}};
  if (count != 4) return 2;
  output = fopen(words[3], "w");
  signal(SIGPIPE, count_broken_pipe);
  for (int seed = atoi(words[1]); seed < atoi(words[1]) + atoi(words[2]); ++seed) {
    state[0] = (unsigned short)seed, state[1] = (unsigned short)(seed >> 16), state[2] = 0x5eed;
    family = kinds[seed % 7][0], type = kinds[seed % 7][1];
    if (family == AF_INET6 && getenv("WITHOUT_IPV6") != NULL) family = AF_INET;
    fprintf(output, "seed %d\n", seed);
    poller = dup2(epoll_create1(0), 100);
    close(FIRST);
    broken_pipes = 0;
    for (int call = 0; call < CALLS; ++call) {
      make_call();
      report_readiness();
    }
    for (int each = FIRST; each < FIRST + SLOTS; ++each) close(each);
    memset(places, 0, sizeof places);
  }
  return fclose(output);
}
