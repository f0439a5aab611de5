#include "linkclash/component/components.hpp"

#include <mutex>

#include "linkclash/base/lazy.hpp"
#include "linkclash/component/evidence.hpp"
#include "signatures.hpp"

namespace linkclash::component {
namespace {

struct Recognition {
  std::vector<Copy> copies;
  std::optional<OpenMpRuntime> openmp;
};

/// A runtime that uses shared memory adds the user's id to its key, except on macOS. Static builds use the
/// environment, whatever else in their file calls shm_open.
OpenMpRuntime::Registration registration_of(const ruleset::OpenMp::Registration& scheme, const binary::Object& object,
                                            const Copy& copy) {
  using enum OpenMpRuntime::Registration;
  if (!has_constant(object, scheme.key)) return none;
  if (!object.imports(Name("shm_open"))) return environment;
  return !copy.is_static || has_constant(object, scheme.key_with_user) ? shared_memory : environment;
}

std::optional<OpenMpRuntime> openmp_among(const ruleset::OpenMp& known, const std::vector<Copy>& copies,
                                          const binary::Object& object) {
  for (const Copy& copy : copies) {
    const auto maker = std::ranges::find(known.makers, copy.library->name, &ruleset::OpenMp::Maker::library);
    if (maker == known.makers.end()) continue;
    return OpenMpRuntime{
        &*maker,
        maker->registers ? registration_of(known.registration, object, copy) : OpenMpRuntime::Registration::none,
        copy.is_static, copy.exported};
  }
  return std::nullopt;
}

}  // namespace

struct Components::State {
  const ruleset::RuleSet& rules;
  Lazy<Signatures> index;
  std::mutex mutex;
  std::unordered_map<const binary::Object*, Lazy<Recognition>> examined;

  explicit State(const ruleset::RuleSet& set) : rules(set) {}

  const Signatures& signatures() const {
    return index.get([&] { return Signatures(rules); });
  }

  const Recognition& examine(const binary::Object& object) {
    std::unique_lock lock(mutex);
    const Lazy<Recognition>& entry = examined[&object];
    lock.unlock();
    return entry.get([&] {
      Recognition found{signatures().recognise(object)};
      found.openmp = openmp_among(rules.runtimes.openmp, found.copies, object);
      return found;
    });
  }
};

Components::Components(const ruleset::RuleSet& rules) : state_(std::make_unique<State>(rules)) {}
Components::~Components() = default;

std::span<const Copy> Components::in(const binary::Object& object) const { return state_->examine(object).copies; }

const Copy* Components::copy_of(const ruleset::Library& library, const binary::Object& object) const {
  for (const Copy& copy : in(object)) {
    if (copy.library == &library) return &copy;
  }
  return nullptr;
}

std::optional<OpenMpRuntime> Components::openmp(const binary::Object& object) const {
  return state_->examine(object).openmp;
}

const ruleset::Library* Components::library_of(std::string_view symbol) const {
  return state_->signatures().library_of(symbol);
}

}  // namespace linkclash::component
