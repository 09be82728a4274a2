#include "record/type_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string_view>

namespace heddle::detail {
namespace {

Dwarf_Die peeled(Dwarf_Die type) {
  dwarf_peel_type(&type, &type);
  return type;
}

bool has_members(Dwarf_Die type) {
  const int tag = dwarf_tag(&type);
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool is_reserved(std::string_view name) {
  return name.size() > 1 && name[0] == '_' &&
         (name[1] == '_' || std::isupper(static_cast<unsigned char>(name[1])) != 0);
}

bool is_heddles(Dwarf_Die type) {
  const char* file = dwarf_decl_file(&type);
  return file != nullptr && std::string_view(file).find("include/heddle/") != std::string::npos;
}

struct Member {
  std::size_t offset;
  Dwarf_Die type;
  std::string path;  ///< Empty for a base class, and where only the library should use the name.
};

std::vector<Member> members_of(Dwarf_Die type) {
  std::vector<Member> members;
  if (!has_members(type) || is_heddles(type)) return members;
  const bool is_union = dwarf_tag(&type) == DW_TAG_union_type;
  for_each_child(type, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag != DW_TAG_member && tag != DW_TAG_inheritance) return;
    // Static members, virtual bases and bit fields have no such number.
    const std::optional<Dwarf_Word> offset = number_of(child, DW_AT_data_member_location);
    const std::optional<Dwarf_Die> own_type = type_of(child);
    const char* name = text_of(child, DW_AT_name);
    const bool is_shown = name != nullptr && !is_reserved(name);
    if (own_type && (offset || is_union))
      members.push_back({offset.value_or(0), *own_type, is_shown ? fmt::format(".{}", name) : ""});
  });
  return members;
}

/// "[1][2]" for the sixth element of an `int[2][3]`.
std::string subscripts(Dwarf_Die array, std::size_t element) {
  std::vector<std::size_t> lengths;
  for_each_child(array, [&](Dwarf_Die& range) {
    lengths.push_back(number_of(range, DW_AT_count)
                          .value_or(number_of(range, DW_AT_upper_bound).value_or(0) + 1));
  });
  std::string text;
  for (std::size_t index = lengths.size(); index-- > 1;) {
    const std::size_t length = std::max<std::size_t>(lengths[index], 1);
    text.insert(0, fmt::format("[{}]", element % length));
    element /= length;
  }
  return fmt::format("[{}]{}", element, text);
}

std::string path_within(Dwarf_Die declared, std::size_t offset, bool is_hidden) {
  Dwarf_Die type = peeled(declared);
  if (dwarf_tag(&type) == DW_TAG_array_type) {
    const std::optional<Dwarf_Die> element = type_of(type);
    const std::size_t size = element ? size_of_type(*element) : 0;
    // A library's array of bytes is only room for something else.
    if (size == 0 || (is_hidden && size == 1 && !has_members(peeled(*element)))) return "";
    return subscripts(type, offset / size) + path_within(*element, offset % size, is_hidden);
  }
  // Members overlap in a union, and with an empty base class. The most detailed is taken.
  std::string best;
  const std::vector<Member> members = members_of(type);
  for (std::size_t index = 0; index < members.size(); ++index) {
    const Member& member = members[index];
    std::size_t size = size_of_type(member.type);
    // The compiler may have left the definition of its type to another unit.
    if (size == 0)
      size = (index + 1 < members.size() ? members[index + 1].offset : size_of_type(type)) -
             member.offset;
    if (offset < member.offset || offset - member.offset >= size) continue;
    std::string path =
        member.path + path_within(member.type, offset - member.offset, member.path.empty());
    if (path.size() > best.size()) best = std::move(path);
  }
  return best;
}

void add_pointers(Dwarf_Die declared, PointerMember so_far, std::vector<PointerMember>& pointers) {
  using Kind = PointerMember::Kind;
  constexpr std::size_t most_pointers = 48;
  constexpr std::size_t most_elements = 8;
  if (pointers.size() >= most_pointers) return;
  Dwarf_Die type = peeled(declared);
  const int tag = dwarf_tag(&type);
  const std::optional<Dwarf_Die> target = type_of(type);
  if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
      tag == DW_TAG_rvalue_reference_type) {
    so_far.target = target.value_or(type);
    if (target) pointers.push_back(std::move(so_far));
    return;
  }
  if (const std::size_t size = tag == DW_TAG_array_type && target ? size_of_type(*target) : 0) {
    for (std::size_t index = 0; index < std::min(size_of_type(type) / size, most_elements); ++index)
      add_pointers(
          *target,
          {so_far.offset + index * size, so_far.path + subscripts(type, index), {}, so_far.kind},
          pointers);
    return;
  }
  const std::string name = class_name_of(type);
  // A guard would lend its own name to the lock.
  if (name == "lock_guard" || name == "unique_lock" || name == "scoped_lock" ||
      name == "shared_lock")
    return;
  const std::size_t first = pointers.size();
  for (const Member& member : members_of(type)) {
    add_pointers(member.type,
                 {so_far.offset + member.offset, so_far.path + member.path, {}, Kind::borrowed},
                 pointers);
  }
  if (pointers.size() == first || pointers[first].path != so_far.path) return;
  if (name == "unique_ptr") pointers[first].kind = Kind::owned;
  if (name == "vector") {
    pointers[first].kind = Kind::elements;
    pointers.resize(first + 1);
  }
}

}  // namespace

std::size_t size_of_type(Dwarf_Die type) {
  Dwarf_Word size = 0;
  return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

std::string class_name_of(Dwarf_Die type) {
  Dwarf_Die definition = peeled(type);
  if (!has_members(definition)) return "";
  const char* name = text_of(definition, DW_AT_name);
  // In C, a struct often has only the name of its typedef.
  for (std::optional<Dwarf_Die> alias = type; name == nullptr && alias; alias = type_of(*alias))
    name = text_of(*alias, DW_AT_name);
  const std::string_view whole = name != nullptr ? name : "";
  return std::string(whole.substr(0, whole.find('<')));
}

std::string member_path(Dwarf_Die type, std::size_t offset) {
  return path_within(type, offset, false);
}

const std::vector<PointerMember>& PointerMembers::of(Dwarf_Die type) {
  const auto [known, is_new] = known_.try_emplace(type.addr);
  if (is_new) add_pointers(type, {0, "", {}, PointerMember::Kind::borrowed}, known->second);
  return known->second;
}

}  // namespace heddle::detail
