// The fuzz targets. LINKCLASH_FUZZ names the one to run. A parser may refuse its input with an Error; any other
// exception, and an Error from code that promises none, ends the program.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "diagnose/trace.hpp"
#include "environment/assemble.hpp"
#include "environment/bundles.hpp"
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/limits.hpp"
#include "linkclash/base/mangled_name.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/binary/archive.hpp"
#include "linkclash/binary/behaviour.hpp"
#include "linkclash/binary/bound_types.hpp"
#include "linkclash/binary/call_sites.hpp"
#include "linkclash/binary/callbacks.hpp"
#include "linkclash/binary/code.hpp"
#include "linkclash/binary/constants.hpp"
#include "linkclash/binary/digest.hpp"
#include "linkclash/binary/instruction.hpp"
#include "linkclash/binary/library_loads.hpp"
#include "linkclash/binary/references.hpp"
#include "linkclash/buildtree/build_tree.hpp"
#include "linkclash/diagnose/crash_log.hpp"
#include "linkclash/loader/ld_cache.hpp"
#include "linkclash/manifest/manifest.hpp"
#include "linkclash/policy/diff.hpp"
#include "linkclash/policy/filter.hpp"
#include "linkclash/policy/saved.hpp"
#include "linkclash/process/process.hpp"
#include "linkclash/python/cython_table.hpp"
#include "linkclash/python/modules.hpp"
#include "linkclash/rehearsal/rehearsal.hpp"
#include "linkclash/report/difference.hpp"
#include "linkclash/source/digest.hpp"
#include "linkclash/source/image.hpp"
#include "manifest/engines.hpp"
#include "manifest/readers.hpp"
#include "memory_tree.hpp"
#include "python/syntax/source.hpp"
#include "source/spool.hpp"

