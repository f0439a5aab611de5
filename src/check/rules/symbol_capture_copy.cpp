// A file's own strong functions and data are replaced by another file's, so it runs a mixture of two copies of one
// library. That is harmless when the copies are equal, or when a stable C interface is replaced whole.
#include <map>
#include <tuple>

#include "../captures.hpp"
#include "../openmp.hpp"
#include "linkclash/base/mangled_name.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/code.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using binary::Symbol;
using binary::SymbolType;
using loader::Binding;

// Fewer symbols than this may be a chance clash of names; more are part of a library.
constexpr std::size_t a_few = 5;
constexpr std::size_t many = 20;

struct Evidence {
  std::size_t resized_data = 0;
  std::size_t writable_data = 0;
  std::size_t resized_functions = 0;
  std::size_t unlike_functions = 0;  ///< One is over twice the size of the other.
  std::string_view scope;            ///< The commonest C++ namespace, if most names are C++.
  Overlap overlap;
  Versions versions;
  bool partly_captured = false;     ///< The victim still binds other parts of the known library to itself.
  bool initialises_captor = false;  ///< The victim's constructors run on the captor's differently sized data.

  [[nodiscard]] bool copies_differ() const { return resized_data + resized_functions > 0 || versions.differ(); }
};

bool is_resized_data(const Binding* binding) {
  const Symbol& own = *binding->reference;
  const Symbol& other = *binding->definition;
  const bool holds_state = own.writable || own.type == SymbolType::tls || own.name.view().starts_with("_ZTV");
  return holds_state && own.size != 0 && other.size != 0 && own.size != other.size;
}

/// Weak symbols and template instances are equal by the one-definition rule; OpenMP has rules of its own.
bool is_library_code(const Symbol& symbol) {
  if (symbol.linkage != binary::Linkage::global || symbol.absolute || is_openmp_call(symbol.name)) return false;
  const MangledName name = read_mangled_name(symbol.name);
  return !name.is_toolchain && !name.is_template;
}

template <typename Key>
Key commonest(const std::map<Key, std::size_t>& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
}

/// Whether any of a file's code still runs. A library that is replaced whole is never entered.
bool is_still_entered(const process::Process& process, loader::Index index) {
  const loader::LinkMap& map = process.map();
  if (map[index].root == index) return true;
  for (loader::Index user = 0; user < map.size(); ++user) {
    if (!has(map[user].needs, index, &loader::Resolution::index)) continue;
    if (has(map.bindings(user), index, &Binding::to)) return true;
  }
  return false;
}

