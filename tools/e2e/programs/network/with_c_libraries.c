/* libuv, libevent and ZeroMQ, prebuilt. A case's name starts with its verdict, unless it passes. */
#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>
#include <zmq.h>

#include "../c_cases.h"

static int has_bug;
static struct sockaddr_in address;
static char reply[16];
static size_t reply_size;

/* libuv: a client sends a word. The server works on it in the thread pool, and echoes it. After an
 * idle hour it raises the signal that ends the program. */

static uv_tcp_t listener, server, client;
static uv_timer_t idle;
static uv_signal_t terminate;
static uv_work_t work;
static char request[16];
static size_t request_size;

static void free_request(uv_write_t* writing, int status) {
  assert(status == 0);
  free(writing->data);
  free(writing);
}

static void write_copy(uv_tcp_t* to, const char* text) {
  uv_write_t* writing = calloc(1, sizeof *writing);
  const uv_buf_t buffer = uv_buf_init(strdup(text), (unsigned)strlen(text));
  /* The bug: it shows only if the socket does not take the bytes at once. */
  writing->data = has_bug ? NULL : buffer.base;
  uv_write(writing, (uv_stream_t*)to, &buffer, 1, free_request);
  if (has_bug) free(buffer.base);
}

static void give_room(uv_handle_t* handle, size_t wanted, uv_buf_t* buffer) {
  (void)wanted;
  *buffer = handle == (uv_handle_t*)&server ? uv_buf_init(request + request_size, 8)
                                            : uv_buf_init(reply + reply_size, 8);
}

static void close_handle(uv_handle_t* handle, void* unused) { uv_close(handle, unused); }
static void on_terminate(uv_signal_t* handle, int number) {
  assert(number == SIGTERM);
  uv_walk(handle->loop, close_handle, NULL);
}
static void on_idle(uv_timer_t* timer) { assert(timer == &idle && raise(SIGTERM) == 0); }
static void capitalise(uv_work_t* job) { *(char*)job->data = 'P'; }
static void after_work(uv_work_t* job, int status) {
  assert(status == 0);
  write_copy(&server, job->data);
  uv_timer_start(&idle, on_idle, 3600 * 1000, 0);
}

static void on_read(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
  assert(size >= 0 && buffer != NULL);
  if (stream == (uv_stream_t*)&client)
    reply_size += (size_t)size;
  else if (size != 0 && (request_size += (size_t)size) == 4)
    uv_queue_work(stream->loop, &work, capitalise, after_work);
}

static void on_connection(uv_stream_t* stream, int status) {
  assert(status == 0 && uv_accept(stream, (uv_stream_t*)&server) == 0);
  uv_read_start((uv_stream_t*)&server, give_room, on_read);
}

static void on_connected(uv_connect_t* connecting, int status) {
  assert(status == 0);
  write_copy(&client, "ping");
  uv_read_start(connecting->handle, give_room, on_read);
}

static void libuv(void) {
  uv_loop_t* loop = uv_default_loop();
  uv_connect_t connecting;
  int size = sizeof address;
  work.data = request;
  uv_tcp_init(loop, &listener), uv_tcp_init(loop, &server), uv_tcp_init(loop, &client);
  uv_timer_init(loop, &idle), uv_signal_init(loop, &terminate);
  uv_signal_start(&terminate, on_terminate, SIGTERM);
  uv_ip4_addr("127.0.0.1", 0, &address);
  assert(uv_tcp_bind(&listener, (struct sockaddr*)&address, 0) == 0);
  assert(uv_listen((uv_stream_t*)&listener, 4, on_connection) == 0);
  uv_tcp_getsockname(&listener, (struct sockaddr*)&address, &size);
  uv_tcp_connect(&connecting, &client, (struct sockaddr*)&address, on_connected);
  assert(uv_run(loop, UV_RUN_DEFAULT) == 0 && uv_loop_close(loop) == 0 &&
         strcmp(reply, "Ping") == 0);
}

/* libevent: the server answers each line, and closes a connection that has been idle for an hour.
 */

static void answer_lines(struct bufferevent* peer, void* unused) {
  struct evbuffer* input = bufferevent_get_input(peer);
  for (char* line; (line = evbuffer_readln(input, unused, EVBUFFER_EOL_LF)) != NULL; free(line))
    bufferevent_write(peer, line, strlen(line));
  /* The bug: the start of the next line is thrown away. */
  if (has_bug) evbuffer_drain(input, evbuffer_get_length(input));
}

