// Some compiler options change a type's layout and not its mangled name, so objects that disagree on them still link.
#include "linkclash/base/demangle.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/layout_flags.hpp"

namespace linkclash::check {
namespace {

std::string built_with(const Context& context, const facts::FlagSide& side) {
  const std::string& source = context.build.compilation_of(side.object)->source;
  return concat(context.environment.short_path(source.empty() ? side.object : source), " is compiled with ",
                side.option.empty() ? "the default" : side.option);
}

void audit(const Context& context, Hazards& hazards) {
  for (const auto& [flag, caller, callee, function] : facts::flag_mismatches(context)) {
    const facts::FlagSide& odd = callee.option.empty() ? caller : callee;
    Hazard hazard("abi-mismatch", Conflict::indicated, Reach::on_use,
                  concat(flag->name, ' ', caller.target->name, ' ', callee.target->name));
    hazard.message =
        caller.target == callee.target
            ? concat("the files of target ", caller.target->name, " disagree on ", flag->name)
            : concat("targets ", caller.target->name, " and ", callee.target->name, " disagree on ", flag->name);
    hazard.effect = concat("an object that passes through ", demangle(function),
                           " may be misread or freed wrongly: a crash or wrong results");
    hazard.fix = concat("Compile both with ", odd.option, ", or neither. In CMake, make it a PUBLIC option of ",
                        odd.target->name, '.');
    hazard.difference = concat(built_with(context, caller), ", and ", built_with(context, callee));
    for (const facts::FlagSide* side : {&caller, &callee}) {
      const loader::File* file = side->target->is_archive ? nullptr : context.catalog.at(side->target->output);
      if (file != nullptr) hazard.blame(*file).symbol(*file, function);
    }
    hazards.push_back(std::move(hazard));
  }
}

}  // namespace

extern const Check abi_mismatch_flags = {.audit = audit};

}  // namespace linkclash::check
