// Symbol lookup as glibc and musl share it.
//
// A reference goes to the first definition in the global scope, and failing that in the breadth-first closure of the
// object that dlopen named. Both lists count as they were when the referring object was loaded: nothing is rebound.
#pragma once

#include "model.hpp"

namespace linkclash::loader {

class ElfModel : public Model {
 public:
  using Model::Model;

  void publish(Map& map, Index root, OpenFlags flags) const override;
  [[nodiscard]] bool is_global(const Map& map, Index index) const override;
  Binding bind(const Map& map, Index from, const binary::Symbol& reference) override;
  std::vector<Binding> contested(const Map& map, Index from) override;

 protected:
  /// The one of a file's definitions of a name that satisfies the reference, or null.
  [[nodiscard]] virtual const binary::Symbol* match(std::span<const Definition> definitions,
                                                    const binary::Symbol& reference) const = 0;
  /// Whether the file's own definition comes before any scope.
  [[nodiscard]] virtual bool prefers_own(const Node& /*node*/, const binary::Symbol& /*reference*/) const {
    return false;
  }
  /// The process's one instance of a name, given that a lookup found this UNIQUE definition.
  virtual Definition unique_instance(const Map& /*map*/, Index /*from*/, Definition found) { return found; }
  References unresolved(const Map& map, Index from) override;

  void set_scope(Map& map, Group& group, bool own_closure_first);
  /// Where the scope leads, before UNIQUE is applied.
  Scope::Lookup look_up(const Map& map, const Scope& scope, Index from, const binary::Symbol& reference);
  /// The objects whose thread-local block `from` reaches by relocations of this kind.
  std::vector<Index> thread_local_targets(const Map& map, Index from, binary::Use use);
  /// Ends a search that found nothing with a library that is provided, or that an unseen system must have.
  void assume(Search& search) const;

 private:
  Binding settle(const Map& map, Index from, const Scope::Lookup& lookup);
  Scope::Lookup first_real(const Scope& scope, const File& from, const binary::Symbol& reference);
};

/// Replaces $NAME and ${NAME}.
std::string expand_token(std::string_view text, std::string_view name, std::string_view value);

}  // namespace linkclash::loader
