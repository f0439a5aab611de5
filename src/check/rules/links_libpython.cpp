// An extension module takes Python's symbols from the process. Linking libpython needs a library that many Pythons
// lack, and in those that have it built in, loads a second interpreter.
#include "../release.hpp"

namespace linkclash::check {
namespace {

void audit_wheel(const Context& /*context*/, const facts::Wheel& wheel, Hazards& hazards) {
  std::vector<const loader::File*> users;
  facts::WheelNeed example;
  for (const facts::WheelNeed& need : wheel.needs()) {
    if (!facts::is_python_library(need.need->name) || facts::is_python_library(need.from->path)) continue;
    // A program may bring an interpreter of its own.
    const bool is_bundled = need.found != nullptr && need.found->package == &wheel.package();
    if (is_bundled && !facts::is_extension_module(*need.from)) continue;
    add_once(users, need.from);
    if (example.from == nullptr || example.need->weak) example = need;
  }
  if (users.empty()) return;

  const bool is_fatal = wheel.is_portable() && wheel.is_broken_without(users) && !example.need->weak;
  Hazard hazard =
      wheel_hazard(wheel, "links-libpython", Conflict::proven, is_fatal ? Reach::at_load : Reach::unknown, "");
  hazard.message = concat(wheel.package().name, " links ", example.need->name, " in ", name_files(users));
  hazard.effect = example.found != nullptr && example.found->package == &wheel.package()
                      ? "the bundled library is a second, uninitialised interpreter, and calls that reach it crash"
                      : "the import fails under a Python that lacks this library, as Debian's and conda's do unless "
                        "it is installed apart";
  for (const loader::File* user : users) hazard.blame(*user);
  hazards.push_back(std::move(hazard));
}

}  // namespace

extern const Check links_libpython = {.audit = each_wheel<audit_wheel>};

}  // namespace linkclash::check
