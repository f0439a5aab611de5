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

bool asks_for_export(const loader::File& program, const loader::File& plug_in) {
  static const Name dlsym("dlsym");
  int allowance = 200;  // A plug-in has few entry points, and a file with more exports stays in doubt.
  return program.object->imports(dlsym) &&
         std::ranges::any_of(plug_in.object->symbols(), [&](const binary::Symbol& symbol) {
           if (!symbol.defined || symbol.type != binary::SymbolType::function || symbol.name.view().starts_with('_'))
             return false;
           // A plain word, such as "start", is in any program's messages.
           return contains(symbol.name, "_") && allowance-- > 0 && !program.object->defines(symbol.name) &&
                  component::has_constant(*program.object, concat(symbol.name, '\0'));
         });
}

const std::vector<const Entry*>& hosts_of(const Context& context, const loader::File& plug_in) {
  return context.memo.of(&plug_in, [&] {
    std::vector<const Entry*> naming = all_hosts(context);
    std::erase_if(naming, [&](const Entry* host) { return !names_file(*host->file, plug_in); });
    return naming.empty() ? all_hosts(context) : naming;
  });
}

}  // namespace linkclash::facts
