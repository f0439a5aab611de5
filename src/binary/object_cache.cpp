#include "linkclash/binary/object_cache.hpp"

#include <map>
#include <mutex>

#include "linkclash/base/error.hpp"
#include "linkclash/base/lazy.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/path.hpp"
#include "pe/tables.hpp"

namespace linkclash::binary {

struct ObjectCache::State {
  std::shared_ptr<const source::Tree> tree;
  Arch arch = Arch::unknown;
  Reader reader = Reader::mapped;
  std::mutex mutex;
  std::map<std::string, Lazy<ReadResult>, std::less<>> results;

  /// The lock covers only finding the entry, so different files are read in parallel.
  const Lazy<ReadResult>& entry(std::string_view path) {
    const std::scoped_lock lock(mutex);
    const auto found = results.find(path);
    return found != results.end() ? found->second : results[std::string(path)];
  }
};

ObjectCache::ObjectCache(std::shared_ptr<const source::Tree> tree, Arch arch, Reader reader)
    : state_(std::make_unique<State>()) {
  state_->tree = std::move(tree);
  state_->arch = arch;
  state_->reader = reader;
}

ObjectCache::~ObjectCache() = default;

const ReadResult& ObjectCache::get(std::string_view real_path) const {
  return state_->entry(real_path).get([&]() -> ReadResult {
    try {
      const Blob file = state_->tree->read(real_path);
      return {.object = recognise(file.data) == Magic::pe ? pe::read(file, base_name(real_path))
                                                          : read_object(file, state_->arch, state_->reader)};
    } catch (const Error& error) {
      return {.problem = error.what()};
    }
  });
}

}  // namespace linkclash::binary
