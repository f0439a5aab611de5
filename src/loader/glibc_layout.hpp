// Where a glibc system keeps its libraries.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "linkclash/environment/environment.hpp"
#include "linkclash/loader/ld_cache.hpp"

namespace linkclash::loader {

class GlibcLayout {
 public:
  GlibcLayout(const environment::Environment& environment, const Platform& platform);

  /// Built into the loader.
  [[nodiscard]] const std::vector<std::string>& default_folders() const { return default_folders_; }
  /// The value of $LIB.
  [[nodiscard]] const std::string& lib() const { return lib_; }
  /// The subfolders that the loader tries before each folder, best first.
  [[nodiscard]] const std::vector<std::string>& capability_folders() const { return capability_folders_; }
  /// The paths that ld.so.cache gives for a name, best first. With no cache, those that ldconfig would put in it.
  [[nodiscard]] std::vector<std::string> cached(std::string_view name) const;
  /// The system's libc.so.6 for this architecture; empty when it has none.
  [[nodiscard]] Blob c_library() const;
  /// Where programs of this architecture expect the loader.
  [[nodiscard]] std::string usual_loader() const;

 private:
  void read_cache();

  const source::Tree& tree_;
  Arch arch_;
  std::string lib_;
  std::vector<std::string> default_folders_;
  std::vector<std::string> capability_folders_;
  Blob cache_file_;
  std::unordered_map<std::string_view, std::vector<CacheEntry>> cache_;
  std::vector<std::string> configured_folders_;
};

/// The value of $PLATFORM.
std::string_view platform_token(Arch arch);
/// "2.36", from the banner of a libc.so.6; empty when it has none.
std::string glibc_version(std::string_view c_library);

}  // namespace linkclash::loader
