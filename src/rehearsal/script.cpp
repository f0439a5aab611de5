#include "script.hpp"

#include "cast.hpp"
#include "linkclash/base/error.hpp"
#include "models/python.hpp"

namespace linkclash::rehearsal {
namespace {

using process::Opening;

class Script {
 public:
  Script(World& real, World& control, const std::set<const Binary*>& cast)
      : real_(real), control_(control), cast_(cast), map_(real.process().map()), comparison_(real, control) {}

  Outcome play(std::size_t argument_count) {
    const auto& openings = real_.process().openings();
    const Binary* program = real_.linker().program();
    if (program != nullptr) act(program, [](World& world) { world.copy_variables(); });
    load(*openings.front());
    if (program != nullptr) {
      comparison_.play({.phase = argument_count == 1 ? Phase::load : Phase::use,
                        .actor = program,
                        .name = "main",
                        .run = [=](World& world) { return world.run_main(argument_count); },
                        .result = Root::Result::status});
    }
    for (const auto& opening : std::span(openings).subspan(1)) load(*opening);
    std::set<loader::Index> used = {loader::none};
    for (const auto& opening : std::span(openings).subspan(1)) {
      if (used.insert(opening->result.root).second) use(*opening);
    }
    act(nullptr, [](World& world) { world.finish(); });
    return comparison_.outcome();
  }

 private:
  [[nodiscard]] const Binary* in_cast(loader::Index index) const {
    const Binary* binary = real_.linker().binaries().of(*map_[index].file);
    return cast_.contains(binary) ? binary : nullptr;
  }

  template <typename Action>
  void act(const Binary* actor, const Action& action) {
    comparison_.play({.actor = actor, .run = [&](World& world) { return action(world), Value(); }});
  }

  void load(const Opening& opening) {
    const loader::Index root = opening.result.root;
    if (root == loader::none) return;
    for (const loader::Index index : map_.initialisation_order(root)) {
      const Binary* binary = in_cast(index);
      if (binary != nullptr) act(binary, [&](World& world) { world.initialise(*binary); });
    }
    const Binary* binary = in_cast(root);
    const binary::Symbol* function = binary != nullptr ? module_function(*binary->file) : nullptr;
    if (function == nullptr || !imported_.insert(binary).second) return;
    act(binary, [&](World& world) {
      import_extension(world, {binary->base + function->value}, function->name.view().starts_with("PyModExport_"));
    });
  }

  void use(const Opening& opening) {
    const Binary* binary = in_cast(opening.result.root);
    if (binary == nullptr) return;
    if (imported_.contains(binary)) return use_module(*binary);
    // What a program calls in its plug-ins has been seen, unless it could not be followed.
    const Binary* program = real_.linker().program();
    if (program != nullptr && has(real_.progress().opened, binary->file) && !real_.memory().is_forgotten(*program))
      return;
    try {
      for (const binary::Symbol* symbol : entry_points(real_.linker().intentions().clash(), opening, cast_)) {
        try_function(*binary, symbol->name.str(), [&](World& world) {
          const Value any = Value::anything();
          return world.call({binary->base + symbol->value}, {any, any, any, any, any, any});
        });
      }
    } catch (const Error& error) {
      comparison_.note_unfollowed(Phase::use, concat(binary->file->label, ": ", error.what()));
    }
  }

  void use_module(const Binary& binary) {
    const std::size_t count =
        std::min(real_.progress().methods[&binary].size(), control_.progress().methods[&binary].size());
    if (real_.memory().is_forgotten(binary)) comparison_.note_unfollowed(Phase::use, "");
    for (std::size_t index = 0; index < count; ++index) {
      try_function(binary, real_.progress().methods[&binary][index].name,
                   [&](World& world) { return call_method(world, Method(world.progress().methods[&binary][index])); });
    }
  }

  void try_function(const Binary& binary, std::string name, std::function<Value(World&)> run) {
    comparison_.play({Phase::use, &binary, std::move(name), std::move(run), Root::Result::value, true});
  }

  World& real_;
  World& control_;
  const std::set<const Binary*>& cast_;
  const loader::LinkMap& map_;
  Comparison comparison_;
  std::set<const Binary*> imported_;
};

}  // namespace

Outcome play_script(World& real, World& control, const std::set<const Binary*>& cast, std::size_t argument_count) {
  return Script(real, control, cast).play(argument_count);
}

}  // namespace linkclash::rehearsal
