// A key-value store on three replicas, any one of which may be out of reach. It knows nothing of
// heddle.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace store {

struct Config {
  std::vector<std::string> peers;  // The other two hosts.
  bool syncs_folder = false;       // The bug is to leave this off.
};

// Serves clients and peers, and never returns. Its files are in the folder "data".
void serve(const Config& config);

// These two give false or nothing if the store has not answered in time. A key is a word, and one
// that has never been put has the value 0.
bool put(const std::string& host, const std::string& key, int value);
std::optional<int> get(const std::string& host, const std::string& key);

}  // namespace store
