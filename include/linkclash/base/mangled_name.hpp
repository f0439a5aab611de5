// Internal. What a symbol's name says of it, by the Itanium C++ ABI.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace linkclash {

struct MangledName {
  enum class Kind : std::uint8_t {
    other,  ///< A C name, a C++ name that cannot be read, or a compiler's helper such as a thread-local's wrapper.
    variable,
    function,  ///< A thunk has the kind of the function that it leads to.
    constructor,
    destructor,
    guard_variable,
    vtable,    ///< Also a construction vtable, and a table of vtables.
    typeinfo,  ///< Also its name.
  };
  /// Whether a function belongs to a class. `a::f()` is mangled alike for a class and a namespace, so that is `maybe`.
  enum class Member : std::uint8_t { no, maybe, yes };

  bool is_cxx = false;
  Kind kind = Kind::other;
  Member member = Member::no;
  /// The outermost namespace or class, as "llvm" or "std", or else the name itself. A vtable or a function's static
  /// counts as its owner's.
  std::string_view scope;
  bool is_template = false;  ///< An instance of a template, or a member of one.
  bool is_local = false;     ///< Declared inside a function, as a static variable or its guard is.
  /// Of the C++ standard library, the compiler's support code or the linker, and so of no library in particular.
  bool is_toolchain = false;
};

/// Takes a name without Mach-O's extra underscore.
MangledName read_mangled_name(std::string_view symbol);

/// The class, namespace or function that declares it, in full: "a::B<int>" for a::B<int>::f(), and also for the vtable
/// and type information of a::B<int>. A guard has the scope of its variable. Empty for a global or unreadable name.
std::string enclosing_scope(std::string_view symbol);

}  // namespace linkclash
