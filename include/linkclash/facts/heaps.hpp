// Internal. Which heap a file's calls to malloc or operator new end in.
//
// Many files export these functions, as any static libstdc++ does, but nearly all just pass the call on. Only code
// shows which of them keep a heap of their own.
#pragma once

#include <optional>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct Heap {
  loader::Index owner = loader::none;  ///< `none` for the C library's.
  std::vector<loader::Index> route;    ///< The objects that the call passes through.
};

/// Whether the file's own `function` hands out memory that does not come from the C library.
bool has_own_heap(const Context& context, const loader::File& file, Name function);
/// The same for the main function of any known allocator, such as malloc or operator new.
bool is_allocator(const Context& context, const loader::File& file);
/// Nothing when the loader binds no such call for this object.
std::optional<Heap> heap_reached_by(const Context& context, const loader::LinkMap& map, loader::Index caller,
                                    Name function);
/// The first function of `library` that `file` calls with a standard container, which either may then grow or free.
Name container_passed(const Context& context, const loader::File& file, const loader::File& library,
                      const ruleset::Allocator& allocator);

/// The first function through which memory passes between a file and its standard library. Empty when there is none.
Name handover_in(const Context& context, const loader::File& file, const ruleset::Allocator& allocator);

}  // namespace linkclash::facts
