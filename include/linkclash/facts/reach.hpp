// Internal. Whether, and how, a process's code gets to a file's use of a symbol.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// Weakest first.
enum class Reach : std::uint8_t {
  never,    ///< Nothing leads there.
  unknown,  ///< The walk ended early, or the files do not show whether the load happens.
  on_use,   ///< From a module's functions, from exports that a caller can use, or by a load that a later call makes.
  at_load,  ///< From initialisers, module set-up, an import or a program's main.
};

struct Route {
  Reach reach = Reach::never;
  Name symbol;                     ///< The one that was got to.
  std::vector<std::string> calls;  ///< Outermost first.
  std::uint64_t function = 0;      ///< Where the last of them is in the object; 0 when a table holds the symbol.
};

/// Routes to up to `most` places where the object calls or addresses one of `symbols`, the surest first. When there is
/// none, one route says whether none exists or none was found.
const std::vector<Route>& routes_to(const Context& context, const process::Process& process, loader::Index object,
                                    std::span<const Name> symbols, std::size_t most);
inline const Route& route_to(const Context& context, const process::Process& process, loader::Index object,
                             std::span<const Name> symbols) {
  return routes_to(context, process, object, symbols, 1).front();
}

/// The object, and then each one that needs it, directly or not.
std::vector<loader::Index> with_users(const loader::LinkMap& map, loader::Index object);

}  // namespace linkclash::facts