namespace linkclash::fuzz {
namespace {

/// False when `work` refuses its input.
template <typename Work>
bool accepts(const Work& work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Reads both ends of a view, so that AddressSanitizer checks it.
void touch(std::string_view text) {
  [[maybe_unused]] const volatile int ends = text.empty() ? 0 : text.front() + text.back();
}

void ask_symbols(const binary::Object& object) {
  int functions_left = 8;
  int references_left = 64;
  for (const binary::Symbol& symbol : object.symbols()) {
    static_cast<void>(object.defines(symbol.name) || object.imports(symbol.name));
    touch(read_mangled_name(symbol.name).scope);
    if (symbol.defined && references_left-- > 0) binary::references_of(object, symbol.value, symbol.size);
    if (symbol.reexported) touch(object.reexport_name(symbol));
    if (symbol.defined && symbol.type == binary::SymbolType::function && functions_left-- > 0) {
      binary::symbols_used_by(object, symbol);
      binary::BehaviourReader(object).read(symbol.value, 2);
      binary::is_same_code(object, symbol, object, symbol);
      touch(object.bytes_at(binary::returned_constant(object, symbol).value_or(0)));
    }
  }
}

template <binary::Reader Chosen = binary::Reader::mapped>
void object_file(std::string_view input) {
  const std::vector<Arch> architectures = binary::architectures(input);
  const Arch arch = architectures.empty() ? Arch::unknown : architectures.back();
  std::unique_ptr<const binary::Object> object;
  if (!accepts([&] { object = binary::read_object({input}, arch, Chosen); })) return;
  static_cast<void>(object->defines(Name("absent")));  // Before the symbols are read, this asks the hash table.
  ask_symbols(*object);
  for (const std::string_view name : object->hidden_definitions()) touch(name);
  for (const std::string_view data : object->constant_data()) touch(data);
  static_cast<void>(object->own_tls_uses());
  static_cast<void>(object->compilers());
  static_cast<void>(object->objc_classes());
  if (object->header().kind == binary::ObjectKind::relocatable) binary::definition_digests(*object);
  binary::flush_to_zero_source(*object);
  binary::initialisation(*object, binary::initialisation(*object).addressed);
  binary::constructions(*object);
  binary::library_loads(*object);
  binary::imports_at_load(*object);
  binary::calls_of_user_of(*object, "already registered");
  binary::calls_given(*object, "lib");
  binary::calls_beside_callbacks(*object, [](std::string_view) { return std::optional<std::size_t>(0); });
  binary::shared_types(*object, {"already registered", 0x10});
  binary::instance_size(*object, "pkg.Point");
  binary::names_at_load(*object, "lib");
  for (const std::uint64_t function : binary::users_of(*object, std::array{Name("malloc")}))
    binary::constants_in(*object, function);
}

void instructions(std::string_view input) {
  using binary::code::Detail;
  for (const Arch arch : {Arch::x86_64, Arch::aarch64}) {
    for (const Detail detail : {Detail::outline, Detail::exact}) {
      binary::code::Decoder decoder(arch, detail);
      for (std::uint64_t at = 0; at < input.size();) {
        at = std::max(decoder.decode(Bytes(input).from(at), at).next, at + (arch == Arch::x86_64 ? 1 : 4));
      }
    }
  }
}

void mangled_name(std::string_view input) {
  touch(read_mangled_name(input).scope);
  enclosing_scope(input);
  demangle(input);
}

void static_library(std::string_view input) {
  std::vector<binary::ArchiveMember> members;
  accepts([&] { members = binary::read_archive({input}); });
  for (const binary::ArchiveMember& member : members) object_file(member.content.data);
}

void read_every_file(const source::Archive& archive) {
  const std::shared_ptr<const source::Layer> tree = tree_of(archive);
  for (const source::Member& member : archive.members) {
    const std::string path = tree->real_path("/" + member.path).value_or("/");
    touch(tree->display(path));
    accepts([&] { tree->is_directory(path) ? static_cast<void>(tree->list(path)) : touch(tree->read(path).data); });
  }
}

void package(std::string_view input) {
  const source::Unpacked unpacked =
      source::unpack_packages(*tree_of({File{"p", std::string(input)}}), {"/p"}, "").at(0);
  if (unpacked.archive) accepts([&] { read_every_file(*unpacked.archive); });
}

/// Without this, hardly any change to a tar header would get past its checksum.
std::string with_tar_checksums(std::string_view input) {
  constexpr std::size_t block = 512;
  constexpr std::size_t checksum = 148;
  constexpr std::size_t magic = 257;
  std::string tar(input);
  for (std::size_t start = 0; start + block <= tar.size(); start += block) {
    if (tar.compare(start + magic, 5, "ustar") != 0) continue;
    tar.replace(start + checksum, 8, 8, ' ');
    unsigned sum = 0;
    for (const char byte : std::string_view(tar).substr(start, block)) sum += static_cast<unsigned char>(byte);
    static_cast<void>(std::snprintf(&tar[start + checksum], 8, "%06o", sum & 0777777U));
  }
  return tar;
}

void tar(std::string_view input) {
  if (source::is_compressed(source::recognise_packing(input))) return package(input);
  const Blob bytes = Blob::of(with_tar_checksums(input));
  source::Budget budget(input.size());
  accepts([&] { read_every_file({source::read_plain_tar(bytes.data, budget), bytes}); });
}

/// A file named "$NAME" becomes a blob, and in the files after it "$NAME" stands for its digest.
void image_manifest(std::string_view input) {
  std::vector<File> files = split_files(input);
  for (auto blob = files.begin(); blob != files.end(); ++blob) {
    if (!blob->path.starts_with('$') || blob->content.size() > input.size()) continue;
    const std::string digest = source::digest("sha256", blob->content).value_or("");
    for (auto later = blob + 1; later != files.end(); ++later) {
      later->content = replace_all(later->content, blob->path, "sha256:" + digest);
    }
    blob->path = "blobs/sha256/" + digest;
  }
  for (const source::ImageChoice& choice : {source::ImageChoice{}, {.tag = "1", .platform = "linux/arm64"}}) {
    accepts([&] { source::open_image(*tree_of(files), "/", choice); });
  }
}

void parse_definitions(python::Source& source, const python::Node& node) {
  touch(node.text());
  for (const python::Node& child : node.children()) parse_definitions(source, child);
  if (node.is_definition() && &source.definition(node) != &node) parse_definitions(source, source.definition(node));
}

void python_syntax(std::string_view input) {
  python::Source source("module.py", {input});
  parse_definitions(source, source.root());
  source.line_of(input.size());
}

void cython_strings(std::string_view input) {
  const std::string identifiers = python::cython_identifiers(input);
  for (const std::string_view name : python::split_identifiers(identifiers, input)) touch(name);
}

std::shared_ptr<const source::Layer> tree_or_nothing(std::string_view input) {
  std::shared_ptr<const source::Layer> tree = tree_of(source::Archive{});
  accepts([&] { tree = tree_of(split_files(input)); });
  return tree;
}

/// The package pkg in /site, and the user's own files in /.
void python_imports(std::string_view input) {
  const environment::Environment environment{
      .tree = tree_or_nothing(input),
      .platform = {LoaderKind::glibc, Arch::x86_64, "2.28"},
      .python = environment::Interpreter{
          .minor = 12, .module_path = {"/site"}, .site_folders = {"/site"}, .extension_suffixes = {".so"}}};
  const binary::ObjectCache objects(environment.tree, Arch::x86_64, binary::Reader::mapped);
  python::Modules modules(environment, environment.platform, objects, {});
  modules.find("pkg");
  for (const char* script : {"/test_user.py", "/user.ipynb"}) {
    if (environment.tree->is_file(script)) modules.script(script);
  }
}

/// What pip, conda, dpkg and apk record in a root whose Python is in /env.
void package_metadata(std::string_view input) {
  environment::Outline draft{.root = "/env", .tree = tree_or_nothing(input), .working_folder = "/"};
  const source::Tree& tree = *draft.tree;
  accepts([&] {
    environment::read_system_packages(tree, draft.inventory);
    draft.python = environment::python_of_site_folder(tree, "/env/lib/python3.12/site-packages", {});
    environment::python_environment(draft, {});
  });
  accepts([&] { environment::parse_install_plan(input); });
  if (!tree.is_file("/info/index.json")) return;
  environment::Bundle bundle;
  accepts([&] {
    environment::describe_conda_package(tree.read("/info/index.json").data, tree.read("/info/paths.json").data, bundle);
  });
}

/// The database's name chooses its reader.
void rpm_database(std::string_view input) {
  for (const char* path : {"var/lib/rpm/rpmdb.sqlite", "var/lib/rpm/Packages"}) {
    environment::Inventory inventory;
    environment::read_rpm_packages(*tree_of({File{path, std::string(input)}}), inventory);
  }
}

void build_records(std::string_view input) {
  buildtree::read_build_tree({.kind = environment::Kind::programs, .root = "/build", .tree = tree_or_nothing(input)});
}

void ld_cache(std::string_view input) {
  accepts([&] {
    for (const loader::CacheEntry& entry : loader::parse_ld_cache(input)) {
      touch(entry.name);
      touch(entry.path);
    }
  });
  loader::configured_folders(*tree_or_nothing(input));
}

void crash_log(std::string_view input) {
  diagnose::read_log(input);
  diagnose::read_trace(input, {"inflate"});
}

/// For the readers that take a path. The file has no name in any folder, so a crash leaves nothing behind.
std::string as_host_file(std::string_view input) {
  static const source::Spool file("");
  if (ftruncate(file.descriptor(), 0) != 0 || pwrite(file.descriptor(), input.data(), input.size(), 0) < 0) {
    throw std::runtime_error("cannot write a temporary file");
  }
  lseek(file.descriptor(), 0, SEEK_SET);  // On macOS, opening /dev/fd/N shares N's offset.
  return concat("/dev/fd/", file.descriptor());
}

/// A manifest's name chooses its reader, so each is a link to the input.
void manifest_file(std::string_view input) {
  static const manifest::Scratch folder(std::filesystem::temp_directory_path().string());
  const std::string file = as_host_file(input);
  for (const char* name : {"requirements.txt", "pyproject.toml", "uv.lock", "environment.yml"}) {
    std::error_code exists;
    std::filesystem::create_symlink(file, folder.path(name), exists);
    accepts([&] { manifest::read_manifest(folder.path(name)); });
  }
  manifest::Manifest lock{.path = file};
  accepts([&] { manifest::read_pixi_lock("linux-64", lock); });
  accepts([&] { manifest::installable_pylock(file, "/", {"alpha"}, lock); });
  accepts([&] { manifest::with_pins(input, {{"alpha", "2.0"}}); });
}

const ruleset::RuleSet& built_in_rules() {
  static const ruleset::RuleSet rules = ruleset::load_rules({});
  return rules;
}

/// Evaluates the code of /loser.so, which is opened after /winner.so has been made global.
void rehearse_clash(std::string_view input) {
  const std::vector<Arch> architectures =
      binary::architectures(input.substr(std::min(input.find("\177ELF"), input.size())));
  const Arch arch = has(architectures, Arch::aarch64) ? Arch::aarch64 : Arch::x86_64;
  const environment::Environment environment{.kind = environment::Kind::files,
                                             .root = "/",
                                             .tree = tree_or_nothing(input),
                                             .platform = {LoaderKind::glibc, arch, "2.39"},
                                             .binaries = {"/loser.so", "/winner.so"}};
  const binary::ObjectCache objects(environment.tree, arch, binary::Reader::mapped);
  const loader::Catalog catalog(environment, environment.platform, objects, {});
  if (catalog.at("/winner.so") == nullptr || catalog.at("/loser.so") == nullptr) return;
  const process::Entry winner{
      .kind = process::Entry::Kind::library, .file = catalog.at("/winner.so"), .flags = {.global = true}};
  const process::Entry loser{.kind = process::Entry::Kind::library, .file = catalog.at("/loser.so")};
  const process::NativeLoads native(catalog, {});
  process::Process process(catalog, native, nullptr);
  process.enter(winner);
  process.enter(loser);
  const loader::Index first = process.map().index_of(*winner.file);
  const loader::Index second = process.map().index_of(*loser.file);
  if (first != loader::none && second != loader::none) rehearsal::Rehearser(catalog).rehearse(process, first, second);
}

void configuration(std::string_view input) {
  accepts([&] {
    policy::Filter filter(policy::read_config(as_host_file(input)), built_in_rules(), "2030-01-31");
    Report report{.findings = {{.rule = "symbol-capture", .files = {"a/liba.so"}, .symbols = {"_ZN1a1bEv"}}}};
    filter.apply(report);
    filter.report_stale_ignores(report);
  });
}

void rule_file(std::string_view input) {
  accepts([&] {
    const ruleset::Table table = ruleset::Table::parse(input, "rule.toml");
    accepts([&] { diagnose::read_patterns({table}); });
    accepts([&] { ruleset::Abi().add(table); });
    for (const ruleset::VersionSource& version : ruleset::read_library(table).versions) {
      if (!version.places.empty()) ruleset::unpack_version(10506, version.places);
    }
  });
}

/// A saved report can hold any text, so this also tries the escaping of every format.
void saved_report(std::string_view input) {
  Report saved;
  if (!accepts([&] { saved = policy::read_report(as_host_file(input)); })) return;
  Report before{.components = saved.components};
  for (Component& component : before.components) component.version = "1";
  const policy::Difference difference = policy::compare(before, saved, built_in_rules());
  const report::Scan scan{.report = difference.report, .rules = built_in_rules(), .fail_on = Severity::note};
  for (const std::string& format : report::format_names()) {
    if (report::render_difference(format, difference, scan).find_first_of("\r\x1b") != std::string::npos) {
      fail("a control character reached the format ", format);
    }
  }
}

using Target = void (*)(std::string_view);

constexpr std::pair<std::string_view, Target> targets[] = {
    {"elf", object_file},
    {"macho", object_file},
    {"pe", object_file},
    {"lief", object_file<binary::Reader::lief>},
    {"ar", static_library},
    {"instructions", instructions},
    {"mangled-name", mangled_name},
    {"rehearsal", rehearse_clash},
    {"zip", package},
    {"tar", tar},
    {"image-manifest", image_manifest},
    {"python-syntax", python_syntax},
    {"python-imports", python_imports},
    {"cython-strings", cython_strings},
    {"package-metadata", package_metadata},
    {"rpm", rpm_database},
    {"build-records", build_records},
    {"ld-cache", ld_cache},
    {"crash-log", crash_log},
    {"manifest", manifest_file},
    {"configuration", configuration},
    {"rule-file", rule_file},
    {"saved-report", saved_report},
};

Target prepare() {
  set_jobs(1);
  limits().unpacked_size = std::uint64_t{4} << 20;  // Inflating more finds nothing new.
  const char* chosen = std::getenv("LINKCLASH_FUZZ");
  for (const auto& [name, target] : targets) {
    if (chosen != nullptr && name == chosen) return target;
  }
  fail("LINKCLASH_FUZZ names no fuzz target");
}

}  // namespace
}  // namespace linkclash::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const linkclash::fuzz::Target target = linkclash::fuzz::prepare();
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
