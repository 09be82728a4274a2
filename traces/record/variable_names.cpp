#include "record/variable_names.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <boost/context/fiber.hpp>

#include <cerrno>
#include <deque>
#include <set>

namespace heddle::detail {
namespace {

/// Lends a fiber its stack. Boost's own allocators would call the program's `malloc`, or need a
/// part of its library that a C program is not linked with.
struct MappedStack {
  [[nodiscard]] boost::context::stack_context allocate() const {
    boost::context::stack_context stack;
    stack.size = size;
    stack.sp = static_cast<char*>(memory) + size;
    return stack;
  }
  static void deallocate(boost::context::stack_context& /*stack*/) {}

  void* memory;
  std::size_t size;
};

/// How well a name tells one object from another, best first.
enum class Quality : std::uint8_t {
  variable,  ///< "bank.accounts[1].mutex"
  element,   ///< "Bank::accounts[1].mutex"
  member,    ///< "Account::mutex"
  pointer,   ///< "guarded", which is a pointer that may lead elsewhere next time.
  none,
};

/// An object that the search has come to.
struct Reached {
  Dwarf_Die type;
  std::uintptr_t address;
  /// Goes before the path of a member. Where the object has no name of its own, it is "Account::".
  std::string prefix;
  Quality quality;
  std::string pointer_name{};  ///< Of the pointer that led to it, if one did.
  int depth = 0;
};

std::string joined(const std::string& prefix, const std::string& path) {
  const bool takes_no_dot = prefix.empty() || prefix.ends_with("::") || prefix.ends_with("->");
  if (path.empty() && prefix.ends_with("->")) return prefix.substr(0, prefix.size() - 2);
  if (path.empty()) return takes_no_dot ? "" : prefix;
  if (path[0] == '[' && prefix.ends_with("->")) return joined(prefix, "") + path;
  if (path[0] == '[') return takes_no_dot ? "" : prefix + path;
  return takes_no_dot ? prefix + path.substr(1) : prefix + path;
}

/// Goes through the objects that some variables lead to, the nearest first.
class NameSearch {
 public:
  NameSearch(PointerMembers& pointers, std::uintptr_t target)
      : pointers_(pointers), target_(target) {}

  void add(const LiveVariable& variable) {
    // `this` and what a compiler has made up say nothing to a reader.
    const std::string name =
        variable.name == "this" || variable.name.starts_with("__") ? "" : variable.name;
    const Reached object{variable.type, variable.place, name, Quality::variable};
    if (variable.is_in_memory) {
      look_into(object);
      if (variable.is_set) waiting_.push_back(object);
      return;
    }
    const std::vector<PointerMember>& pointers = pointers_.of(variable.type);
    if (variable.is_set && !pointers.empty() && pointers[0].offset == 0 &&
        pointers[0].kind != PointerMember::Kind::elements)
      follow(object, pointers[0], variable.place);
  }

  std::string finish() {
    constexpr int deepest = 4;
    constexpr int most_reads = 400;
    for (int reads = 0; !waiting_.empty() && reads < most_reads && quality_ != Quality::variable;
         waiting_.pop_front()) {
      const Reached& object = waiting_.front();
      if (object.depth == deepest) continue;
      for (const PointerMember& pointer : pointers_.of(object.type)) {
        ++reads;
        if (const auto value = read_pointer(object.address + pointer.offset))
          follow(object, pointer, *value);
      }
    }
    return best_;
  }

 private:
  void offer(std::string name, Quality quality) {
    if (name.empty() || quality >= quality_) return;
    best_ = std::move(name);
    quality_ = quality;
  }

  void look_into(const Reached& object) {
    const std::size_t offset = target_ - object.address;
    if (offset >= std::max<std::size_t>(size_of_type(object.type), 1)) return;
    offer(joined(object.prefix, member_path(object.type, offset)), object.quality);
    if (object.pointer_name.empty()) return;
    const std::string type = class_name_of(object.type);
    const bool counts_references = type == "_Sp_counted_base" || type == "__shared_weak_count";
    offer(object.pointer_name + (counts_references ? ".use_count" : ""), Quality::pointer);
  }

