#include "language/cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/names.hpp"
#include "render/words.hpp"
#include "values/spelling.hpp"
#include "values/table_number.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t bytes_per_value = 64;

/// Thrown when the filled-in cases would be larger than the limit of a file.
struct BudgetExceeded {};

void move_to(Node& node, Position at) {
  node.at = at;
  for (Node& item : node.items) move_to(item, at);
  for (Node::Entry& entry : node.entries) {
    move_to(entry.key, at);
    move_to(entry.value, at);
  }
}

/// A CSV cell as YAML. What YAML would cut short or refuse, such as `room #5` or `@home`, is text.
Node read_cell(const Node& cell, Diagnostics& diagnostics) {
  const bool structured = cell.text.find_first_of("[{\"'") == 0;
  if (!structured && cell.text.find(": ") == std::string::npos && !cell.text.starts_with("- "))
    return cell;
  const Source source{"", cell.text};
  Diagnostics own;
  std::optional<Node> node = read_yaml(source, own);
  if (own.failed() && structured) {
    diagnostics.error(cell.at, "in this cell, " + own.first_error());
  } else if (node && !own.failed() && (structured || !node->is_scalar())) {
    move_to(*node, cell.at);
    return std::move(*node);
  }
  return cell;
}

/// Replaces each `$name` in a scenario with the cell of that name in one row.
class RowSubstituter {
 public:
  RowSubstituter(const Case& row, std::size_t& budget, Diagnostics& diagnostics)
      : budget_(budget), diagnostics_(diagnostics) {
    for (const Node::Entry& cell : row.cells) {
      exact_.emplace(cell.key.text, &cell);
      // A spreadsheet's headers get capitals and spaces, which a `$name` need not repeat.
      plain_.emplace(folded(cell.key.text), &cell);
    }
  }

  void fill(Node& node) {
    if (node.sole_key() == "literal") return;
    for (Node& item : node.items) fill(item);
    std::set<std::string_view> keys;
    for (Node::Entry& entry : node.entries) {
      fill_text(entry.key);
      if (!keys.insert(entry.key.text).second)
        diagnostics_.error(entry.key.at, fmt::format("duplicate key \"{}\"", entry.key.text));
      if (node.sole_key() == "calc" && tokenize(entry.value.text).size() > 1) {
        fill_text(entry.value, true);
      } else {
        fill(entry.value);
      }
    }
    if (node.text.find('$') == std::string::npos) return;
    const std::vector<Token> tokens = tokenize(node.text);
    const Node* cell = tokens.size() == 1 ? find(tokens[0]) : nullptr;
    if (cell == nullptr) return fill_text(node);
    spend(weight_of(*cell));
    node = *cell;
  }

 private:
  void spend(std::size_t weight) {
    if (weight > budget_) throw BudgetExceeded{};
    budget_ -= weight;
  }

  const Node* find(const Token& token) {
    if (token.kind != Token::Kind::name || is_reserved_name(token.name)) return nullptr;
    auto found = exact_.find(token.name);
    if (found == exact_.end()) {
      found = plain_.find(folded(token.name));
      if (found == plain_.end()) return nullptr;
    }
    const Node& cell = found->second->value;
    if (cell.separator == '\0') return &cell;
    const auto [read, is_new] = read_.try_emplace(&cell);
    if (is_new) read->second = read_cell(cell, diagnostics_);
    return &read->second;
  }

  std::string text_of(const Node& cell, bool in_sum) {
    if (!cell.is_scalar()) return cell.value().text();
    try {
      if (in_sum && cell.separator != '\0') return with_plain_number(cell.text, cell.separator);
    } catch (const BadValue& error) {
      diagnostics_.error(cell.at, error.what());
    }
    return cell.text;
  }

  void fill_text(Node& node, bool in_sum = false) {
    if (node.text.find('$') == std::string::npos) return;
    std::string text;
    for (const Token& token : tokenize(node.text)) {
      const Node* cell = find(token);
      const std::string part =
          cell == nullptr ? std::string(token.written) : text_of(*cell, in_sum);
      if (cell != nullptr) spend(part.size() / bytes_per_value);
      // In "${minutes}m" the number is still the spreadsheet's.
      if (cell != nullptr && text.empty()) node.separator = cell->separator;
      text += part;
    }
    node.text = std::move(text);
  }

  std::size_t& budget_;
  Diagnostics& diagnostics_;
  std::map<std::string, const Node::Entry*, std::less<>> exact_;
  std::map<std::string, const Node::Entry*, std::less<>> plain_;
  std::map<const Node*, Node> read_;
};

void collect_names(const Node& node, std::set<std::string>& names) {
  if (node.sole_key() == "literal") return;
  for (const Token& token : tokenize(node.text)) {
    if (token.kind == Token::Kind::name) names.insert(folded(token.name));
  }
  for (const Node& item : node.items) collect_names(item, names);
  for (const Node::Entry& entry : node.entries) {
    collect_names(entry.key, names);
    collect_names(entry.value, names);
  }
}

}  // namespace

std::vector<Case> cases_of(const Node& list, Diagnostics& diagnostics) {
  std::vector<Case> cases;
  for (const Node& item : list.items) {
    if (!item.is_map()) diagnostics.error(item.at, "a case is a map of names and their values");
    cases.push_back({item.at, item.entries});
  }
  return cases;
}

std::vector<Case> cases_of(const Table& table) {
  std::vector<Case> cases;
  for (const std::vector<TableCell>& cells : table.rows) {
    Case& row = cases.emplace_back(Case{cells.front().at, {}});
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const TableCell& title = table.header[column];
      if (title.text.empty()) continue;
      row.cells.push_back(
          {{.at = title.at, .text = title.text},
           {.separator = table.separator, .at = cells[column].at, .text = cells[column].text}});
    }
  }
  return cases;
}

std::set<std::string> names_used(const Node& node) {
  std::set<std::string> names;
  collect_names(node, names);
  return names;
}

std::string name_of(const Case& row) {
  for (const Node::Entry& cell : row.cells) {
    if (folded(cell.key.text) == "name") return cell.value.text;
  }
  return "";
}

std::optional<Node> fill_in(const Node& scenario, const Case& row, std::size_t& budget,
                            Diagnostics& diagnostics) {
  try {
    Node filled = scenario;
    RowSubstituter(row, budget, diagnostics).fill(filled);
    return filled;
  } catch (const BudgetExceeded&) {
    return std::nullopt;
  }
}

std::size_t weight_of(const Node& node) {
  std::size_t weight = 1 + node.text.size() / bytes_per_value + std::ranges::count(node.text, '$');
  for (const Node& item : node.items) weight += weight_of(item);
  for (const Node::Entry& entry : node.entries)
    weight += weight_of(entry.key) + weight_of(entry.value);
  return weight;
}

}  // namespace heddle::detail
