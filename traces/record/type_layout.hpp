// Where the members of a C or C++ type lie, by its debug information.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "record/debug_info.hpp"

namespace heddle::detail {

/// 0 if it is not known.
std::size_t size_of_type(Dwarf_Die type);

/// "Account", with no scope and no template arguments. Empty for a lambda or a built-in type.
std::string class_name_of(Dwarf_Die type);

/// ".accounts[1].mutex": the way to the byte at `offset`. The insides of the standard library's
/// types and of heddle's are left out.
std::string member_path(Dwarf_Die type, std::size_t offset);

/// A pointer or a reference within an object.
struct PointerMember {
  enum class Kind : std::uint8_t {
    borrowed,  ///< Others may point to the same.
    owned,     ///< That of a `unique_ptr`.
    elements,  ///< The first of a `vector`. The pointer to their end follows it.
  };

  std::size_t offset;
  std::string path;  ///< As `member_path` gives it.
  Dwarf_Die target;
  Kind kind;
};

class PointerMembers {
 public:
  /// The first few dozen. If `type` is a pointer, that is the only one.
  const std::vector<PointerMember>& of(Dwarf_Die type);

 private:
  std::map<const void*, std::vector<PointerMember>> known_;
};

}  // namespace heddle::detail
