/* A server thread and a client thread echo over TCP. Built with and without heddle-cc.
 *
 * usage: echo CONNECTIONS EXCHANGES */
#include <netinet/in.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MESSAGE = 64 };

static int listener;
static long connections;

static void must(int holds) {
  if (!holds) abort();
}

static void* serve(void* unused) {
  const int poller = epoll_create1(0);
  for (long each = 0; each < connections; ++each) {
    struct epoll_event interest = {EPOLLIN, {.fd = accept(listener, NULL, NULL)}};
    must(epoll_ctl(poller, EPOLL_CTL_ADD, interest.data.fd, &interest) == 0);
  }
  for (;;) {
    char bytes[MESSAGE];
    struct epoll_event event;
    must(epoll_wait(poller, &event, 1, -1) == 1);
    const ssize_t size = read(event.data.fd, bytes, sizeof bytes);
    if (size <= 0) return unused;
    must(write(event.data.fd, bytes, (size_t)size) == size);
  }
}

int main(int count, char** words) {
  must(count == 3);
  connections = atol(words[1]);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  listener = socket(AF_INET, SOCK_STREAM, 0);
  must(bind(listener, (struct sockaddr*)&address, size) == 0 && listen(listener, 4096) == 0);
  getsockname(listener, (struct sockaddr*)&address, &size);
  pthread_t server;
  pthread_create(&server, NULL, serve, NULL);

  int* clients = calloc((size_t)connections, sizeof *clients);
  for (long each = 0; each < connections; ++each) {
    clients[each] = socket(AF_INET, SOCK_STREAM, 0);
    must(connect(clients[each], (struct sockaddr*)&address, size) == 0);
  }
  for (long exchange = 0, wanted = atol(words[2]); exchange < wanted; ++exchange) {
    char bytes[MESSAGE] = {0};
    const int client = clients[exchange % connections];
    must(write(client, bytes, sizeof bytes) == sizeof bytes);
    must(recv(client, bytes, sizeof bytes, MSG_WAITALL) == sizeof bytes);
  }
  close(clients[0]);
  pthread_join(server, NULL);
}
