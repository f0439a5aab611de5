// An ordered list of files to seek symbols in. Equal lists are one Scope, whichever process they arise in, so what is
// worked out for a file in a scope is worked out once.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "assumptions.hpp"
#include "index_table.hpp"
#include "symbol_index.hpp"

namespace linkclash::loader {

class Scope {
 public:
  struct Lookup {
    const binary::Symbol* reference = nullptr;
    Definition found;
    bool has_rival = false;  ///< Another file of the scope defines the name too.
  };
  struct Results {
    std::optional<References> unresolved;
    std::optional<std::vector<Lookup>> ambiguous;
  };

  /// A file that is listed twice keeps its first place.
  explicit Scope(const std::vector<const File*>& listed) {
    for (const File* file : listed) {
      if (!ranks_.add(file->id, static_cast<Index>(files_.size()))) continue;
      files_.push_back(file);
      if (is_opaque(*file)) opaque_.push_back(file);
    }
  }

  [[nodiscard]] const std::vector<const File*>& files() const { return files_; }
  [[nodiscard]] const std::vector<const File*>& opaque() const { return opaque_; }
  /// `none` for a file outside the scope.
  [[nodiscard]] Index rank(const File& file) const { return ranks_.find(file.id); }
  Results& results(const File& file) { return results_[file.id]; }

 private:
  std::vector<const File*> files_;
  std::vector<const File*> opaque_;
  IndexTable ranks_;
  std::unordered_map<std::uint32_t, Results> results_;
};

}  // namespace linkclash::loader
