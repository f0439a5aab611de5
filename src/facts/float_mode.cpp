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
  Sources& sources = *context.memo.once([] { return std::make_shared<Sources>(); });
  std::vector<Sources::value_type*> added;
  const auto add = [&](const loader::File* file) {
    if (const auto [place, is_new] = sources.try_emplace(file); is_new) added.push_back(&*place);
  };
  // Each file that some entry loads will be asked about, so all are decoded at once, in parallel.
  if (sources.empty()) {
    for (const loader::File* file : context.catalog.known()) {
      if (!context.simulator.entries_loading(*file).empty()) add(file);
    }
  }
  for (loader::Index index = 0; index < process.map().size(); ++index) add(&process.file(index));
  parallel_for(added.size(), [&](std::size_t index) { added[index]->second = find_source(*added[index]->first); });
  std::vector<FlushToZero> found;
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    if (const Source& source = sources.at(&process.file(index))) found.push_back({index, *source});
  }
  return found;
}

}  // namespace linkclash::facts
