// The Objective-C runtime keeps one table of classes for the process, whatever their symbols' visibility.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/objc_classes.hpp"

namespace linkclash::check {
namespace {

using loader::File;

void contest(const Context& context, Contests& contests) {
  for (const facts::SharedClasses& clash : facts::shared_objc_classes(context))
    contests.between(*clash.one, *clash.other);
}

Hazard report(const process::Process& process, loader::Index first, loader::Index second,
              const std::vector<std::string>& classes) {
  const File& one = process.file(first);
  const File& other = process.file(second);
  Hazard hazard("duplicate-objc-class", Conflict::indicated, Reach::on_use, facts::owner_identity(one, other));
  const std::string who = facts::same_owner(one, other)
                              ? concat("two libraries of ", facts::owner_name(one))
                              : concat(facts::owner_name(one), " and ", facts::owner_name(other));
  hazard.message =
      concat(who, " both define the Objective-C ", classes.size() == 1 ? "class " : "classes ", in_words(classes, 3));
  hazard.effect = concat("macOS prints \"Class ", classes.front(),
                         " is implemented in both ...\", and code that uses the class may get the other library's");
  hazard.show(process, first, "registers them first");
  hazard.show(process, second, "registers them again");
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for (const facts::SharedClasses& clash : facts::shared_objc_classes(context)) {
    const loader::Index one = process.map().index_of(*clash.one);
    const loader::Index other = process.map().index_of(*clash.other);
    if (one == loader::none || other == loader::none || one == other) continue;
    hazards.push_back(report(process, std::min(one, other), std::max(one, other), clash.names));
  }
}

}  // namespace

extern const Check duplicate_objc_class = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check
