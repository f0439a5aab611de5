#include "linkclash/base/mangled_name.hpp"

#include <array>
#include <functional>
#include <tuple>

#include "linkclash/base/text.hpp"
#include "name_tree.hpp"

namespace linkclash {
namespace {

using itanium::Node;
using Kind = MangledName::Kind;
using Member = MangledName::Member;

template <typename Wanted>
const Wanted* as(const Node* node) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): LLVM's nodes carry their kind.
  return node->getKind() == itanium::NodeKind<Wanted>::Kind ? static_cast<const Wanted*>(node) : nullptr;
}

/// A node shows its fields only to a visitor.
template <std::size_t index, typename Holder>
auto field(const Holder* node) {
  const Node* found = nullptr;
  node->match([&](const auto&... fields) { found = std::get<index>(std::tie(fields...)); });
  return found;
}

/// The name inside a node that only adds to it: parameters, template arguments, a tag, a qualifier. Otherwise null.
const Node* undecorated(const Node* node) {
  if (const auto* function = as<itanium::FunctionEncoding>(node)) return function->getName();
  if (const auto* instance = as<itanium::NameWithTemplateArgs>(node)) return instance->Name;
  if (const auto* tagged = as<itanium::AbiTagAttr>(node)) return tagged->Base;
  if (const auto* exported = as<itanium::ModuleEntity>(node)) return exported->Name;
  if (const auto* pointer = as<itanium::PointerType>(node)) return pointer->getPointee();
  if (const auto* qualified = as<itanium::QualType>(node)) return qualified->getChild();
  return nullptr;
}

/// What a symbol is about, under any "vtable for" or "thunk to".
struct Subject {
  const Node* node = nullptr;
  Kind kind = Kind::variable;
  bool is_thunk = false;
};

Kind kind_of_special(std::string_view words) {
  if (words.starts_with("vtable") || words.starts_with("VTT")) return Kind::vtable;
  if (words.starts_with("typeinfo")) return Kind::typeinfo;
  return words.starts_with("guard") ? Kind::guard_variable : Kind::other;
}

Subject subject_of(const NameTree& tree) {
  const Node* root = tree.root();
  if (const auto* clone = as<itanium::DotSuffix>(root)) root = field<0>(clone);
  if (const auto* table = as<itanium::CtorVtableSpecialName>(root)) return {field<1>(table), Kind::vtable};
  Subject subject{root, tree.is_whole() ? Kind::variable : Kind::function};
  if (const auto* special = as<itanium::SpecialName>(root)) {
    special->match([&](std::string_view words, const Node* child) {
      subject = {child, kind_of_special(words), contains(words, "thunk")};
    });
  }
  if (as<itanium::FunctionEncoding>(subject.node) != nullptr) subject.kind = Kind::function;
  return subject;
}

/// A name as `function::qualifier::last`, of which the first two may be null.
struct Parts {
  const Node* function = nullptr;
  const Node* qualifier = nullptr;
  const Node* last = nullptr;
  bool has_arguments = false;
};

Parts parts_of(const Node* node) {
  Parts parts;
  while (node != nullptr) {
    parts.last = node;
    parts.has_arguments |= node->getKind() == Node::KNameWithTemplateArgs;
    if (const auto* local = as<itanium::LocalName>(node)) {
      parts.function = local->Encoding;
      node = local->Entity;
    } else if (const auto* nested = as<itanium::NestedName>(node)) {
      parts.qualifier = nested->Qual;
      node = nested->Name;
    } else {
      node = undecorated(node);
    }
  }
  return parts;
}

/// Sa, Ss and the like stand for the commonest templates of std.
bool is_abbreviation(const Node* node) {
  return node->getKind() == Node::KSpecialSubstitution || node->getKind() == Node::KExpandedSpecialSubstitution;
}

/// Goes outwards through the scopes.
void read_scopes(const Node* node, std::string_view symbol, MangledName& name) {
  Parts parts;
  for (; node != nullptr; node = parts.function != nullptr ? parts.function : parts.qualifier) {
    parts = parts_of(node);
    name.is_template |= parts.has_arguments || is_abbreviation(parts.last);
  }
  const auto* word = as<itanium::NameType>(parts.last);
  const std::string_view text = word != nullptr ? word->getName() : "";
  if (is_abbreviation(parts.last) || text == "std") {
    name.scope = "std";
  } else if (text == "(anonymous namespace)") {
    name.scope = "_GLOBAL__N_1";
  } else if (std::less_equal()(symbol.data(), text.data()) && std::less()(text.data(), &symbol.back() + 1)) {
    name.scope = text;  // An identifier. The words for operators and built-in types are the demangler's own.
  }
}

Member membership(const Subject& subject, const Parts& parts) {
  if (subject.kind != Kind::function || (parts.qualifier == nullptr && parts.function == nullptr)) return Member::no;
  const auto* function = as<itanium::FunctionEncoding>(subject.node);
  const bool is_qualified = function != nullptr && (function->getCVQuals() != itanium::QualNone ||
                                                    function->getRefQual() != itanium::FrefQualNone);
  constexpr auto member_operators =
      std::to_array<std::string_view>({"operator=", "operator()", "operator[]", "operator->"});
  const Node::Kind last = parts.last->getKind();
  if (subject.is_thunk || parts.function != nullptr || is_qualified || last == Node::KCtorDtorName ||
      last == Node::KConversionOperatorType || has(member_operators, parts.last->getBaseName())) {
    return Member::yes;
  }
  // No namespace is a template or lies in one.
  for (const Node* scope = parts.qualifier; scope != nullptr; scope = parts_of(scope).qualifier) {
    if (parts_of(scope).has_arguments || is_abbreviation(scope)) return Member::yes;
  }
  const auto* word = as<itanium::NameType>(parts.qualifier);
  return word != nullptr && word->getName() == "std" ? Member::no : Member::maybe;
}

}  // namespace

MangledName read_mangled_name(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) {
    constexpr auto of_linker = std::to_array<std::string_view>({"_init", "_fini", "_end", "_edata", "_etext"});
    return {.is_toolchain = symbol.starts_with("__") || symbol.starts_with("_Unwind_") || has(of_linker, symbol)};
  }
  const NameTree tree(symbol);
  if (tree.root() == nullptr) return {.is_cxx = true};
  const Subject subject = subject_of(tree);
  const Parts parts = parts_of(subject.node);
  MangledName name{.is_cxx = true,
                   .kind = subject.kind,
                   .member = membership(subject, parts),
                   .is_local = parts.function != nullptr};
  if (const auto* special = as<itanium::CtorDtorName>(parts.last); special != nullptr && name.kind == Kind::function) {
    special->match(
        [&](const Node*, bool destroys, int) { name.kind = destroys ? Kind::destructor : Kind::constructor; });
  }
  read_scopes(subject.node, symbol, name);
  // With no scope it is a global operator, or the type information of a built-in type.
  name.is_toolchain = name.scope.empty() || name.scope == "std" || name.scope.starts_with("__");
  return name;
}

std::string enclosing_scope(std::string_view symbol) {
  const NameTree tree(symbol);
  if (tree.root() == nullptr) return "";
  const Subject subject = subject_of(tree);
  if (subject.kind == Kind::vtable || subject.kind == Kind::typeinfo) return spell(subject.node);
  const Parts parts = parts_of(subject.node);
  const std::string function = spell(parts.function);
  const std::string qualifier = spell(parts.qualifier);
  return concat(function, function.empty() || qualifier.empty() ? "" : "::", qualifier);
}

}  // namespace linkclash