  void reach(Reached object) {
    look_into(object);
    if (seen_.emplace(object.address, object.type.addr, object.quality).second)
      waiting_.push_back(std::move(object));
  }

  void follow(const Reached& from, const PointerMember& pointer, std::uintptr_t address) {
    constexpr std::size_t most_elements = 16;
    if (address == 0) return;
    const std::string name = joined(from.prefix, pointer.path);
    const int depth = from.depth + 1;
    const Quality as_owned = from.quality == Quality::member ? Quality::element : from.quality;
    if (pointer.kind == PointerMember::Kind::elements) {
      const std::size_t size = size_of_type(pointer.target);
      const std::uintptr_t end =
          read_pointer(from.address + pointer.offset + sizeof address).value_or(0);
      const auto reach_element = [&](std::size_t index) {
        reach({pointer.target, address + index * size,
               name.empty() ? scope_of(pointer.target) : fmt::format("{}[{}]", name, index),
               name.empty() ? Quality::member : as_owned, "", depth});
      };
      if (size == 0 || end < address) return;
      if (target_ >= address && target_ < end) return reach_element((target_ - address) / size);
      if (pointers_.of(pointer.target).empty()) return;
      for (std::size_t index = 0; index < std::min((end - address) / size, most_elements); ++index)
        reach_element(index);
    } else if (pointer.kind == PointerMember::Kind::owned && !name.empty()) {
      reach({pointer.target, address, name + "->", as_owned, "", depth});
    } else {
      reach({pointer.target, address, scope_of(pointer.target), Quality::member, name, depth});
    }
  }

  static std::string scope_of(Dwarf_Die type) {
    const std::string name = class_name_of(type);
    return name.empty() ? name : name + "::";
  }

  PointerMembers& pointers_;
  std::uintptr_t target_;
  std::deque<Reached> waiting_;
  std::set<std::tuple<std::uintptr_t, const void*, Quality>> seen_;
  std::string best_;
  Quality quality_ = Quality::none;
};

}  // namespace

std::string VariableNames::find(std::uintptr_t address, std::span<const LiveFrame> frames) {
  const std::optional<DebugInfo::Symbol> symbol = info_.symbol_around(address);
  NameSearch search(pointers_, address);
  for (const LiveFrame& frame : frames) {
    // To read every unit of a large program would take seconds.
    const Unit* unit = symbol ? frame_variables_.unit_of(frame) : nullptr;
    std::optional<Dwarf_Die> variable = unit ? unit->variable_at(symbol->address) : std::nullopt;
    const std::optional<Dwarf_Die> type = variable ? type_of(*variable) : std::nullopt;
    if (const char* name = type ? text_of(*variable, DW_AT_name) : nullptr)
      return name + member_path(*type, address - symbol->address);
    for (const LiveVariable& each : frame_variables_.of(frame)) search.add(each);
  }
  if (symbol && symbol->address == address) return without_unnamed_scopes(symbol->name);
  std::string name = search.finish();
  if (!name.empty() || !symbol) return name;
  return fmt::format("{}+{}", without_unnamed_scopes(symbol->name), address - symbol->address);
}

// libdw puts hundreds of KiB on the stack, which a task may not have.
std::string VariableNames::name_at(std::uintptr_t address, std::span<const LiveFrame> frames) {
  namespace context = boost::context;
  constexpr std::size_t stack_size = std::size_t{2} << 20;
  const int error = errno;
  void* memory =
      mmap(nullptr, stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::string name;
  if (memory == MAP_FAILED) return name;
  context::fiber(std::allocator_arg, MappedStack{memory, stack_size}, [&](context::fiber&& caller) {
    name = find(address, frames);
    return std::move(caller);
  }).resume();
  munmap(memory, stack_size);
  errno = error;
  return name;
}

}  // namespace heddle::detail
