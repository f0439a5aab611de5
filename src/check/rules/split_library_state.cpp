// Two private copies of a library are harmless until one module hands the other an object that its copy made. Python
// modules do that through capsules.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/component/evidence.hpp"
#include "linkclash/facts/handle_passing.hpp"

namespace linkclash::check {
namespace {

using loader::File;

bool is_one_copy(const File& one, const File& other) {
  const Name soname = one.object->header().soname;
  return &one == &other || (!soname.empty() && soname == other.object->header().soname);
}

Hazard report(const ruleset::Library& library, const facts::HandleUser& one, const facts::HandleUser& other,
              const std::string& path) {
  const bool are_known = !one.version.empty() && !other.version.empty();
  const bool agree = are_known && component::same_abi(library, one.version, other.version);
  Hazard hazard("split-library-state", agree && !library.handles_are_private ? Conflict::none : Conflict::indicated,
                Reach::on_use, concat(library.name, ' ', facts::owner_identity(*one.module, *other.module)));
  hazard.message = concat(facts::both_named(*one.module, *other.module), " pass objects between two ",
                          are_known && !agree ? "versions" : "copies", " of ", library.name);
  if (hazard.conflict == Conflict::none) {
    hazard.effect = "none while the versions stay in step";
  } else {
    hazard.effect =
        "one copy works on objects that the other made: a crash, wrong results, or an import that fails on a version "
        "check";
  }
  const auto checks = [&](const facts::HandleUser& user) {
    return !library.handle_check.empty() && component::has_constant(*user.module->object, library.handle_check);
  };
  if (are_known && !agree && (checks(one) || checks(other))) {
    hazard.conflict = Conflict::proven;
    hazard.effect = concat("the import fails with \"", library.handle_check, '"');
  }
  if (!are_known && !library.handles_are_private) hazard.doubt("the version of a copy could not be read");
  if (are_known && !agree)
    hazard.difference = concat(library.name, ' ', one.version, " in ", one.holder->label, ", and ", other.version,
                               " in ", other.holder->label);
  for (const facts::HandleUser* user : {&one, &other}) {
    hazard.blame(*user->module);
    hazard.detail("copy",
                  concat(user->module->label, " uses ", library.name, user->version.empty() ? "" : " ", user->version,
                         user->holder == user->module ? ", linked in" : concat(" from ", user->holder->label)));
  }
  hazard.detail("through", path);
  return hazard;
}

void audit(const Context& context, Hazards& hazards) {
  for (const ruleset::Library& library : context.rules.libraries) {
    if (library.handles.empty() && library.capsules.empty()) continue;
    const std::vector<facts::HandleUser> users = facts::handle_users(context, library);
    for (std::size_t one = 0; one < users.size(); ++one) {
      for (std::size_t other = 0; other < one; ++other) {
        if (facts::same_owner(*users[one].module, *users[other].module)) continue;
        if (is_one_copy(*users[one].holder, *users[other].holder)) continue;
        const std::string path = facts::bridge(users[one], users[other]);
        if (!path.empty()) hazards.push_back(report(library, users[other], users[one], path));
      }
    }
  }
}

}  // namespace

extern const Check split_library_state = {.audit = audit};

}  // namespace linkclash::check
