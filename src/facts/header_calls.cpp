#include "linkclash/facts/header_calls.hpp"

#include <map>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/buildtree/link.hpp"
#include "linkclash/component/header_version.hpp"

namespace linkclash::facts {
namespace {

using buildtree::Product;
using buildtree::Unit;
using ruleset::Library;

/// An object file that included such a header, and calls the library.
struct Caller {
  const Product* target = nullptr;
  const Unit* unit = nullptr;
  StatedVersion stated;
  Name function;
};

class Finder {
 public:
  explicit Finder(const Context& context) : context_(context) {}

  std::vector<HeaderCall> find_all() {
    std::vector<HeaderCall> calls;
    read_headers();
    if (stated_.empty()) return calls;
    for (const Product& target : context_.build.targets) {
      const loader::File* output = target.is_archive ? nullptr : context_.catalog.at(target.output);
      if (output == nullptr) continue;
      const loader::LinkMap map = loader::load_alone(context_.catalog, *output);
      // A program decides what its libraries' calls bind to, so they are judged again with it.
      for (loader::Index index = 0; index < map.size(); ++index) {
        const Product* loaded = context_.build.target_of(map[index].file->path);
        if (loaded == nullptr) continue;
        for (const Caller& caller : callers_in(*loaded)) {
          Callee callee = callee_of(caller, map);
          if (callee.version.empty()) continue;
          calls.push_back(
              {caller.target, std::string(caller.unit->path()), caller.function, caller.stated, std::move(callee)});
        }
      }
    }
    return calls;
  }

 private:
  void read_headers() {
    std::multimap<std::string_view, std::pair<const Library*, const ruleset::VersionHeader*>> known;
    for (const Library& library : context_.rules.libraries) {
      for (const auto& header : library.headers) known.insert({base_name(header.file), {&library, &header}});
    }
    for (const auto& [object, compilation] : context_.build.compilations) {
      for (const Name name : compilation.headers) {
        for (auto [at, end] = known.equal_range(base_name(name)); at != end; ++at) {
          const auto [library, header] = at->second;
          if (!concat('/', name.view()).ends_with(concat('/', header->file))) continue;
          std::string path = compilation.directory.locate(name);
          const std::string& version = version_in(path, *header);
          if (!version.empty()) stated_[object].push_back({library, version, std::move(path)});
        }
      }
    }
  }

  /// Empty too for a header that is gone, as a system's is when the build came from another machine.
  const std::string& version_in(const std::string& path, const ruleset::VersionHeader& header) {
    const auto [known, is_new] = versions_.try_emplace({path, &header});
    try {
      if (is_new) known->second = component::header_version(header, context_.environment.tree->read(path).data);
    } catch (const Error&) {
      known->second.clear();
    }
    return known->second;
  }

  [[nodiscard]] std::span<const StatedVersion> stated_for(const Unit& unit) const {
    const auto found = stated_.find(unit.path());
    return found != stated_.end() ? found->second : std::span<const StatedVersion>();
  }

  const buildtree::Link& link_of(const Product& target) {
    const auto [known, is_new] = links_.try_emplace(&target);
    if (is_new) known->second = buildtree::replay_link(target, context_.build, context_.objects);
    return known->second;
  }

  [[nodiscard]] bool may_use_headers(const Product& target) const {
    const auto is_stated = [&](const std::string& object) { return stated_.contains(object); };
    return std::ranges::any_of(target.objects, is_stated) ||
           std::ranges::any_of(target.archives, [&](const std::string& archive) {
             return std::ranges::any_of(context_.build.members_of(archive), is_stated, &buildtree::Member::path);
           });
  }

  /// One for each header: a thousand objects that include it tell no more than the first.
  const std::vector<Caller>& callers_in(const Product& target) {
    const auto [known, is_new] = callers_.try_emplace(&target);
    std::vector<Caller>& callers = known->second;
    if (!is_new || !may_use_headers(target)) return callers;
    for (const Unit& unit : link_of(target).units) {
      for (const StatedVersion& stated : stated_for(unit)) {
        const auto is_same = [&](const Caller& caller) { return caller.stated.header == stated.header; };
        if (std::ranges::any_of(callers, is_same)) continue;
        const std::span<const binary::Symbol> symbols = unit.object->symbols();
        const auto call = std::ranges::find_if(symbols, [&](const binary::Symbol& symbol) {
          return !symbol.defined && matches_any(stated.library->symbols, symbol.name);
        });
        if (call != symbols.end()) callers.push_back({&target, &unit, stated, call->name});
      }
    }
    return callers;
  }

  /// The version of the code that defines a function in a file: from its own headers if it was built here.
  std::string version_of(const Library& library, Name function, const std::string& path) {
    const Product* maker = context_.build.target_of(path);
    if (const Unit* unit = maker != nullptr ? link_of(*maker).definer(function) : nullptr) {
      for (const StatedVersion& stated : stated_for(*unit)) {
        if (stated.library == &library) return stated.version;
      }
    }
    const binary::Object* object = context_.objects.get(path).object.get();
    const component::Copy* copy = object != nullptr ? context_.components.copy_of(library, *object) : nullptr;
    return copy != nullptr ? copy->version : "";
  }

  Callee callee_of(const Caller& caller, const loader::LinkMap& map) {
    const Library& library = *caller.stated.library;
    const Unit* linked = link_of(*caller.target).definer(caller.function);
    if (linked != nullptr && linked->input->kind != buildtree::Input::Kind::shared) {
      return {version_of(library, caller.function, caller.target->output), linked->input->path, "links"};
    }
    const binary::Object& user = *context_.catalog.at(caller.target->output)->object;
    if (!user.imports(caller.function) && !user.defines(caller.function)) return {};  // The call was dropped as unused.
    // The first definition in load order wins, but a Mach-O import names its own library.
    const bool is_two_level = user.header().two_level;
    const loader::Index from = is_two_level ? map.index_of(*context_.catalog.at(caller.target->output)) : 0;
    for (const loader::Index index : map.closure(from)) {
      const loader::File& file = *map[index].file;
      if (file.object == nullptr || file.object == &user || !file.object->defines(caller.function)) continue;
      return {version_of(library, caller.function, file.path), file.path, "loads"};
    }
    if (linked == nullptr) return {};
    return {version_of(library, caller.function, linked->input->path), linked->input->path, "links"};
  }

  const Context& context_;
  std::map<std::string_view, std::vector<StatedVersion>> stated_;  ///< By object file.
  std::map<std::pair<std::string, const ruleset::VersionHeader*>, std::string> versions_;
  std::map<const Product*, buildtree::Link> links_;
  std::map<const Product*, std::vector<Caller>> callers_;
};

}  // namespace

std::vector<HeaderCall> header_calls(const Context& context) { return Finder(context).find_all(); }

}  // namespace linkclash::facts
