// Modules whose binding library has one identity keep their types in one table, which Python holds for them. No symbol
// is shared, so hiding symbols does not help.
#include "linkclash/base/demangle.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/owners.hpp"
#include "linkclash/facts/type_tables.hpp"

namespace linkclash::check {
namespace {

void contest(const Context& context, Contests& contests) {
  for (const facts::DoubleBinding& twice : facts::double_bindings(context)) contests.between(*twice.one, *twice.other);
}

bool serves_many_modules(const loader::File& file) {
  return std::ranges::count_if(file.object->symbols(), [](const binary::Symbol& symbol) {
           return symbol.defined && contains(symbol.name, "PyInit_");
         }) > 1;
}

Hazard report(const process::Process& process, const facts::DoubleBinding& twice, loader::Index first,
              loader::Index second) {
  const ruleset::TypeTable& table = *twice.table;
  Hazard hazard("duplicate-registration", table.is_fatal ? Conflict::proven : Conflict::indicated,
                table.is_fatal ? Reach::at_load : Reach::on_use,
                concat(table.name, ' ', facts::owner_identity(*twice.one, *twice.other)));
  const bool is_mangled = !table.registrar.empty();
  const std::string type = !is_mangled
                               ? std::string(twice.types.front())
                               : replace_all(demangle(concat("_ZTS", twice.types.front())), "typeinfo name for ", "");
  hazard.message =
      concat(facts::both_named(*twice.one, *twice.other), " both register the C++ type ", type,
             twice.types.size() > 1 ? concat(" and ", twice.types.size() - 1, " more") : "", " with ", table.name);
  hazard.effect = table.effect;
  hazard.difference =
      concat("both have the table ", twice.identity, ", and neither binds the type as local to its module");
  hazard.upstream =
      "Bind the type in one module and import that from the other, or give it a table of its own: module_local, "
      "NB_DOMAIN or SWIG_TYPE_TABLE.";
  hazard.show(process, first, "registers it").show(process, second, "registers it again");
  if (serves_many_modules(*twice.one) || serves_many_modules(*twice.other))
    hazard.doubt("one file holds many modules, and only the import of the one that binds the type registers it");
  for (const std::string_view name : twice.types)
    hazard.symbol(*twice.one, Name(concat(is_mangled ? "_ZTI" : "", name)));
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for (const facts::DoubleBinding& twice : facts::double_bindings(context)) {
    const loader::Index one = process.map().index_of(*twice.one);
    const loader::Index other = process.map().index_of(*twice.other);
    if (one != loader::none && other != loader::none)
      hazards.push_back(report(process, twice, std::min(one, other), std::max(one, other)));
  }
}

}  // namespace

extern const Check duplicate_registration_types = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check
