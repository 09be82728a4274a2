// With the argument "fixed", it tests the store without its bug.
#include <iostream>

#include "cluster.hpp"

namespace {

using namespace std::chrono_literals;

struct Command {
  std::string key;
  int value = 0;  // To put, or 0 to get.
};

std::ostream& operator<<(std::ostream& text, const Command& command) {
  if (command.value == 0) return text << "get " << command.key;
  return text << "put " << command.key << ' ' << command.value;
}

int on_store(const Command& command, int client) {
  const std::string host(1, static_cast<char>('a' + client));
  heddle::sleep_for(1s * heddle::choose(0, 10));
  if (command.value != 0 && store::put(host, command.key, command.value)) return command.value;
  const std::optional<int> value =
      command.value == 0 ? store::get(host, command.key) : std::nullopt;
  if (!value) throw heddle::UnknownOutcome();
  return *value;
}

int on_model(int& value, const Command& command) {
  return command.value != 0 ? value = command.value : value;
}

void use_store(bool fixed) {
  const Cluster cluster(fixed);
  const std::vector<std::string> keys{"u", "v", "w", "x", "y", "z"};
  const auto commands =
      rc::gen::construct<Command>(rc::gen::elementOf(keys), rc::gen::element(0, 1, 2, 3));
  heddle::LinearizableByKey<std::string, int> history;
  history.run_commands(commands, &Command::key, on_store, on_model);

  // Once the faults stop, every replica must answer again, and with the right values.
  heddle::stop_faults();
  heddle::sleep_for(1s);
  for (int turn = 0; const std::string& key : keys) {
    history[key].call(
        "the last get " + key, [&] { return on_store({key}, turn++ % 3); },
        [](int value) { return value; });
  }
}

}  // namespace

int main(int count, char** words) {
  const bool fixed = count > 1 && std::string(words[1]) == "fixed";
  const heddle::Report report =
      heddle::check([&] { use_store(fixed); },
                    {.runs = 5000,
                     .name = "replicas",
                     .faults = {{"net_delay"}, {"partition"}, {.name = "restart", .at_most = 1}}});
  std::cout << report.text;
  return report.passed() ? 0 : 1;
}
