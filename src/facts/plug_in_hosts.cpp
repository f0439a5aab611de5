#include "linkclash/facts/plug_in_hosts.hpp"

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/component/evidence.hpp"

namespace linkclash::facts {
namespace {

using process::Entry;

bool opens_libraries(const process::Process& process) {
  static const Name dlopen("dlopen");
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    const loader::File& file = process.file(index);
    if (file.in_target && file.object->imports(dlopen)) return true;
  }
  return false;
}

const std::vector<const Entry*>& all_hosts(const Context& context) {
  return context.memo.once([&] {
    std::vector<const Entry*> hosts;
    for (const Entry* entry : context.simulator.entries()) {
      if (entry->kind == Entry::Kind::program && opens_libraries(context.simulator.alone(*entry)))
        hosts.push_back(entry);
    }
    return hosts;
  });
}

}  // namespace

bool names_file(const loader::File& program, const loader::File& plug_in) {
  return component::has_constant(*program.object, concat(stable_file_name(plug_in.path), '.'));
}

const std::vector<const Entry*>& hosts_of(const Context& context, const loader::File& plug_in) {
  return context.memo.of(&plug_in, [&] {
    std::vector<const Entry*> naming = all_hosts(context);
    std::erase_if(naming, [&](const Entry* host) { return !names_file(*host->file, plug_in); });
    return naming.empty() ? all_hosts(context) : naming;
  });
}

}  // namespace linkclash::facts
