// Internal. The files of rules/runtimes/, merged: what the checks know of the C, C++ and OpenMP runtimes.
// docs/runtime-rules.md describes the keys.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/base/name.hpp"
#include "linkclash/ruleset/table.hpp"

namespace linkclash::ruleset {

/// One language's way to allocate.
struct Allocator {
  std::string title;
  std::vector<Name> allocates;  ///< The usual function first. Each may pass its work to an earlier one.
  std::vector<Name> releases;
  std::vector<std::string> others;     ///< Patterns for the rest of the interface.
  std::vector<std::string> libraries;  ///< Patterns for the names of its standard library.
  std::vector<std::string>
      handovers;            ///< That library's functions which allocate for the caller to free, or the reverse.
  bool loads_late = false;  ///< A process may start without that library.
  std::vector<std::string> containers;  ///< Patterns for demangled functions that may change or take over a container.
};

struct SystemHeap {
  std::vector<Name> marks;            ///< What only the C library and its loader define.
  std::vector<Name> reached_through;  ///< How a wrapper, such as a profiler, gets to the C library's own function.
};

/// How a C++ runtime numbers its locale facets.
struct Locale {
  std::string library;
  Name soname;
  std::vector<Name> facet_ids;  ///< Only the runtime itself defines these.
  Name numberer;
  Name counter;
  std::vector<std::string> numbered;  ///< Patterns for the functions that look up a facet whose number is taken twice.
  std::vector<std::string> used_by;   ///< Parts of the names that a user of locales imports.
};

/// A standard type that compilers have laid out in two ways under one mangled name.
struct LayoutBreak {
  /// A part of a symbol's name that only one layout has.
  struct Sign {
    std::string mentions;
    std::string built_with;
  };

  std::string type;
  std::vector<std::string> prefixes;
  std::string since_gcc;  ///< When it is empty, `old` and `current` tell the layouts apart.
  Sign old;
  Sign current;
  /// Parts of the names of those current instances that go wrong on an old object. Empty when all do.
  std::vector<std::string> fatal_when_current;

  [[nodiscard]] bool covers(std::string_view symbol) const;
};

struct OpenMp {
  struct Maker {
    std::string name;
    std::string library;
    std::string file;  ///< For a copy that cannot be read: its name, less hash and suffix.
    bool registers = false;
    bool survives_fork = false;
  };

  /// A call that starts a parallel region.
  struct Fork {
    std::string call;                   ///< A pattern.
    std::optional<std::size_t> region;  ///< The argument that is the region's function, from 0.
  };

  /// How a runtime tells later copies that it has started.
  struct Registration {
    std::string key;
    std::string key_with_user;
    std::string complaint;
    std::string override;             ///< The variable that lets a second copy start,
    std::vector<std::string> truths;  ///< and its values that do, in lower case.
    std::string merged_template;      ///< Part of the name of a weak export that two copies cannot share.
  };

  std::vector<std::string> prefixes;    ///< Of the interface, and of the calls that compilers emit for it.
  std::vector<std::string> stateless;   ///< Patterns for the calls that any runtime may answer.
  std::vector<std::string> team_calls;  ///< Patterns for those that number a thread or share out work.
  std::vector<Fork> forks;
  Registration registration;
  std::vector<Maker> makers;

  [[nodiscard]] bool is_call(std::string_view symbol) const;
  /// Null for any other call.
  [[nodiscard]] const Fork* find_fork(std::string_view symbol) const;
};

struct Runtimes {
  std::vector<std::string> libraries;    ///< Those of rules/libraries/ whose copies have rules of their own.
  std::vector<std::string> replaceable;  ///< Patterns for what a program may define in a library's place.
  std::vector<Name> everyday_names;      ///< The C library's functions whose names others choose by accident.
  std::vector<Allocator> allocators;     ///< Lowest level first.
  SystemHeap system_heap;
  Locale locale;
  std::vector<LayoutBreak> layout_breaks;
  OpenMp openmp;

  [[nodiscard]] bool is_allocation(Name symbol) const;
};

/// A file replaces an earlier one for its runtime, and the rest are merged in the order of their runtimes' names.
/// Throws Error with the file and line of a fault.
Runtimes read_runtimes(const std::vector<Table>& files);

}  // namespace linkclash::ruleset
