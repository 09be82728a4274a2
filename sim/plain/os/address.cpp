#include "plain/os/address.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/un.h>

#include <cstring>

namespace heddle::detail::plain::os {

namespace {

constexpr Address::Host any_v4{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr std::size_t v4_offset = 12;
constexpr socklen_t path_offset = offsetof(sockaddr_un, sun_path);

}  // namespace

Address Address::unbound(int family) { return {.host = family == AF_INET ? any_v4 : Host{}}; }

Address::Host Address::v4(std::uint32_t number) {
  Host own = any_v4;
  number = htonl(number);
  std::memcpy(&own[v4_offset], &number, sizeof number);
  return own;
}

long Address::read(int family, const sockaddr* from, socklen_t length) {
  if (length > sizeof(sockaddr_storage) || length < sizeof(sa_family_t)) return -EINVAL;
  if (from == nullptr) return -EFAULT;
  if (family == AF_UNIX) {
    if (length > sizeof(sockaddr_un) || from->sa_family != AF_UNIX) return -EINVAL;
    const std::string_view name(reinterpret_cast<const char*>(from) + path_offset,
                                length - path_offset);
    path = name.starts_with('\0') ? name : name.substr(0, name.find('\0'));
    return 0;
  }
  if (length < (family == AF_INET ? sizeof(sockaddr_in) : offsetof(sockaddr_in6, sin6_scope_id)))
    return -EINVAL;
  const auto* v4 = reinterpret_cast<const sockaddr_in*>(from);
  const bool is_unspecified =
      family == AF_INET && from->sa_family == AF_UNSPEC && v4->sin_addr.s_addr == 0;
  if (from->sa_family != family && !is_unspecified) return -EAFNOSUPPORT;
  port = ntohs(v4->sin_port);
  host = any_v4;
  if (family == AF_INET) {
    std::memcpy(&host[v4_offset], &v4->sin_addr, sizeof v4->sin_addr);
  } else {
    std::memcpy(host.data(), &reinterpret_cast<const sockaddr_in6*>(from)->sin6_addr, host.size());
  }
  return 0;
}

void Address::write(int family, sockaddr* to, socklen_t* length) const {
  if (to == nullptr || length == nullptr) return;
  const auto give = [&](const auto& address, std::size_t size) {
    std::memcpy(to, &address, std::min<std::size_t>({*length, size, sizeof address}));
    *length = static_cast<socklen_t>(size);
  };
  if (family == AF_UNIX) {
    sockaddr_un name{AF_UNIX, {}};
    path.copy(name.sun_path, sizeof name.sun_path);
    give(name, path_offset + path.size() + (path.empty() || path[0] == '\0' ? 0 : 1));
  } else if (family == AF_INET) {
    sockaddr_in v4{AF_INET, htons(port), {}, {}};
    std::memcpy(&v4.sin_addr, &host[v4_offset], sizeof v4.sin_addr);
    give(v4, sizeof v4);
  } else {
    sockaddr_in6 v6{AF_INET6, htons(port), 0, {}, 0};
    std::memcpy(&v6.sin6_addr, host.data(), host.size());
    give(v6, sizeof v6);
  }
}

bool Address::is_v4() const {
  return std::equal(any_v4.begin(), any_v4.begin() + v4_offset, host.begin());
}

bool Address::is_wildcard() const { return host == any_v4 || host == Host{}; }

bool Address::is_loopback() const {
  return is_v4() ? host[v4_offset] == IN_LOOPBACKNET : host == loopback();
}

bool Address::is_multicast() const { return is_v4() ? host[v4_offset] >= 224 : host[0] == 0xff; }

Address::Host Address::loopback() const {
  Host own = is_v4() ? any_v4 : Host{};
  if (is_v4()) own[v4_offset] = IN_LOOPBACKNET;
  own.back() = 1;
  return own;
}

std::string Address::text(int family) const {
  if (family == AF_UNIX)
    return path.starts_with('\0') ? '@' + std::string(path.begin() + 1, path.end())
                                  : std::string(path);
  if (is_wildcard() || host == loopback()) return fmt::format(":{}", port);
  std::array<char, INET6_ADDRSTRLEN> name{};
  inet_ntop(is_v4() ? AF_INET : AF_INET6, &host[is_v4() ? v4_offset : 0], name.data(), name.size());
  return is_v4() ? fmt::format("{}:{}", name.data(), port)
                 : fmt::format("[{}]:{}", name.data(), port);
}

}  // namespace heddle::detail::plain::os
