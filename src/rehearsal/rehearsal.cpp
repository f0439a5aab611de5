#include "linkclash/rehearsal/rehearsal.hpp"

namespace linkclash::rehearsal {

struct Rehearser::State {
  const loader::Catalog* catalog;
};

Rehearser::Rehearser(const loader::Catalog& catalog) : state_(std::make_unique<State>(State{&catalog})) {}
Rehearser::~Rehearser() = default;

// No root is followed yet, and the outcome says so.
Outcome Rehearser::rehearse(const process::Process& /*process*/, loader::Index /*winner*/, loader::Index /*loser*/) {
  return {};
}

}  // namespace linkclash::rehearsal
