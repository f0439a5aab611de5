#include "world.hpp"

#include <ranges>
#include <utility>

#include "arithmetic.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::rehearsal {

World::World(const process::Process& process, Binaries& binaries, Intentions& intentions, Budget& budget,
             const std::set<const Binary*>& awake, bool is_control)
    : process_(process),
      awake_(awake),
      budget_(budget),
      linker_(binaries, intentions, is_control),
      progress_{Memory(linker_, budget, awake)},
      evaluator_(*this, linker_, budget) {}

void World::begin(const Binary* actor) {
  actor_ = actor;
  evaluator_.reset();
  memory().discard_stack(addresses::stack_start);
  progress_.has_python_error = false;
}

void World::copy_variables() {
  Binary& program = *linker_.program();
  for (const binary::Symbol& symbol : program.file->object->symbols()) {
    if ((symbol.uses & binary::copy) == 0) continue;
    const Origin origin = linker_.resolve(program, symbol.name);
    const Target source = linker_.target(origin);
    const std::uint64_t size = source.size > 0 ? std::min<std::uint64_t>(source.size, symbol.size) : symbol.size;
    memory().note_crossing(origin);
    memory().copy_as_loader(program.base + symbol.value, source.address, size);
  }
}

void World::run(const Binary& binary, const binary::Routine& routine) {
  const Value place{binary.base + routine.address};
  const Value function = routine.is_pointer ? memory().load(place, 8) : place;
  // Old linkers mark the ends of a list so.
  if (function.is_known() && (function.bits == 0 || function.bits == UINT64_MAX)) return;
  call(function, {Value::anything(), Value::anything(), Value::anything()});
}

void World::initialise(const Binary& binary) {
  if (has(progress_.initialised, &binary)) return;
  progress_.initialised.push_back(&binary);
  if (linker_.is_control()) {
    for (const loader::File* need : std::vector(linker_.intentions().needs(*binary.file))) {
      const bool was_passed_over = need != nullptr && process_.map().index_of(*need) == loader::none;
      if (const Binary* other = was_passed_over ? linker_.binaries().of(*need) : nullptr) initialise(*other);
    }
  }
  if (!awake_.contains(&binary)) return;
  const Binary* const outer = std::exchange(actor_, &binary);
  for (const binary::Routine& routine : binary.layout().initialisers) run(binary, routine);
  actor_ = outer;
}

void World::open(loader::Index library) {
  const loader::LinkMap& map = process_.map();
  add_once(progress_.opened, map[library].file);
  for (const loader::Index index : map.initialisation_order(map[library].root)) {
    if (const Binary* binary = linker_.binaries().of(*map[index].file)) initialise(*binary);
  }
}

Value World::new_text(std::string_view text) {
  const Value block = memory().allocate(text.size() + 1, {}, nullptr);
  for (std::size_t at = 0; at < text.size(); ++at) {
    memory().store(add(block, {at}), 1, {static_cast<unsigned char>(text[at])});
  }
  return block;
}

Value World::run_main(std::size_t argument_count) {
  const Binary& program = *linker_.program();
  // Two nulls follow: one ends the arguments, and one is the environment.
  const Value words = memory().allocate((argument_count + 2) * 8, {}, nullptr);
  memory().store(words, 8, new_text(base_name(program.file->path)));
  for (std::size_t index = 1; index < argument_count; ++index) {
    const Value word = memory().allocate(longest_argument, Value::anything(), nullptr);
    memory().store(add(words, {index * 8}), 8, word);
    progress_.open_arguments.insert(word.bits);
  }
  Value main{program.base + program.layout().entry};
  if (program.file->object->header().format == binary::Format::elf) {
    // The start-up code hands `main` to the C library, whose model stops there.
    try {
      call(main, {});
      give_up("returns from its start-up code");
    } catch (const MainFound& found) {
      main = found.main;
    }
    evaluator_.reset();
  }
  return call(main, {{argument_count}, words, add(words, {(argument_count + 1) * 8})});
}

void World::finish() {
  const auto is_forgotten = [this](const Value& address) {
    const Binary* binary = linker_.binary_at(address.bits);
    return binary != nullptr && memory().is_forgotten(*binary);
  };
  while (!progress_.exit_handlers.empty()) {
    const Handler handler = progress_.exit_handlers.back();
    progress_.exit_handlers.pop_back();
    if (!is_forgotten(handler.function) && !is_forgotten(handler.argument)) call(handler.function, {handler.argument});
  }
  const std::vector<const Binary*> initialised = progress_.initialised;
  for (const Binary* binary : std::views::reverse(initialised)) {
    if (!awake_.contains(binary) || memory().is_forgotten(*binary)) continue;
    for (const binary::Routine& routine : binary->layout().finalisers) run(*binary, routine);
  }
}

void World::forget_reach(const Binary& binary) {
  const loader::LinkMap& map = process_.map();
  std::set<const loader::File*> reach;
  for (const loader::File* file : linker_.intentions().closure(*binary.file)) reach.insert(file);
  if (const loader::Index start = map.index_of(*binary.file); start != loader::none) {
    for (const loader::Index index : map.closure(start)) {
      reach.insert(map[index].file);
      if (!awake_.contains(linker_.binaries().of(*map[index].file))) continue;
      for (const loader::Binding& binding : map.contested(index)) reach.insert(map[binding.to].file);
    }
  }
  std::set<const Binary*> binaries;
  for (const loader::File* file : reach) binaries.insert(linker_.binaries().of(*file));
  for (const std::uint64_t place : evaluator_.trail()) binaries.insert(linker_.binary_at(place));
  binaries.erase(nullptr);
  memory().forget(binaries);
}

}  // namespace linkclash::rehearsal
