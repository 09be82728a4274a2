#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "reader/node.hpp"

namespace heddle::detail {

/// Gives the text of the file at a path. Throws `InputError`.
using FileReader = std::function<std::string(const std::string& path)>;

/// The path that `name` stands for in the file where it is written.
std::string path_beside(const Node& name);

/// Takes the key `word` out of a map, in any letter case, and gives its value.
std::optional<Node> take_key(Node& map, std::string_view word, Diagnostics& diagnostics);

/// The files that a scenario includes. Nodes that came from them point into this.
class Includes {
 public:
  /// Merges into `root` all that it includes, however indirectly. Each file counts once.
  void merge_into(Node& root, const FileReader& read_file, Diagnostics& diagnostics);

  [[nodiscard]] const std::deque<Source>& sources() const { return sources_; }

 private:
  /// Appends to `documents_` what `document` includes, each after what that includes in turn.
  void collect(Node& document, const FileReader& read_file, Diagnostics& diagnostics);
  std::optional<Node> read(const Node& name, const FileReader& read_file, Diagnostics& diagnostics);

  std::deque<Source> sources_;
  std::vector<Node> documents_;
  std::vector<std::string> open_;  ///< The files being read, outermost first.
  std::set<std::filesystem::path> seen_;
  std::size_t bytes_ = 0;
  std::size_t values_ = 0;
};

}  // namespace heddle::detail
