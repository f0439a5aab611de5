// A PE file in memory. Addresses count from its base.
#pragma once

#include "../image.hpp"
#include "tables.hpp"

namespace linkclash::binary::pe {

class PeImage final : public Image {
 public:
  /// Both must outlive it.
  PeImage(std::string_view file, const Tables& tables);

  [[nodiscard]] std::vector<std::uint64_t> initialisers() const override { return tables_.initialisers; }
  [[nodiscard]] std::uint64_t pointer_at(std::uint64_t address) const override;
  [[nodiscard]] const std::vector<Slot>& slots() const override { return slots_; }
  /// For x86-64, whose leaf functions are not listed.
  [[nodiscard]] std::optional<FunctionRange> function_around(std::uint64_t address) const override;

 private:
  const Tables& tables_;
  std::vector<Slot> slots_;
};

}  // namespace linkclash::binary::pe
