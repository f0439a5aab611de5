#include "linkclash/facts/missing_libraries.hpp"

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/python_module.hpp"

namespace linkclash::facts {

using loader::File;

const File* namesake(const Context& context, Name request) {
  const auto& by_name = context.memo.once([&] {
    std::unordered_map<std::string_view, const File*> files;
    for (const File* file : context.catalog.files()) {
      files.emplace(base_name(file->path), file);
      if (const Name soname = file->object->header().soname; !soname.empty()) files.emplace(base_name(soname), file);
    }
    return files;
  });
  const auto found = by_name.find(base_name(request));
  return found != by_name.end() ? found->second : nullptr;
}

const File* other_release(const Context& context, Name request) {
  const auto& by_library = context.memo.once([&] {
    std::unordered_map<std::string, const File*> files;
    for (const File* file : context.catalog.files()) {
      // A bundled copy is for its own package.
      if (!has_hash_suffix(file->path) && !binary::is_module(*file->object, file->path))
        files.emplace(stable_file_name(file->path), file);
    }
    return files;
  });
  const auto found = by_library.find(stable_file_name(request));
  return found != by_library.end() && namesake(context, request) == nullptr ? found->second : nullptr;
}

std::span<const File* const> files_lacking(const Context& context, Name request) {
  const auto& by_library = context.memo.once([&] {
    std::unordered_map<std::string, std::vector<const File*>> lacking;
    for (const process::Entry* entry : context.simulator.entries()) {
      if (entry->kind != process::Entry::Kind::program) continue;
      for (const loader::Failure& failure : context.simulator.alone(*entry).openings().front()->result.failures) {
        if (failure.kind != loader::Failure::Kind::missing_library || failure.at == loader::none) continue;
        add_once(lacking[stable_file_name(failure.need.request)], (*failure.attempt)[failure.at].file);
      }
    }
    return lacking;
  });
  const auto found = by_library.find(stable_file_name(request));
  return found != by_library.end() ? found->second : std::span<const File* const>();
}

}  // namespace linkclash::facts
