// An object file was compiled against one release of a known library, and its calls go to another.
#include "linkclash/base/text.hpp"
#include "linkclash/base/version.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/header_calls.hpp"

namespace linkclash::check {
namespace {

void judge(const Context& context, const facts::HeaderCall& caller, Hazards& hazards) {
  const facts::Callee& callee = caller.callee;
  const auto& [library, version, header] = caller.stated;
  // A header may state fewer numbers than the library, and has no suffix such as the w of OpenSSL's 1.1.1w.
  const std::size_t stated = std::min(Version(version).size(), Version(callee.version).size());
  const Version compiled = Version(version).release(stated);
  const Version called = Version(callee.version).release(stated);
  const bool other_abi = compiled.release(library->stable_parts) != called.release(library->stable_parts);
  // Within one ABI, a library serves the programs that were compiled against its earlier releases.
  if (!other_abi && compiled <= called) return;

  const environment::Environment& environment = context.environment;
  Hazard hazard("header-version-mismatch", other_abi ? Conflict::proven : Conflict::indicated, Reach::on_use,
                concat(library->name, ' ', version, ' ', callee.version));
  hazard.message = concat("target ", caller.target->name, " was compiled against the headers of ", library->name, ' ',
                          version, " but ", callee.how, ' ', library->name, ' ', callee.version);
  hazard.difference = concat(environment.short_path(header), " is of ", version, ", and ",
                             environment.short_path(callee.path), " of ", callee.version);
  hazard.effect = other_abi ? "the two releases need not agree on structures and constants, so calls can fail, give "
                              "wrong results or corrupt memory"
                            : "the library is older than its headers, and may lack what they promise";
  hazard.fix = concat("take the headers and the library from one ", library->name, ": check the order of ",
                      caller.target->name, "'s include folders (-I) and library folders (-L, RPATH), then rebuild");
  const buildtree::Compilation& compilation = *context.build.compilation_of(caller.object);
  hazard.detail("source", compilation.source.empty() ? caller.object : compilation.source);
  hazard.detail("header", concat(environment.short_path(header), " (", version, ')'));
  hazard.detail("library", concat(environment.short_path(callee.path), " (", callee.version, ')'));
  const loader::File& output = *context.catalog.at(caller.target->output);
  hazard.blame(output).symbol(output, caller.function);
  add_once(hazard.files, environment.tree->display(callee.path));
  add_once(hazard.files, environment.tree->display(header));
  hazards.push_back(std::move(hazard));
}

void audit(const Context& context, Hazards& hazards) {
  for (const facts::HeaderCall& call : facts::header_calls(context)) judge(context, call, hazards);
}

}  // namespace

extern const Check header_version_mismatch = {.audit = audit};

}  // namespace linkclash::check
