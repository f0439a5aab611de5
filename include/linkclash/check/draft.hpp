// Internal. A finding as a check writes it.
#pragma once

#include <string>
#include <vector>

#include "linkclash/linkclash.hpp"
#include "linkclash/process/process.hpp"

namespace linkclash::check {

/// An empty `fix` takes the rule's. Orders, `location` and the fingerprint are filled in later.
struct Draft : Finding {
  /// `cause` tells this finding from the rule's others: drafts with one cause become one finding, and it gives the
  /// fingerprint. Build it from identity() and from names that survive a rebuild, the same in every import order.
  Draft(std::string rule_id, Severity grade, std::string cause_key);

  std::string cause;
  std::vector<const loader::File*> involved;
  python::SourceLine trigger;  ///< The user's line that loaded the last file shown.
  loader::Index trigger_index = loader::none;
  /// Rules that explain the same clash better. It is dropped for a finding of theirs on its owners, unless that is
  /// milder.
  std::vector<std::string_view> yields_to;
  bool incomplete = false;  ///< `files` could not be read, though something can load them.

  /// Names a file, and its package. Those that cause the clash come first.
  Draft& blame(const loader::File& file);
  Draft& blame(const environment::Package& package);
  /// Names a loaded file, and adds the chain that leads to it.
  Draft& show(const process::Process& process, loader::Index index, std::string remark = {});
  /// The same for an object of a failed call's `attempt`.
  Draft& show(const process::Opening& opening, const loader::LinkMap& map, loader::Index index,
              std::string remark = {});
  /// Adds the line that made an object global, if one did.
  Draft& show_promotion(const environment::Environment& where, const process::Process& process, loader::Index index);
  /// Keeps the first few.
  Draft& symbol(const loader::File& file, Name name);
  Draft& detail(std::string label, std::string text);
};

using Drafts = std::vector<Draft>;

/// Who to call a file's owner in a message: its package, or else its own name.
std::string owner_name(const loader::File& file);
/// A file's package and name, less all that a move or a rebuild changes.
std::string identity(const loader::File& file);
/// Both identities, whichever comes first.
std::string identity(const loader::File& one, const loader::File& other);
/// Both owners, whichever comes first: for a cause that spans the files of two packages.
std::string owner_identity(const loader::File& one, const loader::File& other);
/// Whether one package holds both. Files of no package have no owner in common.
bool same_owner(const loader::File& one, const loader::File& other);
/// "torch/__init__.py:81"
std::string describe(const environment::Environment& environment, const python::SourceLine& line);
/// Makes one finding of two with one cause. The more severe leads, and gains the other's files and packages.
void merge_into(Finding& kept, Finding other);
std::string fingerprint(std::string_view rule, std::string_view cause);

}  // namespace linkclash::check
