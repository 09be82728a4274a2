#include "plain/os/socket_options.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <cstring>

namespace heddle::detail::plain::os {

namespace {

/// Linux's defaults for the most that a program may ask for, and for a buffer that is not TCP's.
constexpr int usual_buffer = 212992;

bool is_flag(int level, int name) {
  constexpr std::array of_socket{SO_REUSEADDR, SO_REUSEPORT, SO_KEEPALIVE,
                                 SO_BROADCAST, SO_OOBINLINE, SO_DONTROUTE};
  if (level == SOL_SOCKET) return std::ranges::count(of_socket, name) != 0;
  return level == IPPROTO_TCP ? name == TCP_NODELAY || name == TCP_CORK
                              : level == IPPROTO_IPV6 && name == IPV6_V6ONLY;
}

template <class T>
T value_from(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace

long give_option(const void* bytes, std::size_t size, void* value, socklen_t* length) {
  if (length == nullptr || (value == nullptr && *length != 0)) return -EFAULT;
  if (*length > INT_MAX) return -EINVAL;
  *length = static_cast<socklen_t>(std::min<std::size_t>(*length, size));
  if (*length != 0) std::memcpy(value, bytes, *length);
  return 0;
}

bool SocketOptions::has_level(int level) const {
  return level == SOL_SOCKET ||
         (family_ != AF_UNIX &&
          (level == IPPROTO_IP || level == (type_ == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP) ||
           (level == IPPROTO_IPV6 && family_ == AF_INET6)));
}

long SocketOptions::set(int level, int name, const void* value, socklen_t length) {
  constexpr std::array read_only{SO_TYPE,       SO_ERROR,    SO_DOMAIN,  SO_PROTOCOL,
                                 SO_ACCEPTCONN, SO_SNDLOWAT, SO_PEERCRED};
  if (!has_level(level)) return family_ == AF_UNIX ? -EOPNOTSUPP : -ENOPROTOOPT;
  if (value == nullptr && length != 0) return -EFAULT;
  const bool is_general = level == SOL_SOCKET;
  const bool is_timeout = is_general && (name == SO_RCVTIMEO || name == SO_SNDTIMEO);
  const std::size_t least = is_timeout                        ? sizeof(timeval)
                            : is_general && name == SO_LINGER ? sizeof(linger)
                            : is_flag(level, name)            ? sizeof(int)
                                                              : 0;
  if (length < least || length > INT_MAX) return -EINVAL;
  if (is_general && std::ranges::count(read_only, name) != 0) return -ENOPROTOOPT;
  std::string_view bytes(static_cast<const char*>(value), length);
  int whole = value_from<int>(bytes);
  if (is_timeout) {
    const auto time = value_from<timeval>(bytes);
    if (time.tv_usec < 0 || time.tv_usec >= 1'000'000) return -EDOM;
    const Nanos span = time.tv_sec < 0 ? 0 : nanos_of({time.tv_sec, time.tv_usec * 1000});
    (name == SO_RCVTIMEO ? receive_timeout : send_timeout) =
        span == 0 && time.tv_sec == 0 ? never : span;
  } else if (is_general && (name == SO_SNDBUF || name == SO_RCVBUF)) {
    // Linux doubles it, to allow for its own records.
    whole = std::max(2 * (whole < 0 ? usual_buffer : std::min(whole, usual_buffer)),
                     name == SO_SNDBUF ? 4608 : 2304);
    bytes = {reinterpret_cast<const char*>(&whole), sizeof whole};
  } else if (is_flag(level, name)) {
    whole = whole != 0 ? 1 : 0;
    bytes = {reinterpret_cast<const char*>(&whole), sizeof whole};
  }
  values_[{level, name}] = bytes;
  return 0;
}

long SocketOptions::get(int level, int name, void* value, socklen_t* length) const {
  if (!has_level(level)) return family_ == AF_INET6 ? -ENOPROTOOPT : -EOPNOTSUPP;
  if (const auto found = values_.find(std::pair(level, name)); found != values_.end())
    return give_option(found->second.data(), found->second.size(), value, length);
  const std::array<char, sizeof(tcp_info)> zeros{};
  if (level == IPPROTO_TCP && name == TCP_INFO)
    return give_option(zeros.data(), zeros.size(), value, length);
  if (level == SOL_SOCKET && (name == SO_LINGER || name == SO_RCVTIMEO || name == SO_SNDTIMEO))
    return give_option(zeros.data(), name == SO_LINGER ? sizeof(linger) : sizeof(timeval), value,
                       length);
  const int usual = number(level, name);
  return give_option(&usual, sizeof usual, value, length);
}

int SocketOptions::number(int level, int name) const {
  struct Default {
    int level, name, value;
  };
  const bool is_tcp = family_ != AF_UNIX && type_ == SOCK_STREAM;
  const auto defaults =
      std::to_array<Default>({{SOL_SOCKET, SO_SNDBUF, is_tcp ? 2626560 : usual_buffer},
                              {SOL_SOCKET, SO_RCVBUF, is_tcp ? 131072 : usual_buffer},
                              {SOL_SOCKET, SO_RCVLOWAT, 1},
                              {SOL_SOCKET, SO_SNDLOWAT, 1},
                              {IPPROTO_IP, IP_TTL, 64},
                              {IPPROTO_IPV6, IPV6_UNICAST_HOPS, 64},
                              {IPPROTO_TCP, TCP_MAXSEG, 32768},
                              {IPPROTO_TCP, TCP_KEEPIDLE, 7200},
                              {IPPROTO_TCP, TCP_KEEPINTVL, 75},
                              {IPPROTO_TCP, TCP_KEEPCNT, 9}});
  if (const auto found = values_.find(std::pair(level, name)); found != values_.end())
    return value_from<int>(found->second);
  for (const Default& each : defaults) {
    if (each.level == level && each.name == name) return each.value;
  }
  return 0;
}

bool SocketOptions::aborts_on_close() const {
  const auto found = values_.find(std::pair(SOL_SOCKET, SO_LINGER));
  if (found == values_.end()) return false;
  const auto [is_on, seconds] = value_from<linger>(found->second);
  return is_on != 0 && seconds == 0;
}

}  // namespace heddle::detail::plain::os
