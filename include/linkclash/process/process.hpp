// Internal. One simulated process: Python's operations, run against a loader model.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/loader/link_map.hpp"
#include "linkclash/process/entry.hpp"
#include "linkclash/process/native_loads.hpp"
#include "linkclash/python/module.hpp"
#include "linkclash/ruleset/hint.hpp"

namespace linkclash::process {

/// One dlopen call, or the start of the program.
struct Opening {
  const Entry* entry = nullptr;                ///< Null during the interpreter's start-up.
  std::vector<const python::Module*> imports;  ///< The modules being imported, outermost first.
  python::SourceLine user_line;                ///< For a script: the last line of the user's own on the way here.
  python::SourceLine where;
  python::SourceLine flags_set_at;  ///< The line that chose `flags`, if one did.
  std::string request;
  OpenFlags flags;
  bool guarded = false;  ///< The code catches a failure.
  bool on_use = false;   ///< Happens when a function is called, not at import.
  const ruleset::LibraryHint* hint = nullptr;
  const loader::File* opener = nullptr;  ///< The file whose own code makes the call, as it or `hint` shows.
  bool is_guess = false;                 ///< Nothing shows that any user makes it do so.
  loader::Index first_new = 0;           ///< Objects from this index on came with it, or after.
  loader::OpenResult result;
};

struct Variable {
  std::string value;
  python::SourceLine where;  ///< Empty when the process began with it.
};

/// Cheap to copy, so that orders share their common start.
class Process {
 public:
  /// Starts `program`; see LinkMap::start.
  Process(const loader::Catalog& catalog, const NativeLoads& native, const loader::File* program,
          const Entry* entry = nullptr);

  /// Imports a module, opens a library, or makes a later operation. That is skipped if the process has already gone
  /// another way at its choice.
  void enter(const Entry& entry);
  /// Runs a module's operations with no entry to blame, as for the interpreter's start-up.
  void run(const python::Module& module);
  /// Calls the functions of the scripts entered, and then each loaded library, which opens what its code or its hint
  /// says.
  void use_libraries();

  [[nodiscard]] const loader::LinkMap& map() const { return map_; }
  [[nodiscard]] const loader::File& file(loader::Index index) const { return *map_[index].file; }
  [[nodiscard]] const std::vector<const Entry*>& entries() const { return entries_; }
  /// In order, failed ones too.
  [[nodiscard]] const std::vector<std::shared_ptr<const Opening>>& openings() const { return openings_; }
  /// The call that loaded an object.
  [[nodiscard]] const Opening& opening_of(loader::Index index) const;
  /// The call that made an object global, or null.
  [[nodiscard]] const Opening* promotion_of(loader::Index index) const;
  [[nodiscard]] const Variable* variable(const std::string& name) const;
  /// What sys.getdlopenflags would give.
  [[nodiscard]] OpenFlags import_flags() const { return flags_; }
  [[nodiscard]] bool has_imported(const python::Module& module) const;
  /// Loads that were reached, but whose file analysis could not tell.
  [[nodiscard]] const std::vector<const python::Operation*>& unresolved() const { return unresolved_; }

 private:
  friend class Runner;

  /// Which way the process goes at an Operation::choice.
  struct Way {
    const python::Operation* alternative = nullptr;  ///< Null for the way of `at_import`.
    bool has_run = false;
  };

  const loader::Catalog* catalog_;
  const NativeLoads* native_;
  loader::LinkMap map_;
  std::vector<const Entry*> entries_;
  std::vector<std::shared_ptr<const Opening>> openings_;
  std::vector<bool> imported_;
  std::vector<const python::Module*> failed_;
  std::vector<const python::Operation*> unresolved_;
  std::map<std::string, Variable> variables_;
  std::map<std::uint32_t, Way> ways_;
  OpenFlags flags_;
  python::SourceLine flags_set_at_;
  std::size_t used_entries_ = 0;
  loader::Index used_objects_ = 0;
  std::vector<loader::Index> called_;  ///< Those that have made the loads of their first call.
};

}  // namespace linkclash::process
