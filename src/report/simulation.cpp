#include "linkclash/report/simulation.hpp"

#include <array>
#include <map>

#include "linkclash/facts/owners.hpp"
#include "linkclash/report/json.hpp"
#include "linkclash/report/wording.hpp"

namespace linkclash::report {
namespace {

using loader::Index;
using process::Opening;
using process::Process;
using python::Operation;

/// A load that is not in the process.
struct Absent {
  std::string what;
  std::string where;
  std::string remark;

  friend auto operator<=>(const Absent&, const Absent&) = default;
};

std::string line_of(const facts::Context& context, const python::SourceLine& line) {
  // An extension module imports from no line.
  return line.file.empty() ? "" : describe(Location{context.environment.short_path(line.file), line.line});
}

std::string origin_of(const facts::Context& context, const Opening& opening) {
  return opening.opener != nullptr ? opening.opener->label : line_of(context, opening.where);
}

std::string failure_text(const loader::Failure& failure) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"library not found", "unreadable file", "wrong architecture", "version not found", "undefined symbol",
       "no static TLS left", "needs an executable stack", "duplicate LC_RPATH", "refused"});
  std::vector<std::string> names;
  for (const Name symbol : failure.symbols) names.push_back(short_symbol(symbol));
  if (names.empty()) names.push_back(failure.detail.empty() ? failure.need.request.str() : failure.detail);
  const std::string_view kind = kinds.at(static_cast<std::size_t>(failure.kind));
  return names.front().empty() ? std::string(kind) : concat(kind, ": ", in_words(names, 2));
}

std::vector<Absent> failed_loads(const facts::Context& context, const Process& process) {
  std::vector<Absent> loads;
  for (const auto& opening : process.openings()) {
    if (opening->result.failures.empty()) continue;
    loads.push_back({context.environment.short_path(opening->request), origin_of(context, *opening),
                     failure_text(opening->result.failures.front()) + (opening->guarded ? " (caught)" : "")});
  }
  return loads;
}

void add_later(const facts::Context& context, const std::vector<Operation>& operations, std::vector<Absent>& loads) {
  for (const Operation& operation : operations) {
    const bool known = operation.kind == Operation::Kind::open_library;
    if (known || operation.kind == Operation::Kind::unresolved_load) {
      const std::string_view remark = !known ? "file unknown" : operation.flags.global ? "global" : "";
      loads.push_back(
          {context.environment.short_path(operation.text), line_of(context, operation.where), std::string(remark)});
    }
    add_later(context, operation.body, loads);
    add_later(context, operation.fallback, loads);
  }
}

/// What the imported modules' functions, and the loaded libraries, open when they are called.
std::vector<Absent> later_loads(const facts::Context& context, const Process& process) {
  std::vector<Absent> loads;
  if (context.modules != nullptr) {
    for (const python::Module* module : context.modules->analysed()) {
      if (process.has_imported(*module)) add_later(context, module->later, loads);
    }
  }
  Process used = process;
  used.use_libraries();
  for (std::size_t at = process.openings().size(); at < used.openings().size(); ++at) {
    const Opening& opening = *used.openings()[at];
    loads.push_back({context.environment.short_path(opening.request), origin_of(context, opening), "on first use"});
  }
  std::sort(loads.begin(), loads.end());
  loads.erase(std::unique(loads.begin(), loads.end()), loads.end());
  return loads;
}

std::vector<Absent> unresolved_loads(const facts::Context& context, const Process& process) {
  std::vector<Absent> loads;
  for (const Operation* load : process.unresolved()) add_once(loads, Absent{load->text, line_of(context, load->where)});
  return loads;
}

std::string came_from(const facts::Context& context, const Process& process, Index index) {
  const Index parent = process.map()[index].parent;
  if (parent != loader::none) return concat("needed by ", process.file(parent).label);
  const Opening& opening = process.opening_of(index);
  const std::string origin = origin_of(context, opening);
  if (!origin.empty()) return concat("opened by ", origin);
  return opening.entry != nullptr ? "opened directly" : "at start-up";
}

