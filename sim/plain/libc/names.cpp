// Looking up hosts. Numeric addresses and the names of the run's machines exist, and nothing else.
#include <netdb.h>
#include <strings.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <string_view>

#include "faults/injector.hpp"
#include "plain/libc/simulated.hpp"
#include "plain/real.hpp"

using namespace heddle::detail::plain;

namespace {

bool is_local_name(const char* name) {
  constexpr std::string_view local = "localhost";
  std::string_view text = name;
  if (text.ends_with('.')) text.remove_suffix(1);
  const std::string_view last = text.substr(text.rfind('.') + 1);
  std::array<char, HOST_NAME_MAX + 1> own{};
  gethostname(own.data(), own.size() - 1);
  return (last.size() == local.size() &&
          strncasecmp(last.data(), local.data(), local.size()) == 0) ||
         text == "localhost.localdomain" || text == "ip6-localhost" ||
         strcasecmp(name, own.data()) == 0;
}

/// Empty unless a node that is a machine has that name.
std::string address_of_node(heddle::detail::Execution& run, const char* name) {
  if (name == nullptr || !faults_of(run).has_cluster()) return "";
  heddle::detail::Cluster& cluster = faults_of(run).cluster();
  const auto host = cluster.find(name);
  return host ? cluster.address_text(*host) : "";
}

}  // namespace

HEDDLE_REPLACE(int, gethostname, (char* name, std::size_t size)) {
  if (!Call() || !this_thread->host->is_node()) return real_gethostname()(name, size);
  const std::string_view own = this_thread->host->name;
  if (own.copy(name, size) == size) return through_errno(ENAMETOOLONG);
  name[own.size()] = '\0';
  return 0;
}

extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* hints,
                           addrinfo** found) {
  const auto real = HEDDLE_REAL(getaddrinfo);
  if (!simulates_io()) return real(name, service, hints, found);
  const Call call;
  addrinfo numeric = hints != nullptr ? *hints : addrinfo{};
  const bool is_local =
      name != nullptr && (numeric.ai_flags & AI_NUMERICHOST) == 0 && is_local_name(name);
  const std::string of_node =
      (numeric.ai_flags & AI_NUMERICHOST) == 0 ? address_of_node(call->run, name) : "";
  numeric.ai_flags = (numeric.ai_flags & ~AI_ADDRCONFIG) | AI_NUMERICHOST;
  if (!of_node.empty()) return real(of_node.c_str(), service, &numeric, found);
  if (name != nullptr && !is_local) return real(name, service, &numeric, found);

  // One family at a time, or the order would depend on the machine's routes.
  const int wanted = numeric.ai_family;
  if (wanted != AF_UNSPEC && wanted != AF_INET && wanted != AF_INET6) return EAI_FAMILY;
  addrinfo* first = nullptr;
  addrinfo** end = &first;
  int error = 0;
  for (const auto& [family, loopback] : {std::pair{AF_INET, "127.0.0.1"}, {AF_INET6, "::1"}}) {
    numeric.ai_family = family;
    if (wanted == AF_UNSPEC || wanted == family)
      error = real(is_local ? loopback : nullptr, service, &numeric, end);
    while (*end != nullptr) end = &(*end)->ai_next;
  }
  if (first != nullptr) *found = first;
  return first != nullptr ? 0 : error;
}
