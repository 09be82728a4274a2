#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "reader/node.hpp"
#include "reader/typing.hpp"
#include "values/spelling.hpp"

namespace heddle::detail {
namespace {

constexpr int deepest_nesting = 64;
constexpr std::size_t max_nodes = 500'000;
constexpr std::size_t max_text_bytes = std::size_t{32} << 20;

/// JSON escapes a character above U+FFFF as two halves, which libyaml refuses. This joins them.
std::string join_surrogate_pairs(const std::string& text) {
  if (!trimmed(text).starts_with('{')) return text;
  const auto half = [&](std::size_t at, unsigned first) {
    unsigned code = 0;
    if (at + 6 <= text.size() && text.compare(at, 2, "\\u") == 0)
      std::from_chars(text.data() + at + 2, text.data() + at + 6, code, 16);
    return code - first < 0x400 ? std::optional(code - first) : std::nullopt;
  };
  std::string whole;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = text[at] == '\\' ? 2 : 1;
    const auto high = length == 2 ? half(at, 0xd800) : std::nullopt;
    if (const auto low = high ? half(at + 6, 0xdc00) : std::nullopt) {
      whole += fmt::format("\\U{:08x}", 0x10000 + (*high << 10 | *low));
      at += 12;
    } else {
      whole.append(text, at, length);
      at += length;
    }
  }
  return whole;
}

/// Thrown when reading cannot go on, after the cause has been added to the diagnostics.
struct ReadAborted {};

/// How much a node takes once its aliases are expanded.
struct Weight {
  std::size_t nodes = 0;
  std::size_t bytes = 0;
  int depth = 0;
};

class YamlReader {
 public:
  YamlReader(const Source& source, Diagnostics& diagnostics)
      : source_(source), diagnostics_(diagnostics), text_(join_surrogate_pairs(source.text)) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.data()),
                                 text_.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Node read_document() {
    std::optional<Node> document;
    advance();
    while (advance() != YAML_STREAM_END_EVENT) {
      const Position start = here();
      advance();
      Node node = read_node(0);
      advance();
      if (node.is_blank()) continue;
      if (document)
        stop(start, "a second YAML document begins here; give each scenario its own file");
      document = std::move(node);
    }
    return document ? std::move(*document) : Node{.at = {&source_, 1, 1}};
  }

 private:
  struct Anchor {
    Node node;
    Weight weight;
  };

  static std::string text_of(const yaml_char_t* text) {
    return text != nullptr ? reinterpret_cast<const char*>(text) : "";
  }
  [[nodiscard]] Position position(const yaml_mark_t& mark) const {
    return {&source_, static_cast<std::uint32_t>(mark.line + 1),
            static_cast<std::uint32_t>(mark.column + 1)};
  }
  [[nodiscard]] Position here() const { return position(event_.start_mark); }

  [[noreturn]] void stop(Position at, std::string message) {
    diagnostics_.error(at, std::move(message));
    throw ReadAborted{};
  }

  void stop_at(std::optional<Slip> slip) {
    if (slip) stop(slip->at, std::move(slip->message));
  }

  /// What a word processor or a web page leaves in pasted text would pass for part of a name.
  void check_word(const Node& word) {
    if (!in_free_text_) stop_at(slips_.bullet_in(word));
    stop_at(pasted_space_in(word));
    if (const auto slip = curly_quotes_around(word)) diagnostics_.error(slip->at, slip->message);
  }

