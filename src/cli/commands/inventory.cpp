#include "linkclash/report/inventory.hpp"

#include <map>

#include "../coverage.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  std::string format;
};

report::Inventory take_inventory(const std::vector<audit::Subject*>& subjects) {
  report::Inventory inventory;
  // An image's environments share its system libraries.
  std::map<std::pair<std::string, std::string>, report::Inventory::Item> items;
  for (audit::Subject* subject : subjects) {
    const std::vector<Component> components = audit::components_of(*subject);
    std::map<std::string, std::string> labels;
    for (const loader::File* file : subject->catalog().known()) labels[file->display] = file->label;
    for (const Component& component : components) {
      const std::string& label = labels.try_emplace(component.path, component.path).first->second;
      const bool known = subject->context().rules.find_library(component.name) != nullptr;
      items.try_emplace({component.name, component.path}, report::Inventory::Item{component, label, known});
    }
    for (const environment::Package& package : subject->environment().packages) {
      inventory.packages.push_back({package.name, package.version, package.manager == environment::Manager::pip});
    }
  }
  for (auto& entry : items) inventory.items.push_back(std::move(entry.second));
  return inventory;
}

int run_inventory(Flags& flags, const report::Style& style) {
  const std::vector<audit::Subject*> subjects = flags.session.subjects();
  report::Inventory inventory = take_inventory(subjects);
  inventory.unchecked = unchecked_by(flags.session.audit(), subjects);
  Answer answer{flags.format};
  if (flags.format == "text") answer.output = report::inventory_text(inventory, style);
  if (flags.format == "json") answer.output = report::inventory_json(inventory);
  if (flags.format == "cyclonedx") answer.output = report::inventory_cyclonedx(inventory);
  return conclude(flags.session, answer, inventory.unchecked, style);
}

}  // namespace

Command inventory_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "inventory",
      .summary = "List the libraries in a target, shared or embedded",
      .description = {"Libraries are recognised by their content, so a renamed, stripped or statically linked copy is "
                      "listed too, with its version and the package that brought it."},
      .options = {flags->session.targets_argument(), format_option(flags->format, {"text", "json", "cyclonedx"}),
                  flags->session.environment_option()},
      .examples = {{"inventory .venv", "See which packages carry their own OpenSSL or OpenMP"},
                   {"inventory dist/ --format cyclonedx", "Make a bill of materials for a vulnerability scanner"}},
      .run = [flags](const report::Style& style) { return run_inventory(*flags, style); },
  };
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli
