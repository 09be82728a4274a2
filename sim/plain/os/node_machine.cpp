// A node that is a whole machine: its boots, and what is left of each.
#include "faults/injector.hpp"
#include "plain/os/machine.hpp"
#include "plain/os/tcp_socket.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail::plain {
namespace os {
namespace {

/// While it lives, the current thread is in the runtime, and works on another machine's behalf.
class Visit {
 public:
  explicit Visit(HostState& host) : home_(std::exchange(this_thread->host, &host)) {}
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { this_thread->host = home_; }

 private:
  Call call_;
  HostState* home_;
};

class NodeMachine final : public VirtualMachine {
 public:
  NodeMachine(Thread& maker, const MachineSettings& settings, Internet& internet)
      : runtime_(maker.runtime),
        internet_(internet),
        interface_(internet.connect(settings.host)),
        host_{.name = settings.name,
              .private_disk = settings.max_disk,
              .power_can_fail = true,
              .disk_model = settings.disk_model,
              .switched_on = maker.host->switched_on} {}

  void boot(TaskState& first) override {
    const Visit visit(host_);
    if (disk_ == nullptr) disk_ = make_for_run<Disk>(nullptr);
    machine_ = make_for_run<Machine>(runtime_, internet_, disk_);
    host_.system = machine_;
    machine_->network.attach(interface_);
    host_.device_offset = std::uint64_t{first.id} << 32;
    set_dark(false);
    Thread& thread = this_thread->thread_of(first);
    thread.host = &host_;
    thread.heritage = {};
    host_.name.copy(thread.heritage.name.data(), thread.heritage.name.size() - 1);
    if (std::exchange(has_lost_power_, false))
      host_.switched_on = clock_of(thread).steady(thread.run.now()) - time_to_boot;
  }

  void halt(Crash how) override {
    const Visit visit(host_);
    if (how == Crash::silent_power) set_dark(true);
    if (machine_ != nullptr) end_process(how);
    if (how != Crash::silent_power) set_dark(false);
    if (how != Crash::process && disk_ != nullptr) lose_power();
  }

  void end_run() override {
    if (machine_ != nullptr) release_real_resources();
    if (disk_ != nullptr) disk_->files.mappings.close_copies();
  }

 private:
  void set_dark(bool is_dark) {
    if (std::exchange(interface_.is_dark, is_dark) != is_dark) internet_.on_routes_changed();
  }

  void release_real_resources() {
    runtime_.node_streams().abandon(host_);
    machine_->descriptors.close_real_ones();
    disk_->files.mappings.unmap_all();
  }

  // The dead threads' stacks keep many of its files open, so none is left to its destructor.
  void end_process(Crash how) {
    runtime_.bury_threads(host_);
    for (TcpSocket* socket : List<TcpSocket*>(internet_.far_sockets)) {
      if (socket->is_on(machine_->network)) socket->abandon(how);
    }
    interface_.network = nullptr;
    machine_->alarm.set({});
    machine_->timers.clear();
    release_real_resources();
    disk_->lock_waiters.clear();
    disk_->files.end_process();
    host_.system = machine_ = nullptr;
  }

  void lose_power() {
    const DiskImage image = disk_->files.lose_power();
    disk_->files.discard();
    disk_ = make_for_run<Disk>(&image);
    has_lost_power_ = true;
  }

  Runtime& runtime_;
  Internet& internet_;
  Internet::Interface& interface_;
  HostState host_;
  Disk* disk_ = nullptr;
  Machine* machine_ = nullptr;  ///< Null while it is down.
  bool has_lost_power_ = false;
};

}  // namespace
}  // namespace os

VirtualMachine& make_node_machine(const MachineSettings& settings) {
  Thread& self = *this_thread;
  os::Network& network = os::Machine::of(self).network;
  if (network.interface == nullptr)
    network.attach(network.internet.connect(faults_of(self.run).cluster().main_host()));
  return *make_for_run<os::NodeMachine>(self, settings, network.internet);
}

}  // namespace heddle::detail::plain
