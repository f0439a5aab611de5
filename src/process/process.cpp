#include "linkclash/process/process.hpp"

#include "linkclash/base/text.hpp"
#include "runner.hpp"

namespace linkclash::process {

Process::Process(const loader::Catalog& catalog, const NativeLoads& native, const loader::File* program,
                 const Entry* entry)
    : catalog_(&catalog), native_(&native), map_(catalog) {
  for (const auto& [name, value] : catalog.environment().variables) variables_[name] = {value, {}};
  if (entry != nullptr) entries_.push_back(entry);
  openings_.push_back(std::make_shared<const Opening>(Opening{
      .entry = entry,
      .request = program != nullptr ? program->path : "",
      .flags = {.global = true},
      .result = map_.start(program),
  }));
  if (map_.size() > 0) Runner(*this, entry, /*on_use=*/false).initialise(0, 0);
}

void Process::enter(const Entry& entry) {
  entries_.push_back(&entry);
  Runner runner(*this, &entry, /*on_use=*/false);
  switch (entry.kind) {
    case Entry::Kind::module:
      runner.import(*entry.module);
      break;
    case Entry::Kind::later: {
      const std::uint32_t choice = entry.operation->choice;
      const bool is_open = choice == 0 || ways_.try_emplace(choice, entry.operation).second;
      runner.import(*entry.module);
      if (entry.file != nullptr) {
        Runner(*this, &entry, /*on_use=*/true)
            .open_for(map_.index_of(*entry.file),
                      {.request = entry.operation->text, .flags = entry.operation->flags, .is_guess = entry.is_guess});
      } else if (is_open)
        Runner(*this, &entry, /*on_use=*/true).run(*entry.module, {entry.operation, 1});
      break;
    }
    case Entry::Kind::script:
      runner.run(*entry.module, entry.module->at_import);
      break;
    case Entry::Kind::library:
      runner.open(*entry.file, entry.flags);
      break;
    case Entry::Kind::program:
      fail(entry.name, " is a program, so it can only start a process");
  }
}

void Process::run(const python::Module& module) {
  Runner(*this, nullptr, /*on_use=*/false).run(module, module.at_import);
}

void Process::use_libraries() {
  for (; used_entries_ < entries_.size(); ++used_entries_) {
    const Entry& entry = *entries_[used_entries_];
    Runner runner(*this, &entry, /*on_use=*/true);
    if (entry.kind == Entry::Kind::script) runner.run(*entry.module, entry.module->later);
  }
  for (; used_objects_ < map_.size(); ++used_objects_) {
    Runner(*this, nullptr, /*on_use=*/true).call_library(used_objects_);
  }
}

const Opening& Process::opening_of(loader::Index index) const {
  // A call that loaded nothing has the same `first_new` as the next, so the last one at or below the index is it.
  const auto after = std::ranges::upper_bound(openings_, index, {}, [](const auto& call) { return call->first_new; });
  return **std::prev(after);
}

const Opening* Process::promotion_of(loader::Index index) const {
  if (!map_.is_global(index)) return nullptr;
  if (&opening_of(index) == openings_.front().get()) return openings_.front().get();
  for (const auto& opening : openings_) {
    const loader::Index root = opening->result.root;
    if (opening->flags.global && root != loader::none && has(map_.closure(root), index)) return opening.get();
  }
  return nullptr;
}

const Variable* Process::variable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found != variables_.end() ? &found->second : nullptr;
}

bool Process::has_imported(const python::Module& module) const {
  return module.id < imported_.size() && imported_[module.id];
}

}  // namespace linkclash::process
