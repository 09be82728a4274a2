// Finding out whether a script starts more than one program that could be searched.
#pragma once

#include <string>

namespace heddle::detail {

/// Holds the path of the file in which programs sign the roll.
inline constexpr const char* roll_call_variable = "HEDDLE_ROLL_CALL";

/// The command's side. A program finds the roll by its path, so it signs even if the script has
/// closed the descriptors that lead to the supervisor.
class RollCall {
 public:
  RollCall();
  RollCall(const RollCall&) = delete;
  RollCall& operator=(const RollCall&) = delete;
  ~RollCall();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// For a script that is started again.
  void clear() const;
  /// The name of the second program that has signed; "" if there is none.
  [[nodiscard]] std::string second_program() const;

 private:
  int file_;
  std::string path_;
};

/// Signs the roll, if one is called. Ends this process unless it is the first. Call it once.
void answer_roll_call(const std::string& name);

/// Why there is no verdict on a script that runs `second` as well.
std::string second_program_reason(const std::string& second);

}  // namespace heddle::detail
