// Internal. Which known libraries each binary is, or embeds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "linkclash/binary/object.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace linkclash::component {

struct Copy {
  const ruleset::Library* library = nullptr;
  std::string version;     ///< Empty when unknown.
  bool is_static = false;  ///< Linked into a file that is something else.
  bool exported = false;
};

struct OpenMpRuntime {
  /// How a kmp runtime (LLVM's or Intel's) tells later copies that it has started. Only equal schemes see each other.
  enum class Registration : std::uint8_t { none, environment, shared_memory };

  const ruleset::OpenMp::Maker* maker = nullptr;
  Registration registration = Registration::none;
  bool is_static = false;
  bool exported = false;
};

/// Thread-safe, and examines each object once.
class Components {
 public:
  explicit Components(const ruleset::RuleSet& rules);
  ~Components();

  /// Sorted by the library's name.
  [[nodiscard]] std::span<const Copy> in(const binary::Object& object) const;
  /// The file's copy of one library, or null.
  [[nodiscard]] const Copy* copy_of(const ruleset::Library& library, const binary::Object& object) const;
  /// The runtime that the file is or embeds. One that it only calls does not count.
  [[nodiscard]] std::optional<OpenMpRuntime> openmp(const binary::Object& object) const;
  /// The known library that a symbol's name belongs to, or null.
  [[nodiscard]] const ruleset::Library* library_of(std::string_view symbol) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace linkclash::component
