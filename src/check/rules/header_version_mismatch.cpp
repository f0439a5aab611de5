// An object file was compiled against one release of a known library, and its calls go to another.
#include <map>

#include "linkclash/base/path.hpp"
#include "linkclash/base/version.hpp"
#include "linkclash/buildtree/link.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/component/header_version.hpp"

namespace linkclash::check {
namespace {

using buildtree::Target;
using buildtree::Unit;
using ruleset::Library;

/// A header that states a library's version.
struct Stated {
  const Library* library = nullptr;
  std::string version;
  std::string header;
};

/// An object file that included such a header, and calls the library.
struct Caller {
  const Target* target = nullptr;
  const Unit* unit = nullptr;
  Stated stated;
  Name function;
};

/// Where those calls end.
struct Callee {
  std::string version;
  std::string path;
  std::string_view how;
};

class HeaderVersionMismatch final : public Check {
 public:
  using Check::Check;

  void audit(Drafts& drafts) override {
    read_headers();
    if (stated_.empty()) return;
    for (const Target& target : context().build.targets) {
      const loader::File* output = target.is_archive ? nullptr : context().catalog.at(target.output);
      if (output == nullptr) continue;
      const loader::LinkMap map = loader::load_alone(context().catalog, *output);
      // A program decides what its libraries' calls bind to, so they are judged again with it.
      for (loader::Index index = 0; index < map.size(); ++index) {
        const Target* loaded = context().build.target_of(map[index].file->path);
        if (loaded == nullptr) continue;
        for (const Caller& caller : callers_in(*loaded)) judge(caller, callee_of(caller, map), drafts);
      }
    }
  }

 private:
  void read_headers() {
    std::multimap<std::string_view, std::pair<const Library*, const ruleset::VersionHeader*>> known;
    for (const Library& library : context().rules.libraries) {
      for (const auto& header : library.headers) known.insert({base_name(header.file), {&library, &header}});
    }
    for (const auto& [object, compilation] : context().build.compilations) {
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
      if (is_new) known->second = component::header_version(header, context().environment.tree->read(path).data);
    } catch (const Error&) {
      known->second.clear();
    }
    return known->second;
  }

  [[nodiscard]] std::span<const Stated> stated_for(const Unit& unit) const {
    const auto found = stated_.find(unit.path());
    return found != stated_.end() ? found->second : std::span<const Stated>();
  }

  const buildtree::Link& link_of(const Target& target) {
    const auto [known, is_new] = links_.try_emplace(&target);
    if (is_new) known->second = buildtree::replay_link(target, context().build, context().objects);
    return known->second;
  }

  [[nodiscard]] bool may_use_headers(const Target& target) const {
    const auto is_stated = [&](const std::string& object) { return stated_.contains(object); };
    return std::ranges::any_of(target.objects, is_stated) ||
           std::ranges::any_of(target.archives, [&](const std::string& archive) {
             return std::ranges::any_of(context().build.members_of(archive), is_stated, &buildtree::Member::path);
           });
  }

  /// One for each header: a thousand objects that include it tell no more than the first.
  const std::vector<Caller>& callers_in(const Target& target) {
    const auto [known, is_new] = callers_.try_emplace(&target);
    std::vector<Caller>& callers = known->second;
    if (!is_new || !may_use_headers(target)) return callers;
    for (const Unit& unit : link_of(target).units) {
      for (const Stated& stated : stated_for(unit)) {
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
    const Target* maker = context().build.target_of(path);
    if (const Unit* unit = maker != nullptr ? link_of(*maker).definer(function) : nullptr) {
      for (const Stated& stated : stated_for(*unit)) {
        if (stated.library == &library) return stated.version;
      }
    }
    const binary::Object* object = context().objects.get(path).object.get();
    const component::Copy* copy = object != nullptr ? context().components.copy_of(library, *object) : nullptr;
    return copy != nullptr ? copy->version : "";
  }

  Callee callee_of(const Caller& caller, const loader::LinkMap& map) {
    const Library& library = *caller.stated.library;
    const Unit* linked = link_of(*caller.target).definer(caller.function);
    if (linked != nullptr && linked->input->kind != buildtree::Input::Kind::shared) {
      return {version_of(library, caller.function, caller.target->output), linked->input->path, "links"};
    }
    const binary::Object& user = *context().catalog.at(caller.target->output)->object;
    if (!user.imports(caller.function) && !user.defines(caller.function)) return {};  // The call was dropped as unused.
    // The first definition in load order wins, but a Mach-O import names its own library.
    const bool is_two_level = user.header().two_level;
    const loader::Index from = is_two_level ? map.index_of(*context().catalog.at(caller.target->output)) : 0;
    for (const loader::Index index : map.closure(from)) {
      const loader::File& file = *map[index].file;
      if (file.object == nullptr || file.object == &user || !file.object->defines(caller.function)) continue;
      return {version_of(library, caller.function, file.path), file.path, "loads"};
    }
    if (linked == nullptr) return {};
    return {version_of(library, caller.function, linked->input->path), linked->input->path, "links"};
  }

  void judge(const Caller& caller, const Callee& callee, Drafts& drafts) const {
    if (callee.version.empty()) return;
    const auto& [library, version, header] = caller.stated;
    // A header may state fewer numbers than the library, and has no suffix such as the w of OpenSSL's 1.1.1w.
    const std::size_t stated = std::min(Version(version).size(), Version(callee.version).size());
    const Version compiled = Version(version).release(stated);
    const Version called = Version(callee.version).release(stated);
    const bool other_abi = compiled.release(library->stable_parts) != called.release(library->stable_parts);
    // Within one ABI, a library serves the programs that were compiled against its earlier releases.
    if (!other_abi && compiled <= called) return;

    const environment::Environment& environment = context().environment;
    Draft draft("header-version-mismatch", other_abi ? Severity::error : Severity::warning,
                concat(library->name, ' ', version, ' ', callee.version));
    draft.message = concat("target ", caller.target->name, " was compiled against the headers of ", library->name, ' ',
                           version, " but ", callee.how, ' ', library->name, ' ', callee.version);
    draft.effect = other_abi ? "the two releases need not agree on structures and constants, so calls can fail, give "
                               "wrong results or corrupt memory"
                             : "the library is older than its headers, and may lack what they promise";
    draft.fix = concat("take the headers and the library from one ", library->name, ": check the order of ",
                       caller.target->name, "'s include folders (-I) and library folders (-L, RPATH), then rebuild");
    const buildtree::Compilation& compilation = *context().build.compilation_of(caller.unit->path());
    draft.detail("source", compilation.source.empty() ? std::string(caller.unit->path()) : compilation.source);
    draft.detail("header", concat(environment.short_path(header), " (", version, ')'));
    draft.detail("library", concat(environment.short_path(callee.path), " (", callee.version, ')'));
    const loader::File& output = *context().catalog.at(caller.target->output);
    draft.blame(output).symbol(output, caller.function);
    add_once(draft.files, environment.tree->display(callee.path));
    add_once(draft.files, environment.tree->display(header));
    drafts.push_back(std::move(draft));
  }

  std::map<std::string_view, std::vector<Stated>> stated_;  ///< By object file.
  std::map<std::pair<std::string, const ruleset::VersionHeader*>, std::string> versions_;
  std::map<const Target*, buildtree::Link> links_;
  std::map<const Target*, std::vector<Caller>> callers_;
};

}  // namespace

std::unique_ptr<Check> header_version_mismatch(const Context& context) {
  return std::make_unique<HeaderVersionMismatch>(context);
}

}  // namespace linkclash::check
