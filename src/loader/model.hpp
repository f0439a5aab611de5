// What differs between the loaders of glibc, musl, macOS and Windows. opening.cpp holds the steps that they share.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "scope.hpp"
#include "search.hpp"

namespace linkclash::loader {

struct Group;
struct Node;
using Map = LinkMap::State;
using Failures = std::vector<Failure>;

class Model {
 public:
  Model(Catalog::State& catalog, Platform platform) : catalog_(catalog), platform_(std::move(platform)) {}
  virtual ~Model() = default;

  [[nodiscard]] const Platform& platform() const { return platform_; }
  [[nodiscard]] bool sees_system() const { return sees_system_; }

  // Searching.

  /// A null program is one that was not seen.
  Site& site_of_program(const File* program);
  /// The site of a file that `requester` needs or, with `opened`, opens.
  Site& site_of(Found& found, const Site& requester, bool opened);
  Found& find_need(Site& requester, std::size_t position);
  /// The site that a call searches from, for a loader whose search depends on the process and the flags.
  virtual Site& opener(const Map& /*map*/, Site& caller, OpenFlags /*flags*/) { return caller; }
  Found& find_opened(Site& caller, Name name);
  /// What a wheel's file gets for a library that nothing in the target is: its users' systems must have it, and the
  /// clashes behind that need are theirs to meet. Null when the miss stands.
  Found* stand_in(const File& requester, Name name);

  /// What a program that was not seen is taken to link.
  [[nodiscard]] virtual std::vector<std::string> base_libraries() const = 0;
  [[nodiscard]] virtual std::vector<std::string> preloads() const = 0;
  /// Whether an object that goes by this name answers the request, with no search.
  [[nodiscard]] virtual bool reuses_by_name(std::string_view request) const = 0;
  /// The names that an object goes by once a request has led to it. Either may be empty.
  [[nodiscard]] virtual std::pair<Name, Name> names(const File& file, Name request) const = 0;

  // Linking.

  /// Whether an object's needs are followed before its siblings' are.
  [[nodiscard]] virtual bool loads_depth_first() const { return false; }
  /// Whether the search for objects to initialise starts from the last one loaded, not from the root.
  [[nodiscard]] virtual bool initialises_from_last() const { return false; }
  /// Gives a newly mapped group its scope, and returns why it cannot be used, if it cannot.
  virtual Failures link(Map& map, Group& group) = 0;
  /// Applies a successful dlopen's flags to its root, which may have been loaded before.
  virtual void publish(Map& map, Index root, OpenFlags flags) const = 0;
  [[nodiscard]] virtual bool is_global(const Map& map, Index index) const = 0;
  virtual Binding bind(const Map& map, Index from, const binary::Symbol& reference) = 0;
  virtual std::vector<Binding> contested(const Map& map, Index from) = 0;

 protected:
  /// The file's own RPATH, RUNPATH or LC_RPATHs.
  virtual Folders run_path(const Site& site) = 0;
  virtual Found search(const Site& requester, std::string_view name, bool opened) = 0;
  /// The references that an object requires, and that nothing defined when it was loaded.
  virtual References unresolved(const Map& map, Index from) = 0;
  [[nodiscard]] virtual std::vector<std::string> capability_subfolders(const std::string& /*folder*/) const {
    return {};
  }

  [[nodiscard]] FileTable& files() const;
  [[nodiscard]] SymbolIndex& symbols() const;
  /// Of the process's environment; empty when it is not set.
  [[nodiscard]] std::string_view variable(const std::string& name) const;
  /// From an image's working folder. That of any other target is not known, and is taken to be its root.
  [[nodiscard]] std::string absolute(std::string_view path) const;
  const Folder* folder(std::string_view path);
  Folders folders(const std::vector<std::string>& paths);
  /// Ends a search that found nothing with a library that arrives at run time, if the name is one.
  bool assume_provided(Search& search, std::string_view name) const;
  Scope& scope_of(const Map& map, const std::vector<Index>& first, const std::vector<Index>& second = {});
  /// A failure for each of the group's objects with unresolved references that cannot wait for their first call.
  Failures missing_symbols(const Map& map, const Group& group);
  /// Settles whether the system is seen, given whether the tree holds this loader's C library.
  void look_for_system(bool has_c_library);
  /// For a loader that knows what its system holds, with no tree to show it.
  void assume_system() { sees_system_ = true; }

 private:
  Site& add_site(const File& file, std::string path, const Site* program);

  Catalog::State& catalog_;
  Platform platform_;
  bool sees_system_ = false;
  std::deque<Site> sites_;
  std::unordered_map<Name, Found> stand_ins_;
  std::unordered_map<const File*, Site*> programs_;
  std::unordered_map<std::string, Folder> folders_;
  std::unordered_map<std::u32string, Scope> scopes_;
};

/// Whether a reference of an object in this group is only looked up when it is first called.
bool binds_lazily(const Group& group, const File& file, const binary::Symbol& reference);

Failure unloadable(Index at, std::string clause, std::string complaint);
/// Whether the loader maps and relocates the object. A static program does that for itself.
bool is_relocated_by_loader(const binary::Header& header);

std::unique_ptr<Model> make_glibc_model(Catalog::State& catalog, const Platform& platform);
std::unique_ptr<Model> make_musl_model(Catalog::State& catalog, const Platform& platform);
std::unique_ptr<Model> make_windows_model(Catalog::State& catalog, const Platform& platform);
std::unique_ptr<Model> make_dyld_model(Catalog::State& catalog, const Platform& platform);

}  // namespace linkclash::loader
