#include "name_tree.hpp"

#include <cstdlib>
#include <exception>
#include <utility>

namespace linkclash {
namespace {

using itanium::Node;

constexpr std::size_t longest_name = 4096;
constexpr int deepest_nesting = 256;
constexpr std::size_t longest_spelling = std::size_t{256} << 10;
/// An empty parameter pack takes time to print, and adds nothing to the spelling.
constexpr std::size_t most_nodes_printed = longest_spelling;

/// The allocator that LLVM's parser asks for. No node needs its destructor run.
struct Arena {
  std::pmr::memory_resource* memory = nullptr;

  template <typename Kind, typename... Arguments>
  Kind* makeNode(Arguments&&... arguments) {  // NOLINT(readability-identifier-naming)
    return new (memory->allocate(sizeof(Kind), alignof(Kind))) Kind(std::forward<Arguments>(arguments)...);
  }
  [[nodiscard]] void* allocateNodeArray(std::size_t count) const {  // NOLINT(readability-identifier-naming)
    return memory->allocate((count + 1) * sizeof(Node*), alignof(Node*));
  }
};

/// LLVM's parser calls these in place of its own, so they can count how deep it is.
class Parser : public itanium::AbstractManglingParser<Parser, Arena> {
 public:
  Parser(std::string_view symbol, std::pmr::memory_resource& memory)
      : AbstractManglingParser(symbol.data(), symbol.data() + symbol.size()) {
    ASTAllocator.memory = &memory;
  }

  // NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)
  Node* parseType() { return deeper(&AbstractManglingParser::parseType); }
  Node* parseQualifiedType() { return deeper(&AbstractManglingParser::parseQualifiedType); }
  Node* parseExpr() { return deeper(&AbstractManglingParser::parseExpr); }
  Node* parseBracedExpr() { return deeper(&AbstractManglingParser::parseBracedExpr); }
  Node* parseTemplateArg() { return deeper(&AbstractManglingParser::parseTemplateArg); }
  Node* parseName(NameState* state = nullptr) { return deeper(&AbstractManglingParser::parseName, state); }
  Node* parseEncoding(bool parameters = true) { return deeper(&AbstractManglingParser::parseEncoding, parameters); }
  // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

 private:
  template <typename... Arguments>
  Node* deeper(Node* (AbstractManglingParser::*rule)(Arguments...), Arguments... arguments) {
    const itanium::ScopedOverride<int> level(depth_, depth_ + 1);
    return depth_ > deepest_nesting ? nullptr : (this->*rule)(arguments...);
  }

  int depth_ = 0;
};

struct PastTheLimits : std::exception {};

/// Every node is printed through these two functions.
class Printer final : public itanium::OutputBuffer {
 public:
  Printer() = default;
  ~Printer() override { std::free(getBuffer()); }  // NOLINT(cppcoreguidelines-no-malloc): LLVM leaves it to its caller.

  void printLeft(const Node& node) override {
    const auto level = enter();
    OutputBuffer::printLeft(node);
    // "> >", as nm, gdb and the crash logs of GCC's runtime spell it.
    if (node.getKind() == Node::KTemplateArgs && std::string_view(*this).ends_with(">>")) {
      insert(getCurrentPosition() - 1, " ", 1);
    }
  }

  void printRight(const Node& node) override {
    const auto level = enter();
    OutputBuffer::printRight(node);
  }

 private:
  itanium::ScopedOverride<int> enter() {
    if (depth_ >= deepest_nesting || ++printed_ > most_nodes_printed || getCurrentPosition() > longest_spelling) {
      throw PastTheLimits();
    }
    return {depth_, depth_ + 1};
  }

  int depth_ = 0;
  std::size_t printed_ = 0;
};

}  // namespace

NameTree::NameTree(std::string_view symbol) {  // NOLINT(cppcoreguidelines-pro-type-member-init): raw storage.
  if (symbol.starts_with("__Z")) symbol.remove_prefix(1);
  if (!symbol.starts_with("_Z")) return;
  if (symbol.size() <= longest_name) root_ = Parser(symbol, memory_).parse();
  is_whole_ = root_ != nullptr;
  if (is_whole_) return;
  // LLVM reads neither GCC's older mangling of some dependent types, nor its mark for a transaction clone.
  symbol.remove_prefix(symbol.starts_with("_ZGTt") ? 5 : 2);
  root_ = Parser(symbol.substr(0, longest_name), memory_).parseEncoding(false);
}

std::string spell(const Node* node) {
  if (node == nullptr) return "";
  try {
    Printer printer;
    node->print(printer);
    return std::string(std::string_view(printer));
  } catch (const PastTheLimits&) {
    return "";
  }
}

}  // namespace linkclash
