// The Objective-C runtime keeps one table of classes for the process, whatever their symbols' visibility.
#include <map>

#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using loader::File;

class DuplicateObjcClass : public Check {
 public:
  using Check::Check;

  void nominate(std::vector<Suspects>& pairs) override {
    for (const auto& [ids, clash] : clashes()) pairs.push_back(clash.files);
  }

  void inspect(const process::Process& process, Drafts& drafts) override {
    for (const auto& [ids, clash] : clashes()) {
      const loader::Index one = process.map().index_of(*clash.files.one);
      const loader::Index other = process.map().index_of(*clash.files.other);
      if (one == loader::none || other == loader::none || one == other) continue;
      drafts.push_back(report(process, std::min(one, other), std::max(one, other), clash.classes));
    }
  }

 private:
  struct Clash {
    Suspects files;
    std::vector<std::string> classes;
  };
  using Clashes = std::map<std::pair<std::uint32_t, std::uint32_t>, Clash>;

  const Clashes& clashes() {
    if (clashes_) return *clashes_;
    Clashes& found = clashes_.emplace();
    std::map<std::string, std::vector<const File*>> definers;
    for (const File* file : context().catalog.files()) {
      for (const std::string& name : file->object->objc_classes()) {
        std::vector<const File*>& earlier = definers[name];
        if (has(earlier, file)) continue;
        for (const File* other : earlier) {
          Clash& clash = found[{other->id, file->id}];
          clash.files = {other, file};
          clash.classes.push_back(name);
        }
        earlier.push_back(file);
      }
    }
    return found;
  }

  static Draft report(const process::Process& process, loader::Index first, loader::Index second,
                      const std::vector<std::string>& classes) {
    const File& one = process.file(first);
    const File& other = process.file(second);
    Draft draft("duplicate-objc-class", Severity::warning, owner_identity(one, other));
    const std::string who = same_owner(one, other) ? concat("two libraries of ", owner_name(one))
                                                   : concat(owner_name(one), " and ", owner_name(other));
    draft.message =
        concat(who, " both define the Objective-C ", classes.size() == 1 ? "class " : "classes ", in_words(classes, 3));
    draft.effect = concat("macOS prints \"Class ", classes.front(),
                          " is implemented in both ...\", and code that uses the class may get the other library's");
    draft.show(process, first, "registers them first");
    draft.show(process, second, "registers them again");
    return draft;
  }

  std::optional<Clashes> clashes_;
};

}  // namespace

std::unique_ptr<Check> duplicate_objc_class(const Context& context) {
  return std::make_unique<DuplicateObjcClass>(context);
}

}  // namespace linkclash::check