Row object_row(const facts::Context& context, const Process& process, Index index) {
  std::string origin = came_from(context, process, index);
  const Opening* promotion = process.promotion_of(index);
  if (promotion != nullptr && promotion != &process.opening_of(index) && !promotion->where.file.empty()) {
    origin += concat("; made global by ", line_of(context, promotion->where));
  }
  if (process.file(index).object == nullptr) origin += "; assumed, not read";
  const Cell scope = process.map().is_global(index) ? Cell{"global", Tone::accent} : Cell{"local", Tone::dim};
  return {scope, {process.file(index).label}, {origin, Tone::dim}};
}

void add_objects(Page& page, const facts::Context& context, const Process& process) {
  for (Index index = 0; index < process.map().size();) {
    const process::Entry* entry = process.opening_of(index).entry;
    std::vector<Row> rows;
    for (; index < process.map().size() && process.opening_of(index).entry == entry; ++index) {
      rows.push_back(object_row(context, process, index));
    }
    const std::string title = entry == nullptr ? "start-up" : (entry->module != nullptr ? "import " : "") + entry->name;
    page.gap().line(title, Tone::strong).table(rows, 2);
  }
}

void add_absent(Page& page, std::string_view title, Tone tone, const std::vector<Absent>& loads) {
  if (loads.empty()) return;
  std::vector<Row> rows;
  for (const Absent& load : loads) rows.push_back({{load.what}, {load.where, Tone::dim}, {load.remark}});
  page.gap().line(title, tone).table(rows, 2);
}

void add_contested(Page& page, const Process& process) {
  std::vector<Row> rows;
  for (Index from = 0; from < process.map().size(); ++from) {
    std::map<Index, std::vector<Name>> symbols;
    for (const loader::Binding& binding : process.map().contested(from)) {
      symbols[binding.to].push_back(binding.reference->name);
    }
    for (const auto& [to, names] : symbols) {
      const std::string more = names.size() > 1 ? concat(" and ", names.size() - 1, " more") : "";
      rows.push_back({{concat(process.file(from).label, " -> ", process.file(to).label)},
                      {short_symbol(names.front()) + more, Tone::dim}});
    }
  }
  if (!rows.empty()) page.gap().line("Symbols that several loaded files define", Tone::strong).table(rows, 2);
}

Json absent_json(const Absent& load) {
  return Json::object({{"name", load.what}, {"where", Json::text_or_null(load.where)}, {"remark", load.remark}});
}

}  // namespace

std::string simulation_text(const facts::Context& context, const Process& process, const Style& style) {
  Page page(style);
  add_objects(page, context, process);
  add_absent(page, "Loads that fail", Tone::error, failed_loads(context, process));
  add_absent(page, "Possible later, when a function is called", Tone::strong, later_loads(context, process));
  add_absent(page, "Unresolved: the source does not show which file is opened", Tone::warning,
             unresolved_loads(context, process));
  if (style.verbose) add_contested(page, process);
  page.gap().line(
      concat(counted(process.map().size(), "native file"), " in a process of ", context.environment.name, '.'));
  return page.text();
}

std::string simulation_json(const facts::Context& context, const Process& process, const Unchecked& unchecked) {
  const loader::LinkMap& map = process.map();
  Json objects = Json::array();
  Json bindings = Json::array();
  std::vector<std::string> assumed;
  for (Index index = 0; index < map.size(); ++index) {
    const loader::File& file = process.file(index);
    if (file.object == nullptr) {
      assumed.push_back(file.display);
      continue;
    }
    objects.append(Json::object({
        {"path", file.display},
        {"global", map.is_global(index)},
        {"package", file.package != nullptr ? Json(file.package->name) : Json()},
        {"origin", came_from(context, process, index)},
    }));
    for (const loader::Binding& binding : map.bindings(index)) {
      if (binding.to == loader::none) continue;
      bindings.append(Json::object({
          {"from", file.display},
          {"to", process.file(binding.to).display},
          {"symbol", file.object->raw_name(binding.reference->name)},
      }));
    }
  }
  const Json json =
      document(unchecked, {
                              {"environment", context.environment.name},
                              {"objects", std::move(objects)},
                              {"assumed", assumed},
                              {"failed", Json::array(failed_loads(context, process), absent_json)},
                              {"later", Json::array(later_loads(context, process), absent_json)},
                              {"unresolved", Json::array(unresolved_loads(context, process), absent_json)},
                              {"bindings", std::move(bindings)},
                          });
  return json.dump();
}

}  // namespace linkclash::report
