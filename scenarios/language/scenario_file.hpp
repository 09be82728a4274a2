#pragma once

#include <optional>
#include <string>
#include <vector>

#include "language/cases.hpp"
#include "language/includes.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

/// A scenario file that has been read and checked, with every row of its `cases`. Rows are compiled
/// again when they are wanted, so that a long table takes little memory.
class ScenarioFile {
 public:
  /// If `origin` has a row, as a trace's does, that is the only case and no table is read. Nor is
  /// an included file whose text `origin` has.
  ScenarioFile(Origin origin, const FileReader& read_file, Diagnostics& diagnostics);
  ScenarioFile(const ScenarioFile&) = delete;
  ScenarioFile& operator=(const ScenarioFile&) = delete;

  struct Title {
    std::string name;
    std::vector<std::string> tags;
  };
  /// The name and tags of each case. Empty if the file has errors.
  [[nodiscard]] const std::vector<Title>& titles() const { return titles_; }
  [[nodiscard]] Scenario scenario(std::size_t index) const;
  /// The document of a case, with its row filled in and what it includes merged.
  [[nodiscard]] Node document(std::size_t index) const;
  /// Whether the file is only for including. If so, it has no cases.
  [[nodiscard]] bool is_part() const { return is_part_; }

 private:
  void read_part_mark(Diagnostics& diagnostics);
  void read_includes(const FileReader& read_file, Diagnostics& diagnostics);
  void read_cases(const Node& cases, const FileReader& read_file, Diagnostics& diagnostics);
  void read_recorded_row(const Node& cases, Diagnostics& diagnostics);
  void check_cases(Diagnostics& diagnostics);
  std::optional<Scenario> compile(std::size_t index, std::size_t& budget,
                                  Diagnostics& diagnostics) const;

  Origin origin_;
  Source source_;
  Source table_;
  Includes includes_;
  Node root_;                ///< The document, without its `cases`.
  std::vector<Case> cases_;  ///< Empty for a file with no table.
  std::vector<Title> titles_;
  bool is_part_ = false;
};

/// For an `Origin` that holds all it needs: refuses to read any file.
std::string no_file(const std::string& path);

/// Compiles the one scenario that `origin` holds. Gives nothing if it has errors.
std::optional<Scenario> compile_scenario(const Origin& origin, Diagnostics& diagnostics);

}  // namespace heddle::detail
