// An extension module takes Python's symbols from the process. Linking libpython needs a library that many Pythons
// lack, and in those that have it built in, loads a second interpreter.
#include "../release/wheel.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::check {
namespace {

class LinksLibpython final : public WheelCheck {
 public:
  using WheelCheck::WheelCheck;

 private:
  void audit_wheel(const Wheel& wheel, Drafts& drafts) override {
    std::vector<const loader::File*> users;
    WheelNeed example;
    for (const WheelNeed& need : wheel.needs()) {
      if (!is_python_library(need.need->name) || is_python_library(need.from->path)) continue;
      // A program may bring an interpreter of its own.
      const bool is_bundled = need.found != nullptr && need.found->package == &wheel.package();
      if (is_bundled && !is_extension_module(*need.from)) continue;
      add_once(users, need.from);
      if (example.from == nullptr || example.need->weak) example = need;
    }
    if (users.empty()) return;

    const bool is_fatal = wheel.is_portable() && wheel.is_broken_without(users) && !example.need->weak;
    Draft draft = wheel.draft("links-libpython", is_fatal ? Severity::error : Severity::warning, "");
    draft.message = concat(wheel.package().name, " links ", example.need->name, " in ", name_files(users));
    draft.effect = example.found != nullptr && example.found->package == &wheel.package()
                       ? "the bundled library is a second, uninitialised interpreter, and calls that reach it crash"
                       : "the import fails under a Python that lacks this library, as Debian's and conda's do unless "
                         "it is installed apart";
    for (const loader::File* user : users) draft.blame(*user);
    drafts.push_back(std::move(draft));
  }
};

}  // namespace

std::unique_ptr<Check> links_libpython(const Context& context) { return std::make_unique<LinksLibpython>(context); }

}  // namespace linkclash::check
