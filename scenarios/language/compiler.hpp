// From YAML to a scenario. The members of `Compiler` are defined by job in compile_scenario.cpp,
// compile_faults.cpp, compile_steps.cpp and compile_values.cpp.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "language/cases.hpp"
#include "language/scenario.hpp"
#include "reader/node.hpp"

namespace heddle::detail {

inline const Type text_type = type_of<std::string>();
inline const Type duration_type = type_of<Clock::duration>();

/// The values of a map whose keys are words of the language, by the words' plain forms.
class Fields {
 public:
  /// Reports keys that are unknown or given twice. `what` is what a key is: "setting".
  Fields(const Node& map, const std::vector<std::string>& known, std::string_view what,
         Diagnostics& diagnostics);

  /// Null if the key is not there.
  const Node* operator[](std::string_view word) const;

 private:
  std::map<std::string, const Node*> values_;
};

class Compiler {
 public:
  /// `row` is the case that has been filled in, if there is one.
  Compiler(Diagnostics& diagnostics, const Case* row) : diagnostics_(diagnostics), row_(row) {}
  Scenario compile(const Node& root, const Origin& origin);

 private:
  struct Use {
    std::string name;
    Position at;
  };

  // compile_scenario.cpp
  void read_header(const Fields& fields);
  void read_system(const Node& root, const Node* name);
  void read_settings(const Node* with, const Overrides& overrides);
  void apply_setting(const std::string& name, const Node& value);
  void read_properties(const Fields& fields);
  void read_actors(const Node& root, const Node* actors);
  Actor read_actor(const Node::Entry& entry);
  void check_uses();
  void report_unknown_name(const Use& use);

  // compile_faults.cpp
  void read_faults(const Node& faults);
  Fault read_fault(const std::string& name, const Node& value);
  double read_chance(const Node& node);

  // compile_steps.cpp
  Steps read_steps(const Node* list);
  Step read_step(const Node& node);
  Step::Action read_common_step(const ParameterSpec& step, const Node& value);
  Step::Action read_invocation(const OperationSpec& operation, const Node& value);
  Step::Action read_repeat(const Node& value);
  Step::Action read_one_of(const Node& value);
  Steps required_steps(const Fields& fields, const Node& map);
  std::vector<Expectation> read_expectations(const Node& map);

  // compile_values.cpp
  /// Reports an error, and gives nothing, unless `node` is a plain value of this type.
  std::optional<Value> constant(const Node& node, const Type& type);
  /// The same, for text that is no prose, where a `$name` is a mistake.
  std::optional<Value> setting(Node node, const Type& type);
  void resolve_dollars(Node& node);
  /// If `node` is a table's number, the same in plain notation, unless `type` is text.
  std::optional<Node> plain_number(const Node& node, const Type& type);
  /// `type` must outlive the scenario.
  Expression expression(const Node& node, const Type& type);
  Expression read_text(const Node& node);
  Expression read_between(const Node& ends, const Type& type);
  Pattern pattern(const Node& node, const Type& type, bool exact);
  Pattern read_matcher(const std::string& word, const Node& argument, const Type& type, bool exact);
  static bool is_drawn_or_literal(const Node& node);

  bool require_map(const Node& node, std::string_view what);
  static Site site_of(const Node& word);

  Diagnostics& diagnostics_;
  const Case* row_;
  Scenario scenario_;
  const DefectSpec* defect_ = nullptr;
  int repeats_ = 0;  ///< How many enclose the step that is being read.
  bool in_actor_ = false;

  // Names can be checked only once the whole file has been read.
  std::set<std::string> saved_;
  std::vector<Use> variables_;
  std::set<std::string> signalled_;
  bool signals_computed_ = false;
  std::vector<Use> awaited_;
  std::vector<Use> cancelled_;
  std::vector<Use> observed_;
};

}  // namespace heddle::detail
