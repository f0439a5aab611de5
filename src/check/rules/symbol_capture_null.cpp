// Some linkers export a discarded function as an absolute symbol of value 0. When such a file is the first to need a
// shared library, it comes first in that library's scope, and the library's own calls go to address 0 for good.
#include <unordered_map>

#include "linkclash/base/mangled_name.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using loader::Index;

bool is_null(const binary::Symbol& symbol) {
  // A version's own name is an absolute symbol too, but no reference binds to it.
  return symbol.defined && symbol.absolute && symbol.value == 0 && symbol.name != symbol.version &&
         (symbol.type == binary::SymbolType::function || symbol.name.view().starts_with("_Z"));
}

/// A library whose own references go to address 0.
struct Hit {
  Index library = loader::none;
  std::vector<Name> symbols;
};

class CapturedByNull : public Check {
 public:
  explicit CapturedByNull(const Context& given) : Check(given) {
    for (const File* file : given.catalog.files()) {
      for (const binary::Symbol& symbol : file->object->symbols()) {
        if (is_null(symbol)) nulls_[file].push_back(symbol.name);
      }
    }
  }

  void nominate(std::vector<Suspects>& pairs) override {
    for (const File* culprit : context().catalog.files()) {
      const auto entries = context().simulator.entries_loading(*culprit);
      if (!nulls_.contains(culprit) || entries.empty()) continue;
      const process::Process& process = context().simulator.alone(*entries.front());
      for (const Hit& hit : hits(process, process.map().index_of(*culprit))) {
        for (const File* user : context().catalog.files()) {
          if (!same_owner(*user, *culprit) && needs(*user, process.file(hit.library))) pairs.push_back({culprit, user});
        }
      }
    }
  }

  void inspect(const process::Process& process, Drafts& drafts) override {
    for (Index culprit = 0; !nulls_.empty() && culprit < process.map().size(); ++culprit) {
      if (!nulls_.contains(&process.file(culprit))) continue;
      for (const Hit& hit : hits(process, culprit)) drafts.push_back(report(process, culprit, hit));
    }
  }

 private:
  static bool needs(const File& user, const File& library) {
    const Name name = library.object != nullptr ? library.object->header().soname : Name(base_name(library.path));
    return user.object != nullptr && has(user.object->header().needs, name, &binary::Need::name);
  }

  [[nodiscard]] std::vector<Hit> hits(const process::Process& process, Index culprit) const {
    std::vector<Hit> found;
    const loader::LinkMap& map = process.map();
    for (Index library = 0; library < map.size(); ++library) {
      Hit hit{library};
      for (const loader::Binding& binding : map.contested(library)) {
        if (binding.to == culprit && binding.definition != nullptr && is_null(*binding.definition) &&
            !is_null(*binding.reference) && !same_owner(process.file(library), process.file(culprit))) {
          hit.symbols.push_back(binding.reference->name);
        }
      }
      // A libstdc++ that cannot be read still refers to its own functions, through their vtables.
      const File& file = process.file(library);
      if (file.object == nullptr && base_name(file.path).starts_with("libstdc++.") && library > culprit &&
          map[library].root == map[culprit].root) {
        for (const Name name : nulls_.at(&process.file(culprit))) {
          if (read_mangled_name(name).scope == "std") hit.symbols.push_back(name);
        }
      }
      if (!hit.symbols.empty()) found.push_back(std::move(hit));
    }
    return found;
  }

  static Draft report(const process::Process& process, Index culprit, const Hit& hit) {
    const File& file = process.file(culprit);
    const File& library = process.file(hit.library);
    Index user = 0;
    while (user < process.map().size() &&
           (!process.file(user).in_target || user == culprit || same_owner(process.file(user), file) ||
            !needs(process.file(user), library))) {
      ++user;
    }
    const bool has_victim = user < process.map().size();
    // A wheel that is about to be released will meet such a user.
    const bool is_released = file.package != nullptr && !file.package->archive.empty();
    Draft draft("symbol-capture", has_victim || is_released ? Severity::error : Severity::warning,
                concat("null ", stable_file_name(library.path), ' ', owner_identity(file, file)));
    const std::string name = stable_file_name(library.path);
    draft.message = concat(owner_name(file), " sends calls inside ", name, " to address 0");
    draft.effect = concat("a segmentation fault in any package that uses ", name, ", when ", owner_name(file),
                          " is the first to load it");
    draft.fix =
        concat("import another package that uses ", name, " first, or install another release of ", owner_name(file),
               ". To build it correctly, use a current linker, or hide the symbol with a version script");
    draft.show(process, culprit, "exports a function at address 0");
    if (has_victim) draft.show(process, user, concat("uses the damaged ", name));
    for (const Name symbol : hit.symbols) draft.symbol(file, symbol);
    return draft;
  }

  std::unordered_map<const File*, std::vector<Name>> nulls_;
};

}  // namespace

std::unique_ptr<Check> symbol_capture_null(const Context& context) { return std::make_unique<CapturedByNull>(context); }

}  // namespace linkclash::check
