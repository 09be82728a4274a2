// A register on three Raft nodes, whose leader answers reads from a lease.
//
// usage: raft BUG SEEDS RUNS [shrink]
//
// It searches with each seed from 1 on, and prints the run of the first failure, or "none". BUG is
// "none", or one of the names that `has_bug` is asked about. With "shrink" it shrinks each
// failure too; set HEDDLE_OUT to get the trace.
#include <algorithm>
#include <array>
#include <heddle/heddle.hpp>
#include <iostream>
#include <map>
#include <set>

namespace {

using namespace std::chrono_literals;
using heddle::Clock;

/// The nodes, and then the clients.
constexpr std::array names{"n0", "n1", "n2", "c0", "c1", "c2"};
constexpr int node_count = 3;

std::string_view bug;
bool has_bug(std::string_view name) { return bug == name; }

struct Command {
  enum Kind : std::uint8_t { read, write, swap, nothing };
  Kind kind = nothing;
  int first = 0;
  int second = 0;
};

void showValue(const Command& command, std::ostream& text) {
  text << std::array{"read", "write", "swap", "nothing"}.at(command.kind) << ' ' << command.first
       << ' ' << command.second;
}

int apply(int& value, const Command& command) {
  if (command.kind == Command::write) value = command.first;
  if (command.kind != Command::swap) return command.kind == Command::write ? 0 : value;
  if (value != command.first) return 0;
  value = command.second;
  return 1;
}

struct Entry {
  int term = 0;
  int client = -1;
  int serial = 0;
  Command command{};
};

struct Message {
  enum Kind : std::uint8_t { ask_vote, vote, append, appended, request, reply };
  Kind kind;
  int from = 0;
  int term = 0;
  int index = 0;
  int term_at_index = 0;
  int committed = 0;
  bool agrees = false;
  std::vector<Entry> entries{};
  Clock::time_point sent{};
  int serial = 0;
  int result = 0;
  Command command{};
};

struct Durable {
  int term = 0;
  int voted_for = -1;
  std::vector<Entry> log{Entry{}};
};

struct World {
  heddle::Network<Message> network;
  std::array<heddle::Store<int, Durable>, node_count> disks;
  std::map<int, int> leader_of_term;
};

class Server {
 public:
  Server(World& world, int id) : world_(world), id_(id) {}

  void serve() {
    while (true) {
      if (const auto message = endpoint_.receive_for(std::max(deadline_ - clock_.now(), 0ns))) {
        handle(*message);
        apply_committed();
      } else {
        role_ == Role::leader ? send_entries() : stand();
      }
    }
  }

 private:
  enum class Role : std::uint8_t { follower, candidate, leader };

  [[nodiscard]] int last() const { return static_cast<int>(own_.log.size()) - 1; }
  [[nodiscard]] Clock::time_point election_time() const {
    return clock_.now() + 300ms + id_ * 40ms + heddle::choose(0, 100) * 1ms;
  }

  void send(int to, Message message) {
    message.from = id_;
    message.term = own_.term;
    endpoint_.send(names.at(to), std::move(message));
  }

  void save(bool syncs = true) {
    world_.disks.at(id_).write(0, own_);
    if (syncs) world_.disks.at(id_).sync();
  }

  void stand() {
    role_ = Role::candidate;
    ++own_.term;
    own_.voted_for = id_;
    votes_ = {id_};
    save();
    deadline_ = election_time();
    for (int peer = 0; peer < node_count; ++peer) {
      if (peer == id_) continue;
      send(peer,
           {.kind = Message::ask_vote, .index = last(), .term_at_index = own_.log.back().term});
    }
  }

  void send_entries() {
    for (int peer = 0; peer < node_count; ++peer) {
      const int next = next_.at(peer);
      if (peer == id_) continue;
      send(peer, {.kind = Message::append,
                  .index = next - 1,
                  .term_at_index = own_.log[next - 1].term,
                  .committed = committed_,
                  .entries = {own_.log.begin() + next, own_.log.end()},
                  .sent = clock_.now()});
    }
    deadline_ = clock_.now() + 100ms;
  }

  void handle(const Message& message) {
    // The lease rests on this: nobody votes soon after hearing from a leader.
    if (message.kind == Message::ask_vote &&
        (role_ == Role::leader || clock_.now() < heard_ + 300ms))
      return;
    if (message.term > own_.term) {
      own_.term = message.term;
      own_.voted_for = -1;
      if (std::exchange(role_, Role::follower) == Role::leader) deadline_ = election_time();
      save();
    }
    if (message.kind == Message::ask_vote) on_ask_vote(message);
    if (message.kind == Message::vote) on_vote(message);
    if (message.kind == Message::append) on_append(message);
    if (message.kind == Message::appended) on_appended(message);
    if (message.kind == Message::request) on_request(message);
  }

  void on_ask_vote(const Message& message) {
    const bool is_fresh =
        std::pair(message.term_at_index, message.index) >= std::pair(own_.log.back().term, last());
    const bool agrees = message.term == own_.term && (is_fresh || has_bug("vote_any_log")) &&
                        (own_.voted_for < 0 || own_.voted_for == message.from);
    if (agrees) {
      own_.voted_for = message.from;
      save(!has_bug("vote_not_synced"));
      deadline_ = election_time();
    }
    send(message.from, {.kind = Message::vote, .agrees = agrees});
  }

  void on_vote(const Message& message) {
    if (role_ != Role::candidate || !message.agrees ||
        (message.term != own_.term && !has_bug("stale_vote")))
      return;
    votes_.insert(message.from);
    if (votes_.size() <= node_count / 2) return;
    role_ = Role::leader;
    heddle::require(world_.leader_of_term.emplace(own_.term, id_).first->second == id_,
                    "one_leader", "term {} has two leaders", own_.term);
    next_.fill(last() + 1);
    matched_ = {};
    acknowledged_ = {};
    add_entry({own_.term});
  }

