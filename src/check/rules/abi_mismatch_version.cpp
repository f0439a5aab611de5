// A library's headers compile their version into its callers, which hand it to the library. It refuses any but its own.
#include "linkclash/check/check.hpp"
#include "linkclash/facts/owners.hpp"
#include "linkclash/facts/version_checks.hpp"

namespace linkclash::check {
namespace {

void judge(const Context& context, const process::Process& process, loader::Index index,
           const facts::StatedRelease& stated, Hazards& hazards) {
  const loader::File& caller = process.file(index);
  const loader::Index to = process.map().bind(index, *stated.call).to;
  if (to == loader::none || process.file(to).object == nullptr) return;
  const loader::File& library = process.file(to);
  // What one package ships was built together, and reading all of its code to show that would be slow.
  if (facts::same_owner(caller, library) && facts::is_installed(caller)) return;
  const auto [given, own] = facts::refused_version(context, caller, stated, library);
  if (given.empty()) return;

  const std::string& name = stated.check->library;
  const facts::Route& route = facts::route_to(context, process, index, std::array{stated.call->name});
  Hazard hazard("abi-mismatch", Conflict::proven, route.reach,
                concat(name, ' ', facts::owner_identity(caller, library)));
  hazard.message =
      concat(facts::owner_name(caller), " was built for ", name, ' ', given, ", and gets ", name, ' ', own);
  hazard.effect = stated.check->effect;
  hazard.fix = concat("Give it ", name, ' ', given, ", or a build of ", facts::owner_name(caller),
                      " that was made with the headers of ", name, ' ', own, '.');
  hazard.calls = route.calls;
  hazard.difference = concat(caller.label, " passes ", given, ", and ", library.label, " is of ", own);
  hazard.show(process, index, concat("built for ", given)).show(process, to, concat("is ", own));
  hazard.show_promotion(context.environment, process, to).symbol(caller, stated.call->name);
  hazard.yields_to = {"symbol-capture", "soname-collision", "header-version-mismatch"};
  hazards.push_back(std::move(hazard));
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    for (const facts::StatedRelease& stated : facts::version_calls(context, process.file(index)))
      judge(context, process, index, stated, hazards);
  }
}

}  // namespace

extern const Check abi_mismatch_version = {.inspect = inspect};

}  // namespace linkclash::check
