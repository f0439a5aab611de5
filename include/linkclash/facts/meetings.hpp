// Internal. Where two files meet: references of one that land in the other, though they were linked to go elsewhere.
#pragma once

#include <vector>

#include "linkclash/base/mangled_name.hpp"
#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// A reference that binds to `actual` instead of the definition that it was linked against.
struct Diversion {
  const binary::Symbol* reference = nullptr;
  loader::Definition intended;  ///< The file's own definition, or that of the first library it needs that has one.
  const binary::Symbol* actual = nullptr;
};

/// The references of `victim`, at `from` in the process, that bind to `captor`, at `to`.
struct Meeting {
  loader::Index from = loader::none;
  loader::Index to = loader::none;
  const loader::File* victim = nullptr;
  const loader::File* captor = nullptr;
  std::vector<Diversion> diversions;
  /// Both files are of one package and load together, so its authors have tested this meeting. Only a proof counts.
  bool is_habitual = false;
  bool is_forced_global = false;  ///< Another package has left flags behind that make the captor global.
};

/// One for each file of the target, and each file that takes some of its references. In a build, also for each
/// library of the system whose references the build diverts.
std::vector<Meeting> meetings_in(const Context& context, const process::Process& process);

const MangledName& mangled(const Context& context, Name name);
/// Whether a name is some library's own. The C++ standard library keeps its inline code compatible, but for the known
/// breaks of layout, and the language runtimes have rules of their own.
bool is_library_name(const Context& context, Name name);

/// What evaluating the code shows of `loser`'s references landing in `winner`.
const rehearsal::Outcome& rehearsed(const Context& context, const process::Process& process, loader::Index winner,
                                    loader::Index loser);

}  // namespace linkclash::facts
