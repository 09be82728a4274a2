#include <fmt/format.h>

#include <heddle/network.hpp>
#include <map>
#include <stdexcept>

#include "faults/injector.hpp"
#include "faults/node_state.hpp"

namespace heddle::detail {

struct NetworkCore::Port {
  Port(Cluster& cluster, std::string_view its_name)
      : name(its_name), host(cluster.add_endpoint(name)), inbox(name.c_str(), "endpoint") {}

  std::string name;
  HostId host;
  LinkCore inbox;
};

class NetworkCore::State final : public Cluster::Listener {
 public:
  explicit State(Show its_show) : show(its_show) { cluster.listeners.push_back(this); }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (current_run != nullptr && current_run->id() == run_id_) std::erase(cluster.listeners, this);
  }

  void check_run() const {
    if (Execution::current("Network").id() != run_id_)
      throw std::logic_error("this heddle::Network is left over from an earlier run");
  }

  Execution& run = Execution::current("Network");
  Cluster& cluster = faults_of(run).cluster();
  Show show;
  std::map<std::string, Port, std::less<>> ports;

 private:
  // What is on its way when the fault strikes has passed the place of the cut, or else is dropped.
  void on_routes_changed() override {
    for (auto& [name, port] : ports) {
      const auto is_cut_off = [&, to = port.host](Nanos arrival, HostId sender) {
        return arrival > run.now() && cluster.is_cut(sender, to, Cluster::Cause::request);
      };
      port.inbox.take_out(is_cut_off, lost_);
    }
  }

  void on_crash(HostId node) override {
    for (auto& [name, port] : ports) {
      if (cluster[port.host].lies_on != node) continue;
      port.inbox.take_out([](Nanos /*arrival*/, HostId /*sender*/) { return true; }, lost_);
      port.inbox.reopen();
    }
  }

  std::uint64_t run_id_ = run.id();
  /// Their destructors are the user's code, which must not run within a fault.
  std::vector<LinkCore::Message> lost_;
};

NetworkCore::NetworkCore(const Names& endpoints, Show show)
    : state_(std::make_unique<State>(show)) {
  for (const std::string& name : endpoints.list) port(name);
}

NetworkCore::~NetworkCore() = default;

NetworkCore::Port& NetworkCore::port(std::string_view name) {
  state_->check_run();
  if (const auto known = state_->ports.find(name); known != state_->ports.end())
    return known->second;
  state_->run.touch_everything();
  return state_->ports.try_emplace(std::string(name), state_->cluster, name).first->second;
}

const std::string& NetworkCore::name_of(const Port& port) { return port.name; }

void NetworkCore::send(Port& from, std::string_view to, const LinkCore::Message& message) {
  constexpr Nanos usual_delay = 1'000'000'000;
  Port& target = port(to);
  Execution& run = state_->run;
  Cluster& cluster = state_->cluster;
  cluster.note_use(from.host);
  const bool is_open = target.inbox.begin_send();
  if (run.recording())
    target.inbox.describe_send(from.name, "to " + target.name, message, state_->show);
  const auto lose = [&](std::string_view why) {
    if (run.recording())
      run.journal->note(fmt::format("it is lost: {} {}", to, why)).message = run.steps();
  };
  if (!is_open) return;
  if (cluster.is_down(target.host)) return lose("is down");
  // What stays on one node meets no network.
  if (cluster[from.host].lies_on == cluster[target.host].lies_on)
    return target.inbox.deliver(message, run.now(), from.host);

  Outages& outages = faults_of(run).outages();
  outages.offer_partition(faults_of(run).rule_for("partition"), from.host, target.host);
  if (cluster.is_cut(from.host, target.host)) return lose("is cut off");
  if (outages.strikes_message("drop", from.host, target.host)) return;
  for (int copies = outages.strikes_message("duplicate", from.host, target.host) ? 2 : 1;
       copies > 0; --copies) {
    const Nanos delay = outages.delay_message("delay", usual_delay, from.host, target.host);
    target.inbox.deliver(message, saturating_add(run.now(), delay), from.host);
  }
}

LinkCore::Message NetworkCore::receive(Port& port, Nanos deadline) {
  state_->check_run();
  state_->cluster.note_use(port.host);
  return port.inbox.receive(deadline);
}

void NetworkCore::close(Port& port) {
  state_->check_run();
  if (!is_unwinding_after_crash(state_->run.task())) port.inbox.close();
}

}  // namespace heddle::detail
