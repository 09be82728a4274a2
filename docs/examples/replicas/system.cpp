// The store, for scenario files.
#include <heddle/system.hpp>
#include <stdexcept>

#include "cluster.hpp"

namespace {

struct Settings {
  bool fixed = false;
};

struct Replicas {
  explicit Replicas(const Settings& settings) : cluster(settings.fixed) {}
  Cluster cluster;
};

void put(Replicas& /*replicas*/, const std::string& key, int value, const std::string& via) {
  if (!store::put(via, key, value)) throw std::runtime_error("no answer");
}

int get(Replicas& /*replicas*/, const std::string& key, const std::string& via) {
  if (const std::optional<int> value = store::get(via, key)) return *value;
  throw std::runtime_error("no answer");
}

const heddle::Argument key{"key", "A word."};
const heddle::Argument via{"via", "The replica to ask.", {.one_of = {"a", "b", "c"}}};

const auto replicas =
    heddle::System<Replicas, Settings>("replicas", "A key-value store on the nodes a, b and c.")
        .setting("fixed", "Whether its bug is fixed.", &Settings::fixed)
        .operation("put", "Stores a value.", put, {key, {"value", "A number."}, via})
        .operation("get", "Gives a value.", get, {key, via})
        .fault("partition", "Replicas cannot reach each other for a time.")
        .fault("restart", "A replica is killed or loses power, and comes back.")
        .fault("net_delay", "Bytes come late.");

}  // namespace
