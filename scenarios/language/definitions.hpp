#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "language/expression_compiler.hpp"

namespace heddle::detail {

/// The named lists of steps under `define`. Each is compiled when a `do` first needs it, and then
/// shared. It also keeps the size of the steps, with every `do` written out, within limits.
class Definitions {
 public:
  using Compile = std::function<Steps(const Node& list)>;

  explicit Definitions(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  /// `map` must outlive this.
  void read(const Node& map);

  /// The steps that `name` stands for. Null after an error.
  std::shared_ptr<const Steps> steps_of(const Node& name, ExpressionCompiler::Nesting nesting,
                                        const Compile& compile);
  /// Those that `steps_of` was not asked for.
  [[nodiscard]] std::vector<const Node::Entry*> unused() const;

  /// To be called before and after compiling each step.
  void enter_step();
  void leave_step() { --depth_; }

 private:
  struct Compiled {
    std::shared_ptr<const Steps> steps;
    std::size_t size = 0;
    std::size_t depth = 0;
  };
  struct Definition {
    std::string name;
    const Node::Entry* entry;
    /// By whether it is inside a `repeat`, which decides if `$i` is known.
    std::map<bool, Compiled> compiled{};
  };

  bool is_within_limits(Position at);

  Diagnostics& diagnostics_;
  std::vector<Definition> definitions_;
  std::map<std::string, std::size_t> indices_;  ///< By folded name.
  std::vector<std::string> open_;               ///< Those being compiled, outermost first.
  std::size_t size_ = 0;
  std::size_t depth_ = 0;
  std::size_t deepest_ = 0;
  bool over_limit_ = false;
};

}  // namespace heddle::detail
