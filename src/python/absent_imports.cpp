#include "absent_imports.hpp"

#include <map>

#include "finder.hpp"

namespace linkclash::python {
namespace {

using environment::Gap;

bool names_import_error(const Node& type) {
  if (type.is(Syntax::tuple)) return std::ranges::any_of(type.children(), names_import_error);
  const std::string_view name = final_name(type);
  return type.is(Syntax::empty) || name == "ImportError" || name == "ModuleNotFoundError" || name == "Exception" ||
         name == "BaseException";
}

bool is_main_test(const Node& test) {
  return test.is(Syntax::compare) && final_name(test[0]) == "__name__" && test.last().text() == "==";
}

bool skips_if_absent(const Node& statement) {
  const Node& value = statement.is(Syntax::assign) ? statement.last() : statement;
  return value.is(Syntax::call) && final_name(value) == "importorskip";
}

class Search {
 public:
  Search(Source& source, const std::function<bool(std::string_view)>& is_present)
      : source_(source), is_present_(is_present) {}

  std::vector<Gap> run() {
    visit(source_.root(), Gap::Kind::absent, 0);
    std::vector<Gap> gaps;
    for (auto& [name, gap] : gaps_) gaps.push_back(std::move(gap));
    return gaps;
  }

 private:
  void visit(const Node& node, Gap::Kind kind, int depth) {
    constexpr int deepest = 400;  // Python refuses 100 levels of indentation.
    if (node.kind < Syntax::block || depth > deepest) return;
    switch (node.kind) {
      case Syntax::import:
        for (const Node& alias : node.children()) require(alias.text(), node, kind);
        return;
      case Syntax::import_from:
        return require(node.text(), node, kind);
      case Syntax::function:
      case Syntax::class_definition:
        if (contains(node.text(), "import ")) visit(source_.definition(node), Gap::Kind::unfollowed, depth + 1);
        return;
      default:
        return visit_parts(node, kind, depth + 1);
    }
  }

  void visit_parts(const Node& node, Gap::Kind kind, int depth) {
    if (is_guard(node)) return;
    const bool is_straight = node.is(Syntax::block) || node.is(Syntax::with_statement) ||
                             node.is(Syntax::try_statement) || (node.is(Syntax::if_statement) && is_main_test(node[0]));
    for (const Node& part : node.children()) {
      if (skips_if_absent(part)) return;
      visit(part, is_straight ? kind : Gap::Kind::unfollowed, depth);
    }
  }

  static bool is_guard(const Node& node) {
    if (node.is(Syntax::try_statement)) {
      return std::ranges::any_of(
          node.children(), [](const Node& part) { return part.is(Syntax::handler) && names_import_error(part[0]); });
    }
    if (node.is(Syntax::with_statement) && node[0].is(Syntax::call)) {
      return std::ranges::any_of(node[0].children().subspan(1), names_import_error);
    }
    return node.is(Syntax::if_statement) && final_name(node[0]) == "TYPE_CHECKING";
  }

  void require(std::string_view module, const Node& statement, Gap::Kind kind) {
    const std::string_view name = top_name(module);
    if (name.empty() || is_present_(name)) return;
    const Gap gap{kind, source_.path().str(), concat("imports ", name, ", which is not installed"),
                  source_.line_of(statement.offset)};
    Gap& known = gaps_.emplace(name, gap).first->second;
    if (known.kind != kind && kind == Gap::Kind::absent) known = gap;
  }

  Source& source_;
  const std::function<bool(std::string_view)>& is_present_;
  std::map<std::string_view, Gap> gaps_;
};

}  // namespace

std::vector<Gap> absent_imports(Source& source, const std::function<bool(std::string_view)>& is_present) {
  return Search(source, is_present).run();
}

}  // namespace linkclash::python
