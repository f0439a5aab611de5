// A rehearsal evaluates the same code in two worlds: the real one, bound as the loader binds it, and a control in which
// each file gets the libraries that it was linked with. Only what goes wrong in the real one alone is a fault.
//
// Evaluation starts at roots (script.hpp). Only the files of the cast (cast.hpp) are awake, which means that their
// initialisers run. When code cannot be followed, the variables that it could have changed are forgotten: they become
// unknown.
#include "linkclash/rehearsal/rehearsal.hpp"

#include "cast.hpp"
#include "script.hpp"

namespace linkclash::rehearsal {
namespace {

/// For the clash and its control together.
constexpr std::int64_t steps_a_rehearsal = 400'000;
constexpr std::int64_t steps_a_restart = 5'000;
/// The initialisers of larger files outlast those steps, so trying would only cost time. The copies are compared
/// instead.
constexpr std::uint64_t most_code = 2 << 20;

std::uint64_t code_size(const std::set<const Binary*>& cast) {
  std::uint64_t size = 0;
  for (const Binary* binary : cast) {
    if (!binary->file->in_target) continue;
    for (const binary::Region& region : binary->image->layout().regions)
      size += region.executable ? region.extent.size : 0;
  }
  return size;
}

class Rehearsal {
 public:
  Rehearsal(const process::Process& process, const Clash& clash, Binaries& binaries)
      : process_(process), binaries_(binaries), intentions_(clash), cast_(principals(clash, binaries)) {}

  /// Tries a program with no arguments, with one for each of its plug-ins, and with a command before those.
  Outcome run() {
    Outcome outcome = play(1);
    if (Linker(binaries_, intentions_, false).program() == nullptr) return outcome;
    const std::size_t plug_ins = process_.openings().size() - 1;
    for (std::size_t count = std::max<std::size_t>(plug_ins + 1, 2); count <= plug_ins + 2; ++count) {
      if (outcome.fault && outcome.fault->is_certain) break;
      const Outcome other = play(count);
      if (other.fault && (other.fault->is_certain || !outcome.fault)) outcome.fault = other.fault;
      if (outcome.unfollowed.empty()) outcome.unfollowed = other.unfollowed;
      outcome.followed_uses = outcome.followed_uses && other.followed_uses;
    }
    return outcome;
  }

 private:
  /// Starts again whenever it turns out that another library's initialisers matter.
  Outcome play(std::size_t argument_count) {
    for (;; budget_.left -= steps_a_restart) {
      if (code_size(cast_) > most_code) return {.unfollowed = "there is too much code to evaluate"};
      World real(process_, binaries_, intentions_, budget_, cast_, false);
      World control(process_, binaries_, intentions_, budget_, cast_, true);
      try {
        return play_script(real, control, cast_, argument_count);
      } catch (const Dormant& dormant) {
        cast_.insert(dormant.binary);
      }
    }
  }

  const process::Process& process_;
  Binaries& binaries_;
  Intentions intentions_;
  std::set<const Binary*> cast_;
  Budget budget_{steps_a_rehearsal};
};

}  // namespace

struct Rehearser::State {
  const loader::Catalog* catalog = nullptr;
  std::optional<Binaries> binaries;
};

Rehearser::Rehearser(const loader::Catalog& catalog) : state_(std::make_unique<State>()) {
  state_->catalog = &catalog;
  if (binary::code::Decoder::supports(catalog.platform().arch)) state_->binaries.emplace(catalog.platform().arch);
}

Rehearser::~Rehearser() = default;

Outcome Rehearser::rehearse(const process::Process& process, loader::Index winner, loader::Index loser) {
  if (!state_->binaries) return {.unfollowed = "code of this architecture is not evaluated"};
  Binaries& binaries = *state_->binaries;
  const Clash clash{*state_->catalog, process.map(), process.file(winner), process.file(loser)};
  for (const loader::File* file : {&clash.winner, &clash.loser}) {
    if (binaries.of(*file) == nullptr) return {.unfollowed = concat(file->label, " is not evaluated")};
  }
  binaries.trim();
  return Rehearsal(process, clash, binaries).run();
}

}  // namespace linkclash::rehearsal