  void add_entry(const Entry& entry) {
    own_.log.push_back(entry);
    save();
    send_entries();
  }

  void on_append(const Message& message) {
    const bool is_current = message.term == own_.term;
    const bool fits = is_current && message.index <= last() &&
                      own_.log[message.index].term == message.term_at_index;
    if (is_current) {
      role_ = Role::follower;
      heard_ = clock_.now();
      deadline_ = election_time();
    }
    const int end = message.index + static_cast<int>(message.entries.size());
    if (fits) {
      for (int index = message.index; const Entry& entry : message.entries) {
        if (++index <= last() && own_.log[index].term != entry.term) own_.log.resize(index);
        if (index > last()) own_.log.push_back(entry);
      }
      if (!message.entries.empty()) save(!has_bug("ack_before_sync"));
      committed_ = std::max(committed_, std::min(message.committed, end));
    }
    send(message.from, {.kind = Message::appended,
                        .index = end,
                        .agrees = fits,
                        .sent = is_current ? message.sent : Clock::time_point()});
  }

  void on_appended(const Message& message) {
    if (role_ != Role::leader || message.term != own_.term) return;
    const int peer = message.from;
    acknowledged_.at(peer) =
        std::max(acknowledged_.at(peer), has_bug("lease_from_ack") ? clock_.now() : message.sent);
    if (!message.agrees) {
      next_.at(peer) = std::max(1, next_.at(peer) - 1);
      return;
    }
    matched_.at(peer) = std::max(matched_.at(peer), message.index);
    next_.at(peer) = matched_.at(peer) + 1;
    if (message.index > committed_ && own_.log[message.index].term == own_.term)
      committed_ = message.index;
  }

  void on_request(const Message& message) {
    if (role_ != Role::leader) return;
    const bool has_lease =
        has_bug("no_lease") || clock_.now() < std::ranges::max(acknowledged_) + 250ms;
    if (message.command.kind != Command::read || !has_lease ||
        own_.log[committed_].term != own_.term)
      return add_entry({own_.term, message.from, message.serial, message.command});
    send(message.from, {.kind = Message::reply, .serial = message.serial, .result = value_});
  }

  void apply_committed() {
    while (applied_ < std::min(committed_, last())) {
      const Entry entry = own_.log[++applied_];
      if (entry.client < 0) continue;
      auto& [serial, result] = last_of_client_[entry.client];
      if (entry.serial > serial || has_bug("no_dedupe")) {
        serial = entry.serial;
        result = apply(value_, entry.command);
      }
      if (role_ == Role::leader && entry.serial == serial)
        send(entry.client, {.kind = Message::reply, .serial = serial, .result = result});
    }
  }

  World& world_;
  int id_;
  heddle::Network<Message>::Endpoint endpoint_ = world_.network[names.at(id_)];
  heddle::SkewedClock clock_;
  Durable own_ = world_.disks.at(id_).read(0).value_or(Durable());
  Role role_ = Role::follower;
  int committed_ = 0;
  int applied_ = 0;
  int value_ = 0;
  std::array<int, node_count> next_{};
  std::array<int, node_count> matched_{};
  std::array<Clock::time_point, node_count> acknowledged_{};
  Clock::time_point heard_ = clock_.now();
  Clock::time_point deadline_ = election_time();
  std::set<int> votes_;
  std::map<int, std::pair<int, int>> last_of_client_;  ///< Its serial and its result.
};

/// Asks the nodes in turn until one answers.
struct Client {
  int call(World& world, int id, const Command& command) {
    const auto endpoint = world.network[names.at(id)];
    ++serial;
    heddle::sleep_for(heddle::choose(0, 500) * 1ms);
    for (;; node = (node + 1) % node_count) {
      endpoint.send(names.at(node),
                    {.kind = Message::request, .from = id, .serial = serial, .command = command});
      for (const auto end = Clock::now() + 150ms; const auto reply = endpoint.receive_until(end);) {
        if (reply->serial == serial) return reply->result;
      }
    }
  }

  int serial = 0;
  int node = 0;
};

void use_register() {
  World world;
  const heddle::Node n0(names[0], [&] { Server(world, 0).serve(); });
  const heddle::Node n1(names[1], [&] { Server(world, 1).serve(); });
  const heddle::Node n2(names[2], [&] { Server(world, 2).serve(); });
  const heddle::Task calm = heddle::spawn("calm", [] {
    heddle::sleep_for(5s);
    heddle::stop_faults();
  });
  const auto value = rc::gen::resize(100, rc::gen::inRange(0, 4));
  const auto commands = rc::gen::construct<Command>(
      rc::gen::element(Command::read, Command::write, Command::swap), value, value);
  std::array<Client, 3> clients;
  heddle::Linearizable<int>().run_commands(
      commands,
      [&](const Command& command, int client) {
        return clients.at(client).call(world, node_count + client, command);
      },
      [](int& model, const Command& command) { return apply(model, command); });
}

}  // namespace

int main(int count, char** words) {
  const bool shrinks = count == 5 && words[4] == std::string_view("shrink");
  if (count != 4 && !shrinks) return 2;
  bug = words[1];
  for (std::uint64_t seed = 1; seed <= std::stoull(words[2]); ++seed) {
    heddle::Options options{.runs = std::stoull(words[3]), .seed = seed, .out = ""};
    if (!shrinks) options.shrink_runs = 0;
    const heddle::Report report = heddle::check(use_register, options);
    if (report.verdict == heddle::Verdict::inconclusive) return 3;
    std::cout << (report.failure ? std::to_string(report.failure->run) : "none") << '\n';
  }
}
