#include "linkclash/facts/float_mode.hpp"

#include "linkclash/base/parallel.hpp"
#include "linkclash/binary/code.hpp"

namespace linkclash::facts {
namespace {

using Source = std::optional<std::string>;
using Sources = std::unordered_map<const loader::File*, Source>;

Source find_source(const loader::File& file) {
  const bool is_library = file.object != nullptr && file.object->header().kind == binary::ObjectKind::shared;
  return is_library ? binary::flush_to_zero_source(*file.object) : std::nullopt;
}

}  // namespace

std::vector<FlushToZero> flush_to_zero_in(const Context& context, const process::Process& process) {
  // The table grows by a process at a time, so that its new files are decoded in parallel.
  Sources& sources = *context.memo.once([] { return std::make_shared<Sources>(); });
  std::vector<Sources::value_type*> added;
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    const auto [place, is_new] = sources.try_emplace(&process.file(index));
    if (is_new) added.push_back(&*place);
  }
  parallel_for(added.size(), [&](std::size_t index) { added[index]->second = find_source(*added[index]->first); });
  std::vector<FlushToZero> found;
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    if (const Source& source = sources.at(&process.file(index))) found.push_back({index, *source});
  }
  return found;
}

}  // namespace linkclash::facts
