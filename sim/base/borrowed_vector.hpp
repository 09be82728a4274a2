#pragma once

#include <utility>
#include <vector>

namespace heddle::detail {

/// A vector that starts empty, but with the capacity of `lender`, to which it hands its capacity
/// back in the end. With it, state can be built fresh for each run without allocating.
template <class T>
class BorrowedVector : public std::vector<T> {
 public:
  explicit BorrowedVector(std::vector<T>& lender)
      : std::vector<T>(std::move(lender)), lender_(lender) {
    this->clear();
  }
  BorrowedVector(const BorrowedVector&) = delete;
  BorrowedVector& operator=(const BorrowedVector&) = delete;
  ~BorrowedVector() { this->swap(lender_); }

 private:
  std::vector<T>& lender_;
};

}  // namespace heddle::detail
