// dyld gives all images one definition of a weak symbol, two-level namespace or not. Two releases of one C++ library
// then share its function-local statics, which each lays out in its own way.
#include <map>

#include "../captures.hpp"
#include "linkclash/base/mangled_name.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

// With fewer names in a namespace, their overlap says little about versions.
constexpr std::size_t enough_names = 10;

/// The variables that two images share, by namespace.
std::map<std::string_view, std::vector<Name>> shared_state(const Capture& capture) {
  std::map<std::string_view, std::vector<Name>> state;
  for (const loader::Binding* binding : capture.bindings) {
    const binary::Symbol& own = *binding->reference;
    if (!own.coalesced || !own.writable) continue;
    const MangledName name = read_mangled_name(own.name);
    // Guards say nothing of layout, and older files keep vtables and type information in writable data.
    const bool is_variable = !own.name.view().starts_with("_ZG") && !own.name.view().starts_with("_ZT");
    if (name.is_cxx && !name.is_toolchain && is_variable) state[name.scope].push_back(own.name);
  }
  return state;
}

/// Whether the namespace has compiled code of its own. What a header-only library exports depends on its user.
bool has_strong_definition(const binary::Object& object, std::string_view scope) {
  return std::ranges::any_of(object.symbols(), [scope](const binary::Symbol& symbol) {
    return symbol.defined && symbol.linkage == binary::Linkage::global && read_mangled_name(symbol.name).scope == scope;
  });
}

class WeakCoalescing : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    if (context().catalog.platform().loader != LoaderKind::dyld) return;
    for (const Capture& capture : captures_in(process)) {
      for (const auto& [scope, variables] : shared_state(capture)) {
        const auto [place, is_new] = verdicts_.try_emplace({capture.victim, capture.captor, scope});
        if (is_new) place->second = judge(capture, scope, variables.front());
        drafts.push_back(report(process, capture, scope, variables, place->second));
      }
    }
  }

 private:
  struct Verdict {
    Severity severity = Severity::note;
    Overlap overlap;
    Versions versions;
  };

  [[nodiscard]] Verdict judge(const Capture& capture, std::string_view scope, Name variable) const {
    const binary::Object& one = *capture.victim->object;
    const binary::Object& other = *capture.captor->object;
    const component::Components& components = context().components;
    Verdict verdict{
        .overlap = name_overlap(components, one, other, variable),
        .versions = versions_of(components, components.library_of(variable), *capture.victim, *capture.captor)};
    if (verdict.versions.known() && !verdict.versions.differ()) return verdict;
    if (verdict.overlap.smaller >= enough_names && verdict.overlap.suggests_two_versions()) {
      const bool is_compiled = has_strong_definition(one, scope) && has_strong_definition(other, scope);
      verdict.severity = is_compiled || verdict.versions.incompatible() ? Severity::error : Severity::note;
    } else if (verdict.versions.incompatible()) {
      verdict.severity = Severity::warning;
    }
    return verdict;
  }

  static Draft report(const process::Process& process, const Capture& capture, std::string_view scope,
                      const std::vector<Name>& variables, const Verdict& verdict) {
    const bool harms = verdict.severity > Severity::note;
    const std::string library(verdict.versions.library != nullptr ? verdict.versions.library->name : scope);
    Draft draft("weak-coalescing", verdict.severity,
                concat(library, ' ', owner_identity(*capture.captor, *capture.victim)));
    draft.message = concat(owner_name(*capture.captor), " and ", owner_name(*capture.victim), " share the state of ",
                           harms ? "two different versions of " : "their copies of ", library);
    draft.effect = harms ? "one version builds an object that the other reads with its own layout: a crash or a hang"
                         : "probably none: nothing shows that the copies differ";
    if (!harms) draft.fix = "Nothing now; hiding the library's symbols would keep later versions apart too.";
    draft.show(process, capture.to, "loaded first, its variables win");
    draft.show(process, capture.from, "uses them in place of its own");
    if (verdict.versions.differ())
      draft.detail("versions", concat(verdict.versions.other, " and ", verdict.versions.one));
    if (harms) {
      draft.detail("overlap", concat("the copies have only ", verdict.overlap.shared, " of ", verdict.overlap.smaller,
                                     " names in common"));
    }
    for (const Name name : variables) draft.symbol(*capture.victim, name);
    return draft;
  }

  std::map<std::tuple<const loader::File*, const loader::File*, std::string_view>, Verdict> verdicts_;
};

}  // namespace

std::unique_ptr<Check> weak_coalescing(const Context& context) { return std::make_unique<WeakCoalescing>(context); }

}  // namespace linkclash::check
