// Which heap a file's calls to malloc or operator new end in.
//
// Many files export these functions, as any static libstdc++ does, but nearly all just pass the call on. Only code
// shows which of them keep a heap of their own.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "linkclash/check/context.hpp"

namespace linkclash::check {

struct Heap {
  loader::Index owner = loader::none;  ///< `none` for the C library's.
  std::vector<loader::Index> route;    ///< The objects that the call passes through.
};

class Heaps {
 public:
  /// Whether the file's own `function` hands out memory that does not come from the C library.
  bool has_own_heap(const loader::File& file, Name function);
  /// Nothing when the loader binds no such call for this object.
  std::optional<Heap> reached_by(const loader::LinkMap& map, loader::Index caller, Name function);

 private:
  /// The allocation function that a definition passes its work to. Empty if it does the work itself.
  Name delegate_of(const binary::Object& object, const binary::Symbol& definition);
  const binary::Symbol* reference_to(const loader::File& file, Name function);

  std::unordered_map<const binary::Symbol*, Name> delegates_;
  std::unordered_map<const loader::File*, std::vector<const binary::Symbol*>> references_;
};

}  // namespace linkclash::check