  [[noreturn]] void stop_at_syntax_error() {
    const std::string problem = parser_.problem != nullptr ? parser_.problem : "unknown fault";
    if (parser_.error == YAML_READER_ERROR) {
      const std::string_view before = std::string_view(text_).substr(0, parser_.problem_offset);
      const auto line = static_cast<std::uint32_t>(std::ranges::count(before, '\n') + 1);
      stop({&source_, line, static_cast<std::uint32_t>(before.size() - before.rfind('\n'))},
           "this cannot be read as text: " + problem);
    }
    stop_at(slips_.bullet_between(read_up_to_, position(parser_.problem_mark)));
    stop_at(slip_on_line(position(parser_.problem_mark)));
    if (parser_.context != nullptr) stop_at(slip_on_line(position(parser_.context_mark)));
    std::string message = "this is not valid YAML: " + problem;
    if (parser_.context != nullptr) {
      message += fmt::format(" ({} that begins on line {})", parser_.context,
                             parser_.context_mark.line + 1);
    }
    if (problem.starts_with("mapping values"))
      message += "; check the indentation, and put text that holds \": \" in quotes";
    stop(position(parser_.problem_mark), std::move(message));
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) stop_at_syntax_error();
    read_up_to_ = position(event_.end_mark);
    return event_.type;
  }

  void spend(Position at, Weight weight) {
    spent_.nodes += weight.nodes;
    spent_.bytes += weight.bytes;
    spent_.depth = std::max(spent_.depth, weight.depth);
    if (weight.depth > deepest_nesting) {
      stop(at, fmt::format("this is nested more than {} levels deep, which is the limit",
                           deepest_nesting));
    }
    if (spent_.nodes > max_nodes || spent_.bytes > max_text_bytes) {
      stop(at, fmt::format(
                   "with its aliases expanded, the file is over the limit of {} values or {} MiB",
                   max_nodes, max_text_bytes >> 20));
    }
  }

  Node read_alias(int depth) {
    const std::string name = text_of(event_.data.alias.anchor);
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      stop(here(),
           fmt::format("*{0} needs a complete &{0} before it; if it is text, put it in quotes",
                       name));
    }
    const Weight& weight = found->second.weight;
    spend(here(), {weight.nodes, weight.bytes, depth + weight.depth});
    return found->second.node;
  }

  Node read_node(int depth) {
    if (event_.type == YAML_ALIAS_EVENT) return read_alias(depth);
    const Weight before = spent_;
    spent_.depth = 0;
    Node node{.at = here()};
    spend(node.at, {1, 0, depth});
    std::string anchor;
    if (event_.type == YAML_SCALAR_EVENT) {
      const auto& scalar = event_.data.scalar;
      anchor = text_of(scalar.anchor);
      node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
      node.quoted = scalar.style != YAML_PLAIN_SCALAR_STYLE || text_of(scalar.tag) == YAML_STR_TAG;
      check_tag(node.at, scalar.tag);
      if (!node.quoted) {
        check_word(node);
        node.text = std::string(trimmed(node.text));
      }
      // Each `$name` becomes a value of its own.
      spend(node.at,
            {static_cast<std::size_t>(std::ranges::count(node.text, '$')), scalar.length, depth});
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = text_of(event_.data.sequence_start.anchor);
      check_tag(node.at, event_.data.sequence_start.tag);
      node.kind = Node::Kind::list;
      while (advance() != YAML_SEQUENCE_END_EVENT) node.items.push_back(read_node(depth + 1));
    } else {
      anchor = text_of(event_.data.mapping_start.anchor);
      check_tag(node.at, event_.data.mapping_start.tag);
      read_map(node, depth);
    }
    if (!anchor.empty()) {
      const Weight weight{spent_.nodes - before.nodes, spent_.bytes - before.bytes,
                          spent_.depth - depth};
      spend(node.at, {weight.nodes, weight.bytes, 0});
      anchors_[anchor] = {node, weight};
    }
    spent_.depth = std::max(spent_.depth, before.depth);
    return node;
  }

  void check_tag(Position at, const yaml_char_t* tag) {
    const std::string name = text_of(tag);
    if (name.empty() || name.starts_with("tag:yaml.org,2002:")) return;
    diagnostics_.error(
        at,
        fmt::format("the YAML tag {} means nothing here; if it is text, put it in quotes", name));
  }

  Node read_value_of(const Node& key, int depth) {
    const bool is_scalar = advance() == YAML_SCALAR_EVENT;
    // An `x-` key holds notes if it has a text, and otherwise what anchors bring into the scenario.
    in_free_text_ = is_scalar && event_.data.scalar.anchor == nullptr &&
                    (holds_prose(key.text) || folded(key.text).starts_with("x_"));
    Node value = read_node(depth);
    in_free_text_ = false;
    if (is_scalar && !value.quoted) {
      if (const auto slip = slips_.cut_by_comment(key.text, value, read_up_to_))
        diagnostics_.warning(slip->at, slip->message);
    }
    if (value.is_blank()) value.at = key.at;
    return value;
  }

  void read_map(Node& node, int depth) {
    node.kind = Node::Kind::map;
    std::map<std::string, std::uint32_t> lines;
    std::vector<Node> bases;
    while (advance() != YAML_MAPPING_END_EVENT) {
      Node key = read_node(depth + 1);
      Node value = read_value_of(key, depth + 1);
      if (!key.is_scalar()) {
        diagnostics_.error(key.at, "a key must be a word, not a list or a map");
      } else if (key.text == "<<" && !key.quoted) {
        if (!value.is_list())
          bases.push_back(std::move(value));
        else
          std::ranges::move(value.items, std::back_inserter(bases));
      } else if (const auto [first, added] = lines.emplace(key.text, key.at.line); !added) {
        diagnostics_.error(key.at, fmt::format("duplicate key \"{}\": it is on line {} already",
                                               key.text, first->second));
      } else {
        node.entries.push_back({std::move(key), std::move(value)});
      }
    }
    for (Node& base : bases) {
      if (!base.is_map()) diagnostics_.error(base.at, "only maps can be merged with <<");
      for (Node::Entry& entry : base.entries) {
        entry.merged = true;
        if (lines.emplace(entry.key.text, 0).second) node.entries.push_back(std::move(entry));
      }
    }
  }

  const Source& source_;
  Diagnostics& diagnostics_;
  std::string text_;
  SlipFinder slips_{text_};
  Position read_up_to_{&source_, 1, 1};
  bool in_free_text_ = false;  ///< The scalar being read may be a list of the writer's own.
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Anchor> anchors_;
  Weight spent_;
};

}  // namespace

std::optional<Node> read_yaml(const Source& source, Diagnostics& diagnostics) {
  try {
    return YamlReader(source, diagnostics).read_document();
  } catch (const ReadAborted&) {
    return std::nullopt;
  }
}

}  // namespace heddle::detail
