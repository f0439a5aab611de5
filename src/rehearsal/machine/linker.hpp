// Where each reference leads: as the process really binds it, or as its file was linked.
#pragma once

#include <map>

#include "binaries.hpp"
#include "linkclash/loader/link_map.hpp"
#include "value.hpp"

namespace linkclash::rehearsal {

struct Clash {
  const loader::Catalog& catalog;
  const loader::LinkMap& map;
  const loader::File& winner;
  const loader::File& loser;
};

/// What each file would get if it had the process to itself. Both linkers of a rehearsal share one.
class Intentions {
 public:
  explicit Intentions(const Clash& clash) : clash_(clash) {}

  [[nodiscard]] const Clash& clash() const { return clash_; }
  /// With the library that was passed over, where another answered to its name.
  const std::vector<const loader::File*>& needs(const loader::File& file);
  /// The file and all that it needs, breadth first.
  const std::vector<const loader::File*>& closure(const loader::File& file);
  /// No file when nothing defines it, and no symbol when the file was not read.
  [[nodiscard]] loader::Definition actual(const loader::File& from, const binary::Symbol& reference) const;
  loader::Definition intended(const loader::File& from, const binary::Symbol& reference);

 private:
  loader::Definition first_in_closure(const loader::File& from, const binary::Symbol& reference);

  Clash clash_;
  std::map<const loader::File*, std::vector<const loader::File*>> needs_;
  std::map<const loader::File*, std::vector<const loader::File*>> closures_;
};

struct Target {
  Name name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;        ///< Of a variable; 0 if there is no bound to check.
  const Binary* home = nullptr;  ///< Null for an external.
  bool is_diverted = false;      ///< It is the loser's reference, and the clash takes it to the winner.
};

class Linker {
 public:
  Linker(Binaries& binaries, Intentions& intentions, bool is_control);

  [[nodiscard]] Binaries& binaries() const { return *binaries_; }
  [[nodiscard]] Intentions& intentions() const { return *intentions_; }
  [[nodiscard]] bool is_control() const { return is_control_; }
  /// Null when it is not evaluated.
  [[nodiscard]] Binary* program() const { return program_; }
  [[nodiscard]] Binary* binary_at(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t thread_pointer() const;

  Origin resolve(Binary& from, std::string_view name);
  /// What dlsym gives for a library's handle, or for none; `no_origin` if that is not known.
  Origin look_up(const loader::File* library, Name name);
  [[nodiscard]] const Target& target(Origin origin) const { return targets_.at(origin); }

 private:
  Origin add(Name name, const loader::Definition& definition, bool is_diverted);

  Binaries* binaries_;
  Intentions* intentions_;
  bool is_control_;
  Binary* program_;
  std::vector<Target> targets_{1};
  std::unordered_map<const binary::Symbol*, Origin> resolved_;
};

}  // namespace linkclash::rehearsal
