// Which files define each name, and which names each file refers to.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "linkclash/loader/catalog.hpp"

namespace linkclash::loader {

using References = std::vector<const binary::Symbol*>;

class SymbolIndex {
 public:
  explicit SymbolIndex(const std::deque<File>& files) : files_(files) {}

  /// By file id, so the versions that one file defines are neighbours.
  std::span<const Definition> definers(Name name) {
    if (indexed_ != files_.size()) index_new_files();
    if (name.id() >= slots_.size()) return {};
    const Slot& slot = slots_[name.id()];
    return {slot.first, slot.count};
  }
  std::span<const Definition> definitions(const File& file, Name name);

  /// The references that must be found elsewhere for the file to load.
  const References& required(const File& file) { return facts(file).required; }
  /// The references that can take static TLS.
  const References& thread_locals(const File& file) { return facts(file).thread_locals; }
  /// The references that could go to more than one file.
  const References& ambiguous(const File& file);
  const binary::Symbol* reference(const File& file, Name name);

 private:
  struct Slot {
    Definition* first = nullptr;
    std::uint32_t count = 0;
    std::uint32_t arriving = 0;
  };
  struct Facts {
    References all;
    References required;
    References thread_locals;
    std::optional<References> imports_by_name;  ///< Sorted on first use.
    References ambiguous;
    std::size_t ambiguous_among = 0;  ///< How many files were known when that was worked out.
  };

  void index_new_files();
  Facts& facts(const File& file);

  const std::deque<File>& files_;
  std::size_t indexed_ = 0;
  std::vector<Slot> slots_;                     ///< By Name::id.
  std::deque<std::vector<Definition>> blocks_;  ///< One for each batch of files. None is ever moved or freed.
  std::deque<Facts> facts_;                     ///< By File::id.
};

/// The part of `definers` that is one file's.
std::span<const Definition> definitions_in(std::span<const Definition> definers, const File& file);

}  // namespace linkclash::loader
