// Reads each module's file once, and reads ahead on all cores.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "extension.hpp"
#include "finder.hpp"
#include "linkclash/binary/object_cache.hpp"
#include "syntax/source.hpp"

namespace linkclash::python {

class Files {
 public:
  Files(const environment::Environment& environment, const Finder& finder, const binary::ObjectCache& objects)
      : environment_(environment), tree_(*environment.tree), finder_(finder), objects_(objects) {}

  /// An unreadable file is an empty source with a problem.
  Source& source(const std::string& path);
  /// The modules that an extension imports as it starts.
  const ExtensionImports& extension_imports(std::string_view name, const std::string& path);
  /// Reads these modules and all that they plainly import, in parallel. Only the speed depends on it.
  void read_ahead(std::vector<std::string> names);
  /// As Source::may_name_loader, with no parsing and without keeping the text. True of a file that cannot be read.
  bool may_name_loader(std::string_view path);
  /// Null when the file is no binary.
  [[nodiscard]] const binary::Object* object(std::string_view path) const;

  /// Remembers a folder whose .pth files code has asked for, with site.addsitedir.
  void note_site_folder(std::string folder) { site_folders_.push_back(std::move(folder)); }
  std::vector<std::string> take_site_folders() { return std::exchange(site_folders_, {}); }

 private:
  struct File {
    Lazy<std::unique_ptr<Source>> source;
    Lazy<ExtensionImports> imports;
    Lazy<bool> may_name_loader;
  };

  const File& file(const std::string& path);
  std::vector<std::string> plain_imports(const std::string& name);

  const environment::Environment& environment_;
  const source::Tree& tree_;
  const Finder& finder_;
  const binary::ObjectCache& objects_;
  std::mutex mutex_;
  std::unordered_map<std::string, File> files_;
  std::unordered_set<std::string> requested_;
  std::vector<std::string> site_folders_;
};

}  // namespace linkclash::python
