// The calls on sockets.
#include <fmt/format.h>
#include <netinet/in.h>
#include <unistd.h>

#include <cstring>

#include "plain/os/calls.hpp"
#include "plain/os/datagram_socket.hpp"
#include "plain/os/real_file.hpp"
#include "plain/os/tcp_socket.hpp"
#include "plain/os/unix_socket.hpp"

namespace heddle::detail::plain::os {

namespace {

constexpr int descriptor_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

/// Gives 0, or why there is no such socket.
long make_socket(SystemCall& call, int family, int type_and_flags, int protocol,
                 std::shared_ptr<Socket>& made) {
  Network& network = call.machine.network;
  const int type = type_and_flags & ~descriptor_flags;
  const int flags = type_and_flags & SOCK_NONBLOCK;
  const bool is_internet = family == AF_INET || family == AF_INET6;
  if (family <= AF_UNSPEC || family >= AF_MAX) return -EAFNOSUPPORT;
  if (type <= 0 || type > SOCK_PACKET) return -EINVAL;
  if (family == AF_UNIX) {
    if (protocol != 0 && protocol != PF_UNIX) return -EPROTONOSUPPORT;
    if (type == SOCK_DGRAM || type == SOCK_RAW) made = make<UnixDatagramSocket>(network, flags);
    if (type == SOCK_STREAM || type == SOCK_SEQPACKET)
      made = make<UnixSocket>(network, type, flags);
    return made ? 0 : -ESOCKTNOSUPPORT;
  }
  if (!is_internet || (type != SOCK_STREAM && type != SOCK_DGRAM) ||
      (protocol != 0 && protocol != IPPROTO_TCP && protocol != IPPROTO_UDP))
    call.refuse(fmt::format("for family {}, type {} and protocol {}", family, type, protocol));
  if (protocol == (type == SOCK_STREAM ? IPPROTO_UDP : IPPROTO_TCP)) return -EPROTONOSUPPORT;
  if (type == SOCK_STREAM) made = make<TcpSocket>(network, family, flags);
  if (type == SOCK_DGRAM) made = make<UdpSocket>(network, family, flags);
  return 0;
}

long read_passed_files(SystemCall& call, msghdr header, Vector<FileRef>& files) {
  // Above the numbers that most programs get to.
  constexpr int place_in_transit = 512;
  for (cmsghdr* part = CMSG_FIRSTHDR(&header); part != nullptr; part = CMSG_NXTHDR(&header, part)) {
    if (part->cmsg_len < CMSG_LEN(0) || part->cmsg_len > header.msg_controllen) return -EINVAL;
    if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS) continue;
    for (const int number : std::span(reinterpret_cast<const int*>(CMSG_DATA(part)),
                                      (part->cmsg_len - CMSG_LEN(0)) / sizeof(int))) {
      File* file = call.machine.descriptors.find(number);
      const long copy = file != nullptr
                            ? 0
                            : raw_system_call(SYS_fcntl, number, F_DUPFD_CLOEXEC, place_in_transit);
      if (copy < 0) return copy;
      files.push_back(file != nullptr ? file->shared_from_this()
                                      : make<RealFile>(static_cast<int>(copy), true));
    }
  }
  return 0;
}

void write_passed_files(SystemCall& call, const Message& message, msghdr& header) {
  const std::size_t room = std::exchange(header.msg_controllen, 0);
  const std::size_t count =
      room < CMSG_LEN(0) ? 0 : std::min(message.files.size(), (room - CMSG_LEN(0)) / sizeof(int));
  if (count < message.files.size()) header.msg_flags |= MSG_CTRUNC;
  if (count == 0) return;
  DescriptorTable& table = call.machine.descriptors;
  const bool closes = (message.flags & MSG_CMSG_CLOEXEC) != 0;
  auto* part = static_cast<cmsghdr*>(header.msg_control);
  *part = {CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  for (std::size_t index = 0; index < count; ++index) {
    const FileRef& file = message.files[index];
    const auto number = static_cast<int>(
        dynamic_cast<const RealFile*>(file.get()) != nullptr
            ? table.adopt_real(raw_system_call(SYS_fcntl, file->descriptor,
                                               closes ? F_DUPFD_CLOEXEC : F_DUPFD, 0))
            : table.add(file, closes ? O_CLOEXEC : 0));
    std::memcpy(CMSG_DATA(part) + index * sizeof number, &number, sizeof number);
  }
  header.msg_controllen = std::min(room, CMSG_SPACE(count * sizeof(int)));
}

long check_header(SystemCall& call, const msghdr* header, int flags) {
  if ((flags & (MSG_OOB | MSG_FASTOPEN | MSG_ZEROCOPY)) != 0)
    call.refuse("with MSG_OOB, MSG_FASTOPEN or MSG_ZEROCOPY");
  if (header == nullptr || (header->msg_iov == nullptr && header->msg_iovlen != 0)) return -EFAULT;
  return header->msg_iovlen > IOV_MAX ? -EMSGSIZE
                                      : Buffers({header->msg_iov, header->msg_iovlen}, 0).check();
}

template <class Transfer>
long transfer_each(mmsghdr* headers, unsigned count, Transfer transfer) {
  if (headers == nullptr && count != 0) return -EFAULT;
  long done = 0;
  for (mmsghdr& header : std::span(headers, std::min<unsigned>(count, IOV_MAX))) {
    const long result = transfer(header.msg_hdr, done);
    if (result < 0) return done != 0 ? done : result;
    header.msg_len = static_cast<unsigned>(result);
    ++done;
  }
  return done;
}

}  // namespace

long calls::socket(SystemCall& call, int family, int type, int protocol) {
  // These talk to the kernel, as `getifaddrs` does, and to no network.
  if (family == AF_NETLINK || family == AF_ALG) return pass_on;
  call.begin();
  std::shared_ptr<Socket> made;
  if (const long refusal = make_socket(call, family, type, protocol, made); refusal != 0)
    return refusal;
  return call.machine.descriptors.add(made, type);
}

long calls::socketpair(SystemCall& call, int family, int type, int protocol, int* ends) {
  call.begin();
  std::array<std::shared_ptr<Socket>, 2> made;
  for (auto& each : made) {
    if (const long refusal = make_socket(call, family, type, protocol, each); refusal != 0)
      return refusal;
  }
  if (family != AF_UNIX) return -EOPNOTSUPP;
  if (const long refusal = call.machine.descriptors.add_pair(made[0], made[1], type, ends);
      refusal != 0)
    return refusal;
  if (is_reporting()) call.tell([&] { return fmt::format("-> {} and {}", ends[0], ends[1]); });
  if (auto* first = dynamic_cast<UnixSocket*>(made[0].get())) {
    first->pair_with(call, static_cast<UnixSocket&>(*made[1]));
  } else {
    static_cast<UnixDatagramSocket&>(*made[0]).connect_to(
        static_cast<UnixDatagramSocket&>(*made[1]));
    static_cast<UnixDatagramSocket&>(*made[1]).connect_to(
        static_cast<UnixDatagramSocket&>(*made[0]));
  }
  return 0;
}

long calls::bind(SystemCall& call, Socket& socket, const sockaddr* address, socklen_t length) {
  Address own;
  if (const long refusal = own.read(socket.family, address, length); refusal != 0) return refusal;
  const long result = socket.bind(own);
  call.tell([&] { return "to " + (result == 0 ? socket.local : own).text(socket.family); });
  return result;
}

long calls::listen(SystemCall& /*call*/, Socket& socket, int backlog) {
  return socket.listen(backlog);
}

long calls::accept(SystemCall& call, Socket& socket, sockaddr* address, socklen_t* length) {
  return accept4(call, socket, address, length, 0);
}

long calls::accept4(SystemCall& call, Socket& socket, sockaddr* address, socklen_t* length,
                    int flags) {
  if ((flags & ~descriptor_flags) != 0) return -EINVAL;
  std::shared_ptr<Socket> accepted;
  if (const long refusal = socket.accept(call, accepted); refusal != 0) return refusal;
  accepted->flags |= flags & SOCK_NONBLOCK;
  accepted->remote.value().write(socket.family, address, length);
  const long number = call.machine.descriptors.add(accepted, flags);
  if (number >= 0) call.tell([&] { return "-> " + accepted->label(); });
  return number;
}

long calls::connect(SystemCall& call, Socket& socket, const sockaddr* address, socklen_t length) {
  if (address != nullptr && length >= sizeof(sa_family_t) && address->sa_family == AF_UNSPEC)
    return socket.disconnect(call);
  Address to;
  if (const long refusal = to.read(socket.family, address, length); refusal != 0) return refusal;
  call.tell([&] { return "to " + to.text(socket.family); });
  return socket.connect(call, to);
}

long calls::shutdown(SystemCall& call, Socket& socket, int how) {
  if (how != SHUT_RD && how != SHUT_WR && how != SHUT_RDWR) return -EINVAL;
  call.tell([&] {
    return how == SHUT_RD ? "for reading" : how == SHUT_WR ? "for writing" : "both ways";
  });
  return socket.shut_down(call, how != SHUT_WR, how != SHUT_RD);
}

long calls::getsockname(SystemCall& call, Socket& socket, sockaddr* address, socklen_t* length) {
  call.only_looked = true;
  socket.local.write(socket.family, address, length);
  return length != nullptr ? 0 : -EFAULT;
}

long calls::getpeername(SystemCall& call, Socket& socket, sockaddr* address, socklen_t* length) {
  call.only_looked = true;
  if (!socket.is_connected()) return -ENOTCONN;
  socket.remote.value().write(socket.family, address, length);
  return length != nullptr ? 0 : -EFAULT;
}

long calls::setsockopt(SystemCall& call, Socket& socket, int level, int name, const void* value,
                       socklen_t length) {
  if (level == IPPROTO_IPV6 && name == IPV6_V6ONLY && socket.family == AF_INET6 &&
      socket.local.port != 0)
    return -EINVAL;
  const long result = socket.options.set(level, name, value, length);
  if (level == SOL_SOCKET && name == SO_PASSCRED && socket.options.is_on(name))
    call.refuse("with SO_PASSCRED");
  return result;
}

long calls::getsockopt(SystemCall& call, Socket& socket, int level, int name, void* value,
                       socklen_t* length) {
  const auto give = [&](auto answer) { return give_option(&answer, sizeof answer, value, length); };
  call.only_looked = true;
  switch (level == SOL_SOCKET ? name : 0) {
    case SO_ERROR:
      return give(static_cast<int>(-socket.take_error()));
    case SO_TYPE:
      return give(socket.socket_type);
    case SO_DOMAIN:
      return give(socket.family);
    case SO_PROTOCOL:
      return give(socket.family == AF_UNIX            ? 0
                  : socket.socket_type == SOCK_STREAM ? int{IPPROTO_TCP}
                                                      : int{IPPROTO_UDP});
    case SO_ACCEPTCONN:
      return give(socket.is_listening() ? 1 : 0);
    case SO_PEERCRED:
      return give(ucred{getpid(), geteuid(), getegid()});
    default:
      return socket.options.get(level, name, value, length);
  }
}

long calls::sendto(SystemCall& call, Socket& socket, void* buffer, std::size_t size, int flags,
                   sockaddr* to, socklen_t length) {
  iovec part{buffer, size};
  const msghdr header{to, length, &part, 1, nullptr, 0, 0};
  return sendmsg(call, socket, &header, flags);
}

long calls::recvfrom(SystemCall& call, Socket& socket, void* buffer, std::size_t size, int flags,
                     sockaddr* from, socklen_t* length) {
  iovec part{buffer, size};
  msghdr header{
      length != nullptr ? from : nullptr, length != nullptr ? *length : 0, &part, 1, nullptr, 0, 0};
  const long result = recvmsg(call, socket, &header, flags);
  if (result >= 0 && header.msg_name != nullptr && length != nullptr) *length = header.msg_namelen;
  return result;
}

long calls::sendmsg(SystemCall& call, Socket& socket, const msghdr* header, int flags) {
  if (const long refusal = check_header(call, header, flags); refusal != 0) return refusal;
  Buffers bytes({header->msg_iov, header->msg_iovlen}, call.caller);
  Message message{bytes, flags};
  const bool is_tcp = socket.family != AF_UNIX && socket.socket_type == SOCK_STREAM;
  long result = 0;
  if (header->msg_name != nullptr && header->msg_namelen != 0 && !is_tcp)
    result = message.address.emplace().read(
        socket.family, static_cast<const sockaddr*>(header->msg_name), header->msg_namelen);
  if (result == 0 && socket.family == AF_UNIX)
    result = read_passed_files(call, *header, message.files);
  if (result != 0) return result;
  if (message.address) call.tell([&] { return "to " + message.address->text(socket.family); });
  result = socket.send(call, message);
  call.tell_bytes(bytes);
  return result;
}

long calls::recvmsg(SystemCall& call, Socket& socket, msghdr* header, int flags) {
  if (const long refusal = check_header(call, header, flags); refusal != 0) return refusal;
  if ((flags & MSG_ERRQUEUE) != 0) return -EAGAIN;
  Buffers bytes({header->msg_iov, header->msg_iovlen}, call.caller);
  Message message{bytes, flags};
  const long result = socket.receive(call, message);
  if (result < 0) return result;
  call.tell_bytes(bytes);
  if (result == 0 && socket.socket_type == SOCK_STREAM) call.tell([] { return "-> end of input"; });
  call.only_looked = true;
  header->msg_flags = message.is_truncated ? MSG_TRUNC : 0;
  if (message.address) {
    message.address->write(socket.family, static_cast<sockaddr*>(header->msg_name),
                           &header->msg_namelen);
  } else if (header->msg_name != nullptr) {
    header->msg_namelen = 0;
  }
  write_passed_files(call, message, *header);
  return result;
}

long calls::sendmmsg(SystemCall& call, Socket& socket, mmsghdr* headers, unsigned count,
                     int flags) {
  bool is_cut_short = false;
  return transfer_each(headers, count, [&](const msghdr& header, long /*done*/) {
    const long result = is_cut_short ? -EAGAIN : sendmsg(call, socket, &header, flags);
    is_cut_short = result >= 0 &&
                   std::cmp_less(result, Buffers({header.msg_iov, header.msg_iovlen}, 0).left());
    return result;
  });
}

long calls::recvmmsg(SystemCall& call, Socket& socket, mmsghdr* headers, unsigned count,
                     int flags) {
  return transfer_each(headers, count, [&](msghdr& header, long done) {
    return recvmsg(call, socket, &header,
                   done != 0 && (flags & MSG_WAITFORONE) != 0 ? flags | MSG_DONTWAIT : flags);
  });
}

}  // namespace heddle::detail::plain::os