class CapturedCopy : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    if (context().catalog.platform().loader == LoaderKind::dyld && !has_flat_file(process)) return;
    for (const Capture& capture : captures_in(process)) {
      if (capture.captor->object->header().soname.view().starts_with("libc.so"))
        continue;  // It replaces ld.so's by design.
      const auto [place, is_new] = evidence_.try_emplace({capture.victim, capture.captor, capture.bindings.size()});
      if (is_new) weigh(capture, place->second);
      const Weighed& weighed = place->second;
      if (weighed.symbols.empty() || !weighed.evidence.copies_differ()) continue;
      drafts.push_back(report(process, capture, weighed));
    }
  }

 private:
  struct Weighed {
    Evidence evidence;
    std::vector<Name> symbols;  ///< The most telling first.
  };

  static bool has_flat_file(const process::Process& process) {
    for (loader::Index index = 0; index < process.map().size(); ++index) {
      if (process.file(index).in_target && !process.file(index).object->header().two_level) return true;
    }
    return false;
  }

  void weigh(const Capture& capture, Weighed& weighed) const {
    Evidence& evidence = weighed.evidence;
    std::vector<const Binding*> strong;
    std::map<std::string_view, std::size_t> scopes;
    std::map<std::string_view, std::size_t> libraries;
    for (const Binding* binding : capture.bindings) {
      const Symbol& own = *binding->reference;
      if (!is_library_code(own)) continue;
      strong.push_back(binding);
      ++scopes[read_mangled_name(own.name).scope];
      const ruleset::Library* library = context().components.library_of(own.name);
      ++libraries[library != nullptr ? std::string_view(library->name) : ""];
      evidence.resized_data += is_resized_data(binding) ? 1 : 0;
      evidence.writable_data += own.writable ? 1 : 0;
      const auto [small, large] = std::minmax(own.size, binding->definition->size);
      if (own.type == SymbolType::function && small != large) {
        ++evidence.resized_functions;
        evidence.unlike_functions += large / 2 > small ? 1 : 0;
      }
    }
    if (strong.empty()) return;
    std::ranges::stable_partition(strong, is_resized_data);
    for (const Binding* binding : strong) weighed.symbols.push_back(binding->reference->name);

    evidence.scope = commonest(scopes);
    if (!evidence.scope.empty()) {
      const Name sample =
          *std::ranges::find(weighed.symbols, evidence.scope, [](Name name) { return read_mangled_name(name).scope; });
      evidence.overlap = name_overlap(context().components, *capture.victim->object, *capture.captor->object, sample);
    }
    const ruleset::Library* library = context().rules.find_library(commonest(libraries));
    evidence.versions = versions_of(context().components, library, *capture.victim, *capture.captor);
    // The C libraries that are known start up twice without harm.
    if (library == nullptr && evidence.scope.empty() && evidence.resized_data > 0) {
      const binary::Initialisation start = binary::initialisation(*capture.victim->object, weighed.symbols);
      const auto is_captured = [&](Name name) { return has(weighed.symbols, name); };
      evidence.initialises_captor =
          std::ranges::any_of(start.called, is_captured) || std::ranges::any_of(start.addressed, is_captured);
    }
    evidence.partly_captured = evidence.versions.incompatible() &&
                               std::ranges::any_of(capture.victim->object->symbols(), [&](const Symbol& own) {
                                 return own.defined && own.uses != 0 && !capture.captor->object->defines(own.name) &&
                                        context().components.library_of(own.name) == library;
                               });
  }

  static Severity grade(const process::Process& process, const Capture& capture, const Weighed& weighed) {
    const Evidence& evidence = weighed.evidence;
    const std::size_t count = weighed.symbols.size();
    const bool is_cxx = !evidence.scope.empty();
    const bool one_release = evidence.versions.known() && !evidence.versions.differ();
    const bool two_releases = evidence.versions.incompatible() || evidence.overlap.suggests_two_versions();
    // A C++ interface exposes its layouts, and so two releases never mix.
    const bool mixes = (evidence.resized_data > 0 && count >= a_few) || evidence.partly_captured ||
                       (is_cxx && count >= many && two_releases && !one_release);
    const bool is_system = !capture.captor->in_target;
    if (mixes && (is_cxx || evidence.initialises_captor || is_still_entered(process, capture.from))) {
      return is_system && !is_cxx && !evidence.partly_captured ? Severity::warning : Severity::error;
    }
    if (mixes || is_system) return Severity::note;
    if (evidence.resized_data > 0 || evidence.versions.incompatible()) return Severity::warning;
    // A program that defines a library's function means to replace it.
    if (capture.captor->object->header().kind == binary::ObjectKind::executable) return Severity::note;
    const bool is_chance_clash = evidence.versions.library == nullptr && evidence.unlike_functions * 2 > count;
    const bool shares_state = is_cxx && count >= many && evidence.writable_data > 0;
    return is_chance_clash || shares_state ? Severity::warning : Severity::note;
  }

  [[nodiscard]] Draft report(const process::Process& process, const Capture& capture, const Weighed& weighed) const {
    const Evidence& evidence = weighed.evidence;
    const Severity severity = grade(process, capture, weighed);
    // An order that only overlaps harmlessly is a cause apart, so that it can be advised against one that crashes.
    Draft draft(
        "symbol-capture", severity,
        concat(severity == Severity::error ? "mixed " : "replaced ", owner_identity(*capture.captor, *capture.victim)));
    const std::string_view library =
        evidence.versions.library != nullptr ? std::string_view(evidence.versions.library->name) : evidence.scope;
    const std::string victim = owner_name(*capture.victim);
    const std::string captor = owner_name(*capture.captor);
    draft.message = library.empty() ? concat(captor, " replaces functions and data of ", victim, " with its own")
                                    : concat(captor, "'s copy of ", library, " replaces the one in ", victim);
    draft.effect =
        severity == Severity::note
            ? concat("probably none, but ", victim, " does not run the code that it was built with")
            : concat(victim, " runs a mixture of both files' code and data, which ",
                     severity == Severity::error ? "crashes or corrupts memory" : "may crash or give wrong results");
    draft.confidence = severity == Severity::error ? Confidence::high : Confidence::medium;
    draft.show(process, capture.to, "found first, wins");
    draft.show(process, capture.from, concat("loses ", counted(weighed.symbols.size(), "symbol"), " of its own"));
    draft.show_promotion(context().environment, process, capture.to);
    if (evidence.versions.differ()) {
      draft.detail("versions",
                   concat(evidence.versions.other, " in ", captor, ", ", evidence.versions.one, " in ", victim));
    }
    if (evidence.resized_data > 0) {
      draft.detail("sizes",
                   concat("the two copies disagree on the size of ", counted(evidence.resized_data, "variable")));
    }
    for (const Name name : weighed.symbols) draft.symbol(*capture.victim, name);
    return draft;
  }

  std::map<std::tuple<const loader::File*, const loader::File*, std::size_t>, Weighed> evidence_;
};

}  // namespace

std::unique_ptr<Check> symbol_capture_copy(const Context& context) { return std::make_unique<CapturedCopy>(context); }

}  // namespace linkclash::check