static void keep_reply(struct bufferevent* peer, void* unused) {
  assert(unused == NULL);
  reply_size += bufferevent_read(peer, reply + reply_size, sizeof reply - 1 - reply_size);
}

static void on_end(struct bufferevent* peer, short what, void* unused) {
  assert(unused == NULL && (what & BEV_EVENT_ERROR) == 0);
  if ((what & BEV_EVENT_CONNECTED) == 0) bufferevent_free(peer);
}

static void on_accepted(struct evconnlistener* door, evutil_socket_t socket, struct sockaddr* from,
                        int size, void* base) {
  const struct timeval hour = {3600, 0};
  struct bufferevent* peer = bufferevent_socket_new(base, socket, BEV_OPT_CLOSE_ON_FREE);
  assert(from->sa_family == AF_INET && size == sizeof address);
  bufferevent_setcb(peer, answer_lines, NULL, on_end, NULL);
  bufferevent_set_timeouts(peer, &hour, NULL);
  bufferevent_enable(peer, EV_READ);
  evconnlistener_disable(door);
}

static void libevent(void) {
  struct event_base* base = event_base_new();
  socklen_t size = sizeof address;
  address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  struct evconnlistener* door =
      evconnlistener_new_bind(base, on_accepted, base, LEV_OPT_CLOSE_ON_FREE, 4,
                              (struct sockaddr*)&address, sizeof address);
  getsockname(evconnlistener_get_fd(door), (struct sockaddr*)&address, &size);
  struct bufferevent* peer = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
  bufferevent_setcb(peer, keep_reply, NULL, on_end, NULL);
  bufferevent_socket_connect(peer, (struct sockaddr*)&address, sizeof address);
  bufferevent_write(peer, "one\ntwo\n", 8);
  bufferevent_enable(peer, EV_READ);
  event_base_dispatch(base);
  assert(strcmp(reply, "onetwo") == 0);
}

/* ZeroMQ: a subscriber says that it is ready, and the publisher then sends its news. */

static void* context;
static atomic_int has_news;

static void* subscribe(void* unused) {
  void* news = zmq_socket(context, ZMQ_SUB);
  void* control = zmq_socket(context, ZMQ_REQ);
  const int hour = 3600 * 1000;
  zmq_setsockopt(news, ZMQ_SUBSCRIBE, "", 0);
  zmq_setsockopt(news, ZMQ_RCVTIMEO, &hour, sizeof hour);
  zmq_connect(news, "tcp://127.0.0.1:5555"), zmq_connect(control, "tcp://localhost:5556");
  assert(zmq_send(control, "ready", 5, 0) == 5);
  has_news = zmq_recv(news, reply, sizeof reply, 0) == 4;
  assert(zmq_recv(control, reply, sizeof reply, 0) == 2);
  zmq_close(news), zmq_close(control);
  return unused;
}

static void zeromq(void) {
  context = zmq_ctx_new();
  void* news = zmq_socket(context, ZMQ_XPUB);
  void* control = zmq_socket(context, ZMQ_REP);
  assert(zmq_bind(news, "tcp://127.0.0.1:5555") == 0 && zmq_bind(control, "tcp://*:5556") == 0);
  const pthread_t subscriber = start(subscribe, NULL);
  assert(zmq_recv(control, request, sizeof request, 0) == 5 && zmq_send(control, "go", 2, 0) == 2);
  /* The bug: the subscription comes over another connection, and may not be here yet. */
  if (!has_bug) assert(zmq_recv(news, request, sizeof request, 0) == 1);
  assert(zmq_send(news, "news", 4, 0) == 4);
  join(subscriber);
  zmq_close(news), zmq_close(control), zmq_ctx_term(context);
  assert(has_news);
}

int main(int count, char** words) {
  const struct Case cases[] = {{"libuv", libuv},
                               {"use_after_free_in_libuv", libuv},
                               {"libevent", libevent},
                               {"assert_in_libevent", libevent},
                               {"zeromq", zeromq},
                               {"assert_in_zeromq", zeromq},
                               {NULL, NULL}};
  has_bug = count == 2 && strstr(words[1], "_in_") != NULL;
  return run_case(cases, count, words);
}
