// What lies behind Catalog and LinkMap.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "file_table.hpp"
#include "glibc_tls.hpp"
#include "index_table.hpp"
#include "model.hpp"
#include "symbol_index.hpp"

namespace linkclash::loader {

struct Catalog::State {
  State(const environment::Environment& environment, Platform target_platform, const binary::ObjectCache& objects,
        std::vector<std::string> provided_patterns);

  /// The loader of the environment's own platform.
  Model& native_model() { return model(platform.loader, platform.arch); }
  /// The loader that a file asks for, which is another for a helper program of another platform.
  Model& model_for(const File& file);
  Model& model(LoaderKind loader, Arch arch);

  Platform platform;
  std::vector<std::string> provided;
  FileTable files;
  SymbolIndex symbols;
  std::map<std::pair<LoaderKind, Arch>, std::unique_ptr<Model>> models;
};

struct Group;
class Scope;

struct Node : Loaded {
  Site* site = nullptr;
  const Group* group = nullptr;
  mutable std::optional<std::vector<Binding>> contested;
};

/// The objects that one start or dlopen loaded. It never changes afterwards, and copies of the map share it.
struct Group {
  Index first = 0;  ///< Its root.
  std::vector<std::unique_ptr<Node>> nodes;
  OpenFlags flags;
  bool at_start = false;
  std::vector<Index> order;   ///< In which they are relocated and initialised.
  Scope* scope = nullptr;     ///< ELF: where their references are sought. dyld: the root's closure.
  std::vector<Index> hidden;  ///< dyld: the images that were hidden then.

  [[nodiscard]] Index end() const { return first + static_cast<Index>(nodes.size()); }
};

struct LinkMap::State {
  [[nodiscard]] Index size() const { return static_cast<Index>(nodes.size()); }
  [[nodiscard]] const Node& node(Index index) const { return *nodes.at(static_cast<std::size_t>(index)); }
  [[nodiscard]] const File& file(Index index) const { return *node(index).file; }
  [[nodiscard]] Index index_of(const File& file) const { return by_identity.find(file.identity); }
  [[nodiscard]] std::vector<Index> closure(Index root) const;

  const Catalog* catalog = nullptr;
  Model* model = nullptr;
  std::vector<std::shared_ptr<const Group>> groups;
  std::vector<const Node*> nodes;
  IndexTable by_identity;
  IndexTable by_name;               ///< The names that a request can reuse an object by.
  std::vector<Index> global;        ///< ELF: the global scope, in order.
  std::vector<Index> hidden;        ///< dyld: opened with RTLD_LOCAL.
  std::vector<Name> added_folders;  ///< Windows, like the next.
  Name path;
  TlsArea tls;
  TlsArea oldest_tls;  ///< With no capacity when it would not differ.
};

}  // namespace linkclash::loader
