// Binding stays lazy: some libraries do not survive LD_BIND_NOW, and a call that was never made harmed nobody.
#include "trace.hpp"

#include <map>

#include "linkclash/base/demangle.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash::diagnose {
namespace {

/// What lies between two marks. `line` is left at the second.
std::string_view take_between(std::string_view& line, std::string_view open, std::string_view close) {
  const std::size_t start = line.find(open);
  const std::size_t end = start == std::string_view::npos ? start : line.find(close, start + open.size());
  if (end == std::string_view::npos) return {};
  const std::string_view inside = line.substr(start + open.size(), end - start - open.size());
  line.remove_prefix(end);
  return inside;
}

std::string real_path(std::string_view path) {
  return path.starts_with('/') ? source::host_tree()->real_path(std::string(path)).value_or(std::string(path))
                               : std::string(path);
}

const Party* party_of(const Suspect& suspect, const std::string& path) {
  const auto found = std::ranges::find_if(suspect.parties, [&](const Party& one) { return has(one.binaries, path); });
  return found == suspect.parties.end() ? nullptr : &*found;
}

bool lies_in(const Party& party, std::string_view path) {
  return std::ranges::any_of(party.modules,
                             [&](const std::string& top) { return contains(path, concat('/', top, '/')); });
}

/// The binding to the winner that best shows the clash: one of the finding's symbols, or else any symbol of a loser,
/// preferably of the file that the finding's last chain ends in.
const TracedBinding* telling_binding(const Trace& trace, const Suspect& suspect) {
  const Party& winner = suspect.parties.front();
  const bool is_internal = suspect.parties.size() == 1;
  const TracedBinding* other = nullptr;
  for (const TracedBinding& binding : trace.bindings) {
    if (!has(winner.binaries, binding.to)) continue;
    const Party* from = party_of(suspect, binding.from);
    if (!is_internal && (from == &winner || (from == nullptr && lies_in(winner, binding.from)))) continue;
    if (has(suspect.finding.symbols, binding.symbol)) return &binding;
    const bool is_last_shown = !suspect.shown.empty() && binding.from == suspect.shown.back();
    if (from != nullptr && !is_internal && (other == nullptr || is_last_shown)) other = &binding;
  }
  return other;
}

}  // namespace

Trace read_trace(std::string_view text, const std::set<std::string, std::less<>>& wanted_symbols) {
  std::set<std::string_view> files;
  std::map<std::pair<std::string_view, std::string_view>, std::set<std::string_view>> symbols;
  for (std::string_view line : split(text, '\n')) {
    if (const std::string_view from = take_between(line, "\tbinding file ", " ["); !from.empty()) {
      const std::string_view to = take_between(line, "] to ", " [");
      const std::string_view symbol = take_between(line, "symbol `", "'");
      std::set<std::string_view>& kept = symbols[{from, to}];
      if (kept.empty() || wanted_symbols.contains(symbol)) kept.insert(symbol);
    } else if (const std::size_t at = line.find("\tcalling init: "); at != std::string_view::npos) {
      files.insert(line.substr(line.find(": ", at) + 2));
    } else if (line.ends_with("generating link map")) {
      files.insert(take_between(line, "\tfile=", " ["));
    } else {
      files.insert(take_between(line, "needed by ", " ["));
    }
  }
  Trace trace;
  for (const std::string_view file : files) trace.files.insert(real_path(file));
  for (const auto& [ends, names] : symbols) {
    const std::string from = real_path(ends.first);
    const std::string to = real_path(ends.second);
    trace.files.insert({from, to});
    if (from == to) continue;
    for (const std::string_view name : names) trace.bindings.push_back({from, to, std::string(name)});
  }
  return trace;
}

std::string sighting(const Trace& trace, const Suspect& suspect, Proof::Trace proof) {
  const auto is_loaded = [&trace](const std::string& path) { return trace.files.contains(path); };
  std::vector<std::string> loaded;
  std::size_t with_binaries = 0;
  for (const Party& party : suspect.parties) {
    with_binaries += party.binaries.empty() ? 0 : 1;
    const auto found = std::ranges::find_if(party.binaries, is_loaded);
    if (found != party.binaries.end()) loaded.push_back(concat(base_name(*found), " of ", party.name));
  }
  // Parties past the second are further victims, which a program need not load.
  const std::size_t enough = proof == Proof::Trace::optional ? 1 : std::clamp<std::size_t>(with_binaries, 1, 2);
  if (loaded.size() < enough) return {};
  if (proof == Proof::Trace::files && !std::ranges::all_of(suspect.shown, is_loaded)) return {};
  if (proof != Proof::Trace::binding) return concat("the loader mapped ", in_words(loaded));
  const TracedBinding* binding = telling_binding(trace, suspect);
  if (binding == nullptr) return {};
  const std::string name = demangle(binding->symbol);
  return concat("the loader bound ", name.substr(0, name.find_first_of("(<")), " in ", base_name(binding->from), " to ",
                base_name(binding->to));
}

}  // namespace linkclash::diagnose
