#include "linkclash/check/hazard.hpp"

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

using process::Entry;

constexpr std::size_t most_symbols = 8;

std::string first_step(const process::Opening& opening) {
  if (opening.entry == nullptr) return "start-up";
  switch (opening.entry->kind) {
    case Entry::Kind::program:
      return concat("run ", opening.entry->name);
    case Entry::Kind::library:
      return concat("open ", opening.entry->name);
    case Entry::Kind::script:
      return opening.imports.size() > 1 ? concat("import ", opening.imports[1]->name)
                                        : std::string(base_name(opening.entry->name));
    default:
      return concat("import ", opening.entry->name);
  }
}

}  // namespace

Hazard::Hazard(std::string rule_id, Conflict how_sure, Reach how_near, std::string cause_key)
    : rule(std::move(rule_id)), conflict(how_sure), reach(how_near), cause(std::move(cause_key)) {}

void Hazard::note_opening(const process::Opening& opening) {
  if (opening.entry != nullptr) add_once(entries, opening.entry);
  takes_later_call = takes_later_call || opening.on_use;
  takes_guess = takes_guess || opening.is_guess;
}

Hazard& Hazard::blame(const loader::File& file) {
  add_once(involved, &file);
  add_once(files, file.display);
  return file.package != nullptr ? blame(*file.package) : *this;
}

Hazard& Hazard::blame(const environment::Package& package) {
  add_once(packages, package.name);
  return *this;
}

Hazard& Hazard::show(const process::Process& process, loader::Index index, std::string remark) {
  return show(process.opening_of(index), process.map(), index, std::move(remark));
}

Hazard& Hazard::show(const process::Opening& opening, const loader::LinkMap& map, loader::Index index,
                     std::string remark) {
  Chain chain{{first_step(opening)}, std::move(remark)};
  if (opening.opener != nullptr) {
    const bool is_called = opening.on_use || opening.hint != nullptr;
    chain.steps.push_back(concat(is_called ? "first call of " : "dlopen in ", opening.opener->label));
  } else if (opening.on_use && !opening.where.file.empty()) {
    chain.steps.push_back(concat("a later call at ", base_name(opening.where.file), ':', opening.where.line));
  }
  const auto before_files = static_cast<std::ptrdiff_t>(chain.steps.size());
  for (loader::Index at = index; at != loader::none; at = map[at].parent) {
    const bool is_named_already = opening.entry != nullptr && opening.entry->file == map[at].file && at != index;
    if (!is_named_already) chain.steps.insert(chain.steps.begin() + before_files, map[at].file->label);
  }
  chains.push_back(std::move(chain));
  note_opening(opening);
  if (!opening.user_line.file.empty() && index > trigger_index) {
    trigger = opening.user_line;
    trigger_index = index;
  }
  return blame(*map[index].file);
}

Hazard& Hazard::show_promotion(const environment::Environment& where, const process::Process& process,
                               loader::Index index) {
  const process::Opening* opening = process.promotion_of(index);
  if (opening == nullptr) return *this;
  note_opening(*opening);
  const std::string_view name = base_name(process.file(index).path);
  if (opening->opener != nullptr) return detail("global", concat(opening->opener->label, " opens ", name, " globally"));
  if (opening->flags_set_at.file.empty()) return *this;
  // Flags outlast the import that set them.
  if (const environment::Package* setter = where.owner(opening->flags_set_at.file);
      setter != nullptr && opening->flags_set_at.file != opening->where.file)
    blame(*setter);
  return detail("global",
                concat(facts::describe(where, opening->flags_set_at),
                       " asks for RTLD_GLOBAL, which offers the symbols of ", name, " to every library loaded later"));
}

Hazard& Hazard::symbol(const loader::File& file, Name name) {
  if (symbols.size() < most_symbols)
    add_once(symbols, file.object != nullptr ? file.object->raw_name(name) : name.str());
  return *this;
}

Hazard& Hazard::detail(std::string label, std::string text) {
  details.push_back({std::move(label), std::move(text)});
  return *this;
}

Hazard& Hazard::doubt(std::string why) {
  reach = std::min(reach, Reach::unknown);
  return detail("unsure", std::move(why));
}

Hazard& Hazard::formerly(std::string_view rule_id, std::string_view cause_key) {
  add_once(former_fingerprints, fingerprint(rule_id, cause_key));
  return *this;
}

std::string fingerprint(std::string_view rule, std::string_view cause) {
  const std::string digits = hex(stable_hash(concat(rule, '\n', cause)));
  return std::string(16 - digits.size(), '0') + digits;
}

}  // namespace linkclash::check
