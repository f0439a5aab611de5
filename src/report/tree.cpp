#include "linkclash/graph/need_tree.hpp"
#include "linkclash/loader/platform_libraries.hpp"
#include "linkclash/report/dependencies.hpp"

namespace linkclash::report {
namespace {

void add_need(Page& page, const loader::Resolution& need, bool optional = false) {
  if (need.file == nullptr) {
    page.add(need.request, optional ? Tone::warning : Tone::error);
    page.add(optional ? "  not found, and optional" : "  not found");
    return;
  }
  page.add(need.request, Tone::accent);
  if (need.file->label != need.request.view()) page.add(" => ").add(need.file->label);
  page.add(concat("  [", loader::how_found(need), ']'), Tone::dim);
}

/// Nearly every library needs libc and its kin, which would fill most lines. They stay among the file's own needs,
/// and wherever they lead to something else.
std::vector<graph::Branch> without_platform_libraries(const Platform& platform, std::vector<graph::Branch> branches) {
  std::vector<graph::Branch> kept;
  std::vector<bool> has_sibling;  // By depth: whether a later need of the same parent was kept.
  std::reverse(branches.begin(), branches.end());
  for (graph::Branch& branch : branches) {
    const loader::File* file = branch.need.file;
    const bool ordinary = file != nullptr && !file->in_target &&
                          (file->package == nullptr || file->package->is_system()) &&
                          loader::is_platform_library(platform, branch.need.request);
    has_sibling.resize(branch.depth + 2);
    const bool has_children = has_sibling.back();
    has_sibling.pop_back();
    if (ordinary && branch.depth > 1 && !has_children) continue;
    branch.repeated = branch.repeated && !ordinary;
    branch.last = !has_sibling[branch.depth];
    has_sibling[branch.depth] = true;
    kept.push_back(std::move(branch));
  }
  std::reverse(kept.begin(), kept.end());
  return kept;
}

}  // namespace

void add_tree(Page& page, const loader::Catalog& catalog, const loader::File& file) {
  page.gap().line(file.display, Tone::strong);
  std::vector<std::string> margins = {""};  // By depth: what stands before the lines of that depth's needs.
  std::vector<graph::Branch> branches = graph::need_tree(catalog, file);
  if (!page.style().verbose) branches = without_platform_libraries(catalog.platform(), std::move(branches));
  for (const graph::Branch& branch : branches) {
    margins.resize(branch.depth);
    page.add(margins.back() + (branch.last ? "└── " : "├── "), Tone::dim);
    margins.push_back(margins.back() + (branch.last ? "    " : "│   "));
    add_need(page, branch.need, branch.optional);
    page.line(branch.repeated ? " (*)" : "", Tone::dim);
    if (branch.need.file != nullptr) continue;
    for (const std::string& place : branch.need.sought) page.line(concat(margins.back(), "tried ", place), Tone::dim);
  }
}

void add_chains(Page& page, const graph::Chains& chains) {
  for (const graph::Chain& chain : chains.chains) {
    page.gap().add(chain.start->label, Tone::strong);
    if (chain.start->package != nullptr) page.add(concat("  (", chain.start->package->name, ')'));
    page.line(chain.steps.empty() ? "  is needed by nothing" : "");
    std::string margin;
    for (const loader::Resolution* step : chain.steps) {
      add_need(page.add(margin + "└── ", Tone::dim), *step);
      page.line();
      margin += "    ";
    }
  }
  if (chains.truncated) {
    page.gap().line(concat("These are the ", chains.chains.size(), " shortest chains; --limit shows more."), Tone::dim);
  }
}

}  // namespace linkclash::report
