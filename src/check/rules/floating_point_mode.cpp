// A library turns on flush-to-zero as it loads. The mode belongs to the thread, so all other code computes with it too.
#include <unordered_map>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/code.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using Source = std::optional<std::string>;

/// A program may choose its own mode.
Source find_source(const File& file) {
  const bool is_library = file.object != nullptr && file.object->header().kind == binary::ObjectKind::shared;
  return is_library ? binary::flush_to_zero_source(*file.object) : std::nullopt;
}

class FloatingPointMode : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    examine_new_files(process);
    for (loader::Index index = 0; index < process.map().size(); ++index) {
      if (const Source& source = sources_.at(&process.file(index))) drafts.push_back(report(process, index, *source));
    }
  }

 private:
  void examine_new_files(const process::Process& process) {
    std::vector<std::pair<const File* const, Source>*> added;
    for (loader::Index index = 0; index < process.map().size(); ++index) {
      const auto [place, is_new] = sources_.try_emplace(&process.file(index));
      if (is_new) added.push_back(&*place);
    }
    parallel_for(added.size(), [&](std::size_t index) { added[index]->second = find_source(*added[index]->first); });
  }

  static Draft report(const process::Process& process, loader::Index index, const std::string& source) {
    const File& file = process.file(index);
    const process::Entry* entry = process.opening_of(index).entry;
    const bool is_loose =
        entry != nullptr && entry->kind == process::Entry::Kind::library && entry->reach != process::Reach::certain;
    Draft draft("floating-point-mode", is_loose ? Severity::note : Severity::warning, owner_identity(file, file));
    draft.message = concat("loading ", owner_name(file), " changes the floating-point arithmetic of all other code");
    draft.effect =
        "results too small to be normal numbers silently become zero, in this thread and those that it starts";
    draft.show(process, index, concat(source, " turns on flush-to-zero"));
    return draft;
  }

  std::unordered_map<const File*, Source> sources_;
};

}  // namespace

std::unique_ptr<Check> floating_point_mode(const Context& context) {
  return std::make_unique<FloatingPointMode>(context);
}

}  // namespace linkclash::check
