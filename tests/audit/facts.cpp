// Prints the files that `simulate` lists for each module alone, as JSON, from one audit of the environment.
//   audit_facts TARGET MODULE...
#include <cstdio>
#include <nlohmann/json.hpp>
#include <span>

#include "linkclash/audit/audit.hpp"
#include "linkclash/base/run.hpp"

int main(int count, char** values) {
  const std::span<char*> arguments(values, static_cast<std::size_t>(count));
  if (count < 3) return 2;
  const linkclash::RunScope run;
  linkclash::audit::Audit audit({.targets = {arguments[1]}});
  audit.run();
  linkclash::process::Simulator& simulator = audit.subjects().at(0)->simulator();
  nlohmann::json files;
  for (const char* name : arguments.subspan(2)) {
    const linkclash::process::Process process = simulator.load(std::array{&simulator.entry_named(name)});
    // The first is the interpreter.
    for (linkclash::loader::Index index = 1; index < process.map().size(); ++index)
      files[name].push_back(process.file(index).path);
  }
  std::puts(files.dump().c_str());
}
