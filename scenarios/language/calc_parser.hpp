#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "language/expression.hpp"
#include "values/coerce.hpp"

namespace heddle::detail {

/// Compiles an operand that has a `$name` in it.
using NameCompiler = std::function<Expression(const std::string& written)>;

/// Compiles the text of a `calc`, and works out the parts that are constant. Throws `BadValue`.
Expression parse_calc(std::string_view text, const NameCompiler& compile_name);

/// Works out a `calc` that may have no `$name` in it. Throws `BadValue`.
Value constant_sum(std::string_view text, TimeReference today);

}  // namespace heddle::detail
