#include "linkclash/check/draft.hpp"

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

std::string in_either_order(const std::string& one, const std::string& other) {
  return concat(std::min(one, other), " & ", std::max(one, other));
}

std::string owner_identity(const loader::File& file) {
  return file.package != nullptr ? normal_package_name(file.package->name) : stable_file_name(file.path);
}

}  // namespace

Draft::Draft(std::string rule_id, Severity grade, std::string cause_key) : cause(std::move(cause_key)) {
  rule = std::move(rule_id);
  severity = grade;
}

Draft& Draft::blame(const loader::File& file) {
  add_once(involved, &file);
  add_once(files, file.display);
  return file.package != nullptr ? blame(*file.package) : *this;
}

Draft& Draft::blame(const environment::Package& package) {
  add_once(packages, package.name);
  return *this;
}

Draft& Draft::show(const process::Process& process, loader::Index index, std::string remark) {
  return show(process.opening_of(index), process.map(), index, std::move(remark));
}

Draft& Draft::show(const process::Opening& opening, const loader::LinkMap& map, loader::Index index,
                   std::string remark) {
  Chain chain{{first_step(opening)}, std::move(remark)};
  if (opening.opener != nullptr) {
    chain.steps.push_back(concat("first call of ", opening.opener->label));
  } else if (opening.on_use && !opening.where.file.empty()) {
    chain.steps.push_back(concat("a later call at ", base_name(opening.where.file), ':', opening.where.line));
  }
  const auto before_files = static_cast<std::ptrdiff_t>(chain.steps.size());
  for (loader::Index at = index; at != loader::none; at = map[at].parent) {
    const bool is_named_already = opening.entry != nullptr && opening.entry->file == map[at].file && at != index;
    if (!is_named_already) chain.steps.insert(chain.steps.begin() + before_files, map[at].file->label);
  }
  chains.push_back(std::move(chain));
  if (!opening.user_line.file.empty() && index > trigger_index) {
    trigger = opening.user_line;
    trigger_index = index;
  }
  return blame(*map[index].file);
}

Draft& Draft::show_promotion(const environment::Environment& where, const process::Process& process,
                             loader::Index index) {
  const process::Opening* opening = process.promotion_of(index);
  if (opening == nullptr) return *this;
  const std::string_view name = base_name(process.file(index).path);
  if (opening->hint != nullptr) return detail("global", concat(opening->opener->label, " opens ", name, " globally"));
  if (opening->flags_set_at.file.empty()) return *this;
  return detail("global",
                concat(describe(where, opening->flags_set_at), " asks for RTLD_GLOBAL, which offers the symbols of ",
                       name, " to every library loaded later"));
}

Draft& Draft::symbol(const loader::File& file, Name name) {
  if (symbols.size() < most_symbols)
    add_once(symbols, file.object != nullptr ? file.object->raw_name(name) : name.str());
  return *this;
}

Draft& Draft::detail(std::string label, std::string text) {
  details.push_back({std::move(label), std::move(text)});
  return *this;
}

std::string owner_name(const loader::File& file) {
  if (file.package != nullptr) return file.package->name;
  return contains(file.path, ".cpython-") ? stable_file_name(file.path) : std::string(base_name(file.path));
}

std::string identity(const loader::File& file) {
  return concat(file.package != nullptr ? normal_package_name(file.package->name) : "", ':',
                stable_file_name(file.path));
}

std::string identity(const loader::File& one, const loader::File& other) {
  return in_either_order(identity(one), identity(other));
}

std::string owner_identity(const loader::File& one, const loader::File& other) {
  return in_either_order(owner_identity(one), owner_identity(other));
}

bool same_owner(const loader::File& one, const loader::File& other) {
  return one.package != nullptr && one.package == other.package;
}

std::string describe(const environment::Environment& environment, const python::SourceLine& line) {
  return concat(environment.short_path(line.file), ':', line.line);
}

void merge_into(Finding& kept, Finding other) {
  if (other.severity > kept.severity) std::swap(kept, other);
  for (const std::string& file : other.files) add_once(kept.files, file);
  for (const std::string& package : other.packages) add_once(kept.packages, package);
}

std::string fingerprint(std::string_view rule, std::string_view cause) {
  const std::string digits = hex(stable_hash(concat(rule, '\n', cause)));
  return std::string(16 - digits.size(), '0') + digits;
}

}  // namespace linkclash::check
