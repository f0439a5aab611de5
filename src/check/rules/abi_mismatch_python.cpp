// An extension module was compiled against one release of a package's C interface, and checks at import that it has it.
#include "linkclash/binary/python_module.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/owners.hpp"
#include "linkclash/facts/python_interfaces.hpp"

namespace linkclash::check {
namespace {

void report(const Context& context, const facts::RefusedModule& refused, bool on_use, Hazards& hazards) {
  const loader::File& file = *refused.file;
  const auto entries = context.simulator.entries_loading(file);
  if (entries.empty()) return;
  const process::Process& process = context.simulator.alone(*entries.front());
  const loader::Index index = process.map().index_of(file);
  const std::string owner = facts::owner_name(file);
  // A library that is no module fetches the interface when it is first needed.
  const bool is_at_import = !on_use && binary::is_module(*file.object, file.path);
  // A module that nothing refuses may keep to the parts of the interface that have not moved.
  Hazard hazard("abi-mismatch", on_use ? Conflict::indicated : Conflict::proven,
                is_at_import ? Reach::at_load : Reach::on_use,
                concat(facts::owner_identity(file, file), ' ', normal_package_name(refused.provider->name)));
  if (is_at_import && process.opening_of(index).guarded)
    hazard.doubt("the code catches a failed import, and may go on without it");
  if (entries.front()->is_private()) hazard.doubt("nothing is known to import the module");
  hazard.message = concat(owner, " was built for ", refused.built_for, ", and ",
                          facts::name_and_version(*refused.provider), " is installed");
  hazard.effect = concat(is_at_import ? concat("import ", entries.front()->name) : "its first use",
                         on_use ? " may fail with " : " fails with ", refused.effect);
  hazard.fix = concat("Install a release of ", owner, " that was built for this ", refused.provider->name,
                      ", or the release of ", refused.provider->name, " that it was built for.");
  hazard.difference = refused.difference;
  hazard.show(process, index, concat("built for ", refused.built_for)).blame(*refused.provider);
  hazards.push_back(std::move(hazard));
}

void audit(const Context& context, Hazards& hazards) {
  for (const ruleset::Interface& interface : context.rules.abi.interfaces) {
    for (const facts::RefusedModule& refused : facts::refused_by_interface(context, interface))
      report(context, refused, interface.on_use, hazards);
  }
  for (const facts::RefusedModule& refused : facts::refused_by_size(context)) report(context, refused, false, hazards);
}

}  // namespace

extern const Check abi_mismatch_python = {.audit = audit};

}  // namespace linkclash::check
