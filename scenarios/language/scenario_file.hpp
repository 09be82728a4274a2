#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "language/cases.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

/// A scenario file that has been read and checked, with every row of its `cases`. Rows are compiled
/// again when they are wanted, so that a long table takes little memory.
class ScenarioFile {
 public:
  /// Gives the text of the table at a path. Throws `InputError`.
  using TableReader = std::function<std::string(const std::string& path)>;

  /// If `origin` has a row, as a trace's does, that is the only case and no table is read.
  ScenarioFile(Origin origin, const TableReader& read_table, Diagnostics& diagnostics);
  ScenarioFile(const ScenarioFile&) = delete;
  ScenarioFile& operator=(const ScenarioFile&) = delete;

  struct Title {
    std::string name;
    std::vector<std::string> tags;
  };
  /// The name and tags of each case. Empty if the file has errors.
  [[nodiscard]] const std::vector<Title>& titles() const { return titles_; }
  [[nodiscard]] Scenario scenario(std::size_t index) const;
  /// Whether the file is only for including. If so, it has no cases.
  [[nodiscard]] bool is_part() const { return is_part_; }

 private:
  void read_cases(const Node& cases, const TableReader& read_table, Diagnostics& diagnostics);
  void read_recorded_row(const Node& cases, Diagnostics& diagnostics);
  void check_cases(Diagnostics& diagnostics);
  std::optional<Scenario> compile(std::size_t index, std::size_t& budget,
                                  Diagnostics& diagnostics) const;

  Origin origin_;
  Source source_;
  Source table_;
  Node root_;                ///< The document, without its `cases`.
  std::vector<Case> cases_;  ///< Empty for a file with no table.
  std::vector<Title> titles_;
  bool is_part_ = false;
};

/// Compiles the one scenario that `origin` holds. Gives nothing if it has errors.
std::optional<Scenario> compile_scenario(const Origin& origin, Diagnostics& diagnostics);

}  // namespace heddle::detail
