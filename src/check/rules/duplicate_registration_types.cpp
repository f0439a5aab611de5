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

Hazard report(const process::Process& process, const facts::DoubleBinding& twice, loader::Index first,
              loader::Index second) {
  const ruleset::TypeTable& table = *twice.table;
  Hazard hazard("duplicate-registration", table.is_fatal ? Conflict::proven : Conflict::indicated,
                table.is_fatal ? Reach::at_load : Reach::on_use,
                concat(table.name, ' ', facts::owner_identity(*twice.one, *twice.other)));
  const std::string type = replace_all(demangle(concat("_ZTS", twice.types.front())), "typeinfo name for ", "");
  hazard.message =
      concat(facts::both_named(*twice.one, *twice.other), " both register the C++ type ", type,
             twice.types.size() > 1 ? concat(" and ", twice.types.size() - 1, " more") : "", " with ", table.name);
  hazard.effect = table.effect;
  hazard.difference =
      concat("both have the table ", twice.identity, ", and neither binds the type as local to its module");
  hazard.upstream = "Bind the type in one module and import that from the other, or mark it module_local.";
  hazard.show(process, first, "registers it").show(process, second, "registers it again");
  for (const std::string_view name : twice.types) hazard.symbol(*twice.one, Name(concat("_ZTI", name)));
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
