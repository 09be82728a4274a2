#include "cli/program.hpp"
#include "cli/results.hpp"

namespace heddle::detail {

int exec_command(const Arguments& arguments) {
  if (arguments.program.empty())
    throw InputError("name the program after two dashes: heddle exec -- PROGRAM [ARGS]");
  const Variables variables = variables_for_program(arguments);
  const ProcessLimits limits = limits_of(arguments);
  require_plain(arguments.program[0]);
  Results results(arguments);
  results.investigate([&] {
    return supervise([&] { exec_program(arguments.program, variables); }, limits,
                     arguments.program[0] + " started nothing that was built with heddle-cc");
  });
  return results.finish();
}

}  // namespace heddle::detail
