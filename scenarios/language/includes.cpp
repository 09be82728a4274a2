#include "language/includes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "format/input_error.hpp"
#include "language/cases.hpp"
#include "language/fields.hpp"
#include "language/registry.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t max_included_files = 100;
constexpr std::size_t max_included_bytes = std::size_t{8} << 20;
constexpr std::size_t max_included_values = 500'000;

std::filesystem::path identity_of(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, ignored);
  return real.empty() ? std::filesystem::path(path) : real;
}

/// A map of matchers, or a draw, is one value: half of it and half of another would be neither.
bool can_be_merged(const Node& node) {
  return node.is_map() && std::ranges::none_of(node.entries, [](const Node::Entry& entry) {
           return find_named(matchers(), entry.key.text) != nullptr ||
                  find_named(value_words(), entry.key.text) != nullptr;
         });
}

/// `section` is the top-level key that the two maps are under, and `depth` how far.
void merge_maps(Node& winner, Node included, const std::string& section, int depth) {
  // The names of actors, and the keys of data, are the tester's own and keep their letter case.
  const bool folds = depth == 0 || (depth == 1 && section != "actors");
  const auto key_of = [&](const Node::Entry& entry) {
    return folds ? folded(entry.key.text) : entry.key.text;
  };
  std::map<std::string, std::size_t> own;
  for (std::size_t index = 0; index < winner.entries.size(); ++index)
    own.try_emplace(key_of(winner.entries[index]), index);
  for (Node::Entry& entry : included.entries) {
    const std::string key = key_of(entry);
    const auto found = own.find(key);
    if (found == own.end()) {
      entry.merged = entry.merged || !folds;
      winner.entries.push_back(std::move(entry));
      continue;
    }
    Node& value = winner.entries[found->second].value;
    const bool holds_values = depth != 0 && section != "faults" && section != "actors";
    if (depth == 0 && (key == "setup" || key == "teardown")) {
      // A list within a list of steps stands for its steps.
      Node joined{.kind = Node::Kind::list, .at = value.at};
      for (Node* steps : {&entry.value, &value}) {
        if (!steps->is_blank()) joined.items.push_back(std::move(*steps));
      }
      value = std::move(joined);
    } else if (holds_values ? can_be_merged(value) && can_be_merged(entry.value)
                            : value.is_map() && entry.value.is_map()) {
      merge_maps(value, std::move(entry.value), depth == 0 ? key : section, depth + 1);
    }
  }
}

}  // namespace

std::string path_beside(const Node& name) {
  std::string path = name.text;
  std::ranges::replace(path, '\\', '/');
  return std::filesystem::path(name.at.source->name).parent_path() / path;
}

std::optional<Node> take_key(Node& map, std::string_view word, Diagnostics& diagnostics) {
  std::optional<Node> value;
  std::vector<Node::Entry> kept;
  for (Node::Entry& entry : map.entries) {
    if (folded(entry.key.text) != word) {
      kept.push_back(std::move(entry));
    } else if (!value) {
      value = std::move(entry.value);
    } else if (!entry.merged) {
      diagnostics.error(entry.key.at,
                        fmt::format("duplicate key \"{}\": letter case makes no difference", word));
    }
  }
  map.entries = std::move(kept);
  return value;
}

void Includes::merge_into(Node& root, const FileReader& read_file, Diagnostics& diagnostics) {
  collect(root, read_file, diagnostics);
  for (; !documents_.empty(); documents_.pop_back())
    merge_maps(root, std::move(documents_.back()), "", 0);
}

void Includes::collect(Node& document, const FileReader& read_file, Diagnostics& diagnostics) {
  const std::optional<Node> names = take_key(document, "include", diagnostics);
  if (!names || names->is_blank()) return;
  open_.push_back(document.at.source->name);
  for (const Node& name : names->is_list() ? names->items : std::vector{*names}) {
    std::optional<Node> included =
        diagnostics.failed() ? std::nullopt : read(name, read_file, diagnostics);
    if (!included) continue;
    take_key(*included, "part", diagnostics);
    collect(*included, read_file, diagnostics);
    documents_.push_back(std::move(*included));
  }
  open_.pop_back();
}

std::optional<Node> Includes::read(const Node& name, const FileReader& read_file,
                                   Diagnostics& diagnostics) {
  const auto refuse = [&](std::string why) {
    diagnostics.error(name.at, std::move(why));
    return std::nullopt;
  };
  const auto refuse_size = [&](std::size_t limit, std::string_view what) {
    return refuse(
        fmt::format("what this scenario includes is over the limit of {} {}", limit, what));
  };
  if (!name.is_scalar() || name.is_blank())
    return refuse("\"include\" needs the name of a file, or a list of them");
  const std::string path = path_beside(name);
  if (const auto first = std::ranges::find(open_, identity_of(path), identity_of);
      first != open_.end()) {
    return refuse(fmt::format("the includes go round in a circle: {} includes {}",
                              fmt::join(first, open_.end(), " includes "), *first));
  }
  if (!seen_.insert(identity_of(path)).second) return std::nullopt;
  if (sources_.size() == max_included_files) return refuse_size(max_included_files, "files");
  try {
    sources_.push_back({path, read_file(path)});
  } catch (const InputError& error) {
    return refuse(fmt::format("cannot include {}", error.what()));
  }
  bytes_ += sources_.back().text.size();
  if (bytes_ > max_included_bytes) return refuse_size(max_included_bytes, "bytes");
  std::optional<Node> document = read_yaml(sources_.back(), diagnostics);
  if (!document || document->is_blank() ||
      !require_map(*document, "a scenario's keys", diagnostics))
    return std::nullopt;
  values_ += weight_of(*document);
  if (values_ > max_included_values) return refuse_size(max_included_values, "values");
  return document;
}

}  // namespace heddle::detail
