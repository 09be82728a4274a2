#pragma once

#include <string>

namespace heddle::detail {

/// Holds what a forked program prints.
class OutputCapture {
 public:
  /// Throws `std::system_error`.
  OutputCapture();
  OutputCapture(const OutputCapture&) = delete;
  OutputCapture& operator=(const OutputCapture&) = delete;
  ~OutputCapture();

  /// For the child: sends its output here or nowhere.
  void redirect(bool keeps_output) const;
  void clear() const;
  /// The last MiB of what has been kept.
  [[nodiscard]] std::string text() const;

 private:
  int file_;
  int null_device_;
};

}  // namespace heddle::detail
