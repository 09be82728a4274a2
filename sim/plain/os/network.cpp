#include "plain/os/network.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <unistd.h>

#include <filesystem>

#include "plain/os/machine.hpp"
#include "plain/os/paths.hpp"

namespace heddle::detail::plain::os {

namespace {

/// Whether a socket that is bound to `own` gets what is sent to `to`.
bool covers(const Socket& socket, const Address& own, const Address& to) {
  if (!own.is_wildcard()) return own.host == to.host;
  return own.is_v4() == to.is_v4() ||
         (!own.is_v4() && socket.options.number(IPPROTO_IPV6, IPV6_V6ONLY) == 0);
}

String full_path(int folder, std::string_view path) {
  if (path.starts_with('\0')) return String(path);
  std::error_code error;
  const std::filesystem::path base =
      folder == AT_FDCWD ? "/proc/self/cwd" : fmt::format("/proc/self/fd/{}", folder);
  const std::filesystem::path joined = base / path;
  const std::filesystem::path full =
      std::filesystem::weakly_canonical(joined.parent_path(), error) / joined.filename();
  return String(full.native());
}

String name_of_private_socket(const disk::Inode& inode) {
  return String(fmt::format("#{}", inode.status.st_ino));
}

/// These two set `name` to what the network knows the path by, or give an error.
long prepare_to_bind(const String& path, bool is_bound, String& name) {
  Machine& machine = Machine::of(*this_thread);
  if (path.starts_with('\0') || !machine.disk) {
    name = full_path(AT_FDCWD, path);
    if (path.starts_with('\0')) return is_bound ? -EINVAL : 0;
    if (access(name.c_str(), F_OK) == 0 || machine.network.has_path(AT_FDCWD, path.c_str()))
      return -EADDRINUSE;
    if (access(name.substr(0, name.rfind('/') + 1).c_str(), W_OK) != 0) return -errno;
    return is_bound ? -EINVAL : 0;
  }
  disk::Place place;
  if (const long error = locate(machine, {AT_FDCWD, path.c_str()}, disk::LastPart::entry, place);
      error != 0)
    return error;
  if (place.inode || !place.outside.empty()) return place.inode ? -EADDRINUSE : -EPERM;
  const long error = is_bound ? -EINVAL : machine.disk->files.create(place, S_IFSOCK | ACCESSPERMS);
  if (error == 0) name = name_of_private_socket(*place.inode);
  return error;
}

long prepare_to_connect(const String& path, String& name) {
  Machine& machine = Machine::of(*this_thread);
  if (path.starts_with('\0') || !machine.disk) {
    name = full_path(AT_FDCWD, path);
    return path.starts_with('\0') || machine.network.has_path(AT_FDCWD, path.c_str()) ||
                   access(name.c_str(), F_OK) == 0
               ? 0
               : -errno;
  }
  disk::Place place;
  const long error = locate(machine, {AT_FDCWD, path.c_str()}, disk::LastPart::follow, place);
  if (error != 0 || !place.inode) return error != 0 ? error : -ENOENT;
  name = name_of_private_socket(*place.inode);
  return 0;
}

}  // namespace

void Network::attach(Internet::Interface& its_interface) {
  interface = &its_interface;
  its_interface.network = this;
}

bool Network::has_address(const Address& address) const {
  return address.is_loopback() || (interface != nullptr && address.host == interface->address);
}

const Internet::Interface* Network::far_end_for(const Address& to) const {
  return interface == nullptr || has_address(to) ? nullptr : internet.find(to.host);
}

Address::Host Network::source_for(const Address& to) const {
  return interface != nullptr && to.is_v4() && !to.is_loopback() ? interface->address
                                                                 : to.loopback();
}

bool Network::is_taken(const Socket& socket, const Address& address) const {
  const auto [begin, end] = ports_.equal_range(std::pair(socket.socket_type, address.port));
  return std::any_of(begin, end, [&](const auto& entry) {
    const Socket& other = *entry.second;
    const auto both = [&](int name) {
      return socket.options.is_on(name) && other.options.is_on(name);
    };
    return &other != &socket &&
           (covers(socket, address, other.local) || covers(other, other.local, address)) &&
           !both(SO_REUSEPORT) && !(both(SO_REUSEADDR) && !other.is_listening());
  });
}

long Network::bind_port(Socket& socket, const Address& address) {
  constexpr std::uint32_t first_port = 32768;
  constexpr std::uint32_t port_count = 28232;
  Address own = address;
  if (own.port != 0 && is_taken(socket, own)) return -EADDRINUSE;
  for (std::uint32_t tries = 0; own.port == 0; ++tries) {
    if (tries == port_count) return -EADDRNOTAVAIL;
    const auto port = static_cast<std::uint16_t>(first_port + ports_given_++ % port_count);
    if (!ports_.contains(std::pair(socket.socket_type, port))) own.port = port;
  }
  socket.local = own;
  ports_.emplace(std::pair(socket.socket_type, own.port), &socket);
  return 0;
}

long Network::bind_path(Socket& socket, const Address& address) {
  Address own = address;
  if (own.path.empty()) {
    if (!socket.local.path.empty()) return 0;
    own.path = '\0' + fmt::format("{:05x}", ports_given_++);
  }
  String name;
  if (const long error = prepare_to_bind(own.path, !socket.local.path.empty(), name); error != 0)
    return error;
  if (!paths_.try_emplace(name, &socket).second) return -EADDRINUSE;
  socket.local = own;
  return 0;
}

void Network::unbind(const Socket& socket) {
  const auto [begin, end] = ports_.equal_range(std::pair(socket.socket_type, socket.local.port));
  const auto is_own = [&](const auto& entry) { return entry.second == &socket; };
  if (const auto port = std::find_if(begin, end, is_own); port != end) ports_.erase(port);
  if (socket.local.path.empty()) return;
  const auto path = std::ranges::find_if(paths_, is_own);
  if (path == paths_.end()) return;
  path->second = nullptr;
  if (path->first.starts_with('\0')) paths_.erase(path);
}

Socket* Network::find_by_port(int type, const Address& from, const Address& to) const {
  if (has_address(to)) return find_here(type, from, to);
  const Internet::Interface* far_end = far_end_for(to);
  return far_end != nullptr && far_end->network != nullptr
             ? far_end->network->find_here(type, from, to)
             : nullptr;
}

// The closest match wins. Sockets that share a port take turns by the sender's port.
Socket* Network::find_here(int type, const Address& from, const Address& to) const {
  Vector<Socket*> best;
  int best_score = 0;
  for (auto [entry, end] = ports_.equal_range(std::pair(type, to.port)); entry != end; ++entry) {
    Socket& socket = *entry->second;
    const bool takes_it =
        type == SOCK_STREAM ? socket.is_listening() : !socket.remote || *socket.remote == from;
    if (!takes_it || !covers(socket, socket.local, to)) continue;
    const int score = (socket.remote ? 4 : 0) + (socket.local.is_wildcard() ? 0 : 2) +
                      (socket.family == AF_INET ? 1 : 0);
    if (score > best_score) best.clear();
    best_score = std::max(best_score, score);
    if (score == best_score) best.push_back(&socket);
  }
  if (best.empty()) return nullptr;
  return best.back()->options.is_on(SO_REUSEPORT) ? best[from.port % best.size()] : best.back();
}

long Network::find_by_path(int type, const Address& to, Socket*& found) const {
  if (to.path.empty()) return -EINVAL;
  String name;
  if (const long error = prepare_to_connect(to.path, name); error != 0) return error;
  const auto entry = paths_.find(name);
  if (entry == paths_.end()) return -ECONNREFUSED;
  found = entry->second;
  if (found == nullptr) return -ECONNREFUSED;
  if (found->socket_type != type) return name.starts_with('\0') ? -ECONNREFUSED : -EPROTOTYPE;
  return 0;
}

bool Network::has_path(int folder, const char* path) const {
  return !paths_.empty() && path != nullptr && *path != '\0' &&
         paths_.contains(full_path(folder, path));
}

void Network::unlink(int folder, const char* path) { paths_.erase(full_path(folder, path)); }

void Network::await_room(Socket& socket) {
  const auto is_it = [&](const std::weak_ptr<File>& other) {
    return other.lock().get() == &socket;
  };
  if (std::ranges::none_of(awaiting_room_, is_it))
    awaiting_room_.push_back(socket.weak_from_this());
}

void Network::make_room() {
  for (const std::weak_ptr<File>& waiting : std::exchange(awaiting_room_, {})) {
    if (const FileRef file = waiting.lock()) file->notify(writable);
  }
}

}  // namespace heddle::detail::plain::os
