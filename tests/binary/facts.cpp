// A tool for the tests: prints what the binary stage reads from each file, as one line of JSON a file.
//
//   binary_facts [--lief] [--arch=NAME] [--code] [--function=NAME] [--mutations=COUNT] FILE...
#include <cstdio>
#include <nlohmann/json.hpp>
#include <random>

#include "linkclash/base/error.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/binary/archive.hpp"
#include "linkclash/binary/code.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash::binary {
namespace {

using Json = nlohmann::json;

struct Request {
  Reader reader = Reader::mapped;
  Arch arch = Arch::unknown;
  bool code = false;
  std::vector<std::string> functions;
  std::int64_t mutations = 0;
};

template <typename Texts>
Json texts(const Texts& items) {
  Json list = Json::array();
  for (const std::string_view item : items) list.push_back(item);
  return list;
}

/// The names of the flags that are set, with spaces between.
std::string flags(std::initializer_list<std::pair<const char*, bool>> all) {
  std::vector<std::string> set;
  for (const auto& [name, is_set] : all) {
    if (is_set) set.emplace_back(name);
  }
  return join(set, " ");
}

template <typename Enumeration>
std::string_view word_for(Enumeration value, std::string_view words) {
  return split(words, ' ').at(static_cast<std::size_t>(value));
}

Json describe(const Need& need) {
  Json facts;
  facts["name"] = need.name.view();
  facts["flags"] = flags({{"weak", need.weak}, {"reexport", need.reexport}});
  facts["versions"] = Json::array();
  for (const VersionNeed& version : need.versions)
    facts["versions"].push_back(concat(version.name, version.weak ? "?" : ""));
  return facts;
}

Json describe(const Header& header) {
  Json facts;
  facts["format"] = word_for(header.format, "elf macho");
  facts["kind"] = word_for(header.kind, "executable shared relocatable other");
  facts["arch"] = to_string(header.arch);
  facts["bits"] = header.is_64_bit ? 64 : 32;
  facts["soname"] = header.soname.view();
  facts["interpreter"] = header.interpreter;
  facts["needs"] = Json::array();
  for (const Need& need : header.needs) facts["needs"].push_back(describe(need));
  facts["rpath"] = texts(header.rpath);
  facts["runpath"] = header.has_runpath ? texts(header.runpath) : Json();
  facts["versions"] = texts(header.defined_versions);
  facts["flags"] = flags({{"versioned", header.has_version_table},
                          {"symbolic", header.symbolic},
                          {"nodeflib", header.no_default_libraries},
                          {"now", header.binds_now},
                          {"two-level", header.two_level},
                          {"weak-defines", header.weak_defines}});
  facts["executable_stack"] = header.executable_stack ? Json(*header.executable_stack) : Json();
  facts["tls_size"] = header.tls_size;
  facts["tls_alignment"] = header.tls_alignment;
  facts["minimum_os"] = header.minimum_os;
  facts["sdk"] = header.sdk;
  return facts;
}

std::string describe_uses(std::uint8_t uses) {
  return flags({{"call", (uses & Use::call) != 0},
                {"address", (uses & Use::address) != 0},
                {"copy", (uses & Use::copy) != 0},
                {"dynamic-tls", (uses & Use::dynamic_tls) != 0},
                {"initial-exec", (uses & Use::initial_exec_tls) != 0},
                {"descriptor", (uses & Use::tls_descriptor) != 0}});
}

Json describe(const Object& object, const Symbol& symbol) {
  Json facts;
  facts["name"] = symbol.name.view();
  facts["version"] = symbol.version.view();
  facts["value"] = symbol.value;
  facts["size"] = symbol.size;
  facts["version_index"] = symbol.version_index;
  facts["ordinal"] = symbol.ordinal;
  facts["linkage"] = word_for(symbol.linkage, "global weak unique local");
  facts["type"] = word_for(symbol.type, "unknown function data tls");
  facts["uses"] = describe_uses(symbol.uses);
  facts["flags"] = flags({{"defined", symbol.defined},
                          {"absolute", symbol.absolute},
                          {"protected", symbol.is_protected},
                          {"hidden", symbol.is_hidden},
                          {"old-version", symbol.hidden_version},
                          {"writable", symbol.writable},
                          {"reexported", symbol.reexported},
                          {"coalesced", symbol.coalesced}});
  facts["found"] = symbol.defined ? has(object.definitions(symbol.name), &symbol) : object.imports(symbol.name);
  if (symbol.reexported) facts["source"] = object.reexport_name(symbol).view();
  return facts;
}

void add_code_facts(const Object& object, const Request& request, Json& facts) {
  if (request.code) {
    facts["flush_to_zero"] = flush_to_zero_source(object).value_or("");
    const Initialisation found = initialisation(object);
    facts["destroyed_at_exit"] = texts(found.destroyed_at_exit);
    facts["destroyed_when_asked"] = Json::array();
    for (const Name name : found.destroyed_at_exit) {
      if (has(initialisation(object, {&name, 1}).destroyed_at_exit, name))
        facts["destroyed_when_asked"].push_back(name.view());
    }
    facts["addressed"] = texts(found.addressed);
    facts["called"] = texts(found.called);
  }
  for (const std::string& name : request.functions) {
    for (const Symbol* function : object.definitions(Name(name))) {
      Json& about = facts["functions"][name];
      about["uses"] = texts(symbols_used_by(object, *function));
      const std::optional<std::uint64_t> result = returned_constant(object, *function);
      about["returns"] = result ? Json(*result) : Json();
      const std::string_view text = object.bytes_at(result.value_or(0));
      about["text"] = text.substr(0, text.find('\0'));
    }
  }
}

Json describe(const Object& object, const Request& request) {
  Json facts = describe(object.header());
  facts["symbols"] = Json::array();
  for (const Symbol& symbol : object.symbols()) facts["symbols"].push_back(describe(object, symbol));
  facts["symbol_problem"] = object.symbol_problem();
  facts["own_tls_uses"] = describe_uses(object.own_tls_uses());
  std::vector<std::string_view> hidden = object.hidden_definitions();
  std::sort(hidden.begin(), hidden.end());
  facts["hidden"] = texts(hidden);
  facts["compilers"] = texts(object.compilers());
  facts["objc_classes"] = texts(object.objc_classes());
  facts["constant_data"] = Json::array();
  for (const std::string_view part : object.constant_data()) {
    facts["constant_data"].push_back(std::pair(part.data() - object.content().data(), part.size()));
  }
  add_code_facts(object, request, facts);
  return facts;
}

Json describe(const Blob& file, const Request& request) {
  Json facts;
  try {
    if (recognise(file.data) == Magic::ar) {
      facts["members"] = Json::array();
      for (const ArchiveMember& member : read_archive(file)) {
        Json& about = facts["members"].emplace_back();
        if (!member.external) about = describe(*read_object(member.content, request.arch, request.reader), request);
        about["name"] = member.name;
      }
    } else {
      facts = describe(*read_object(file, request.arch, request.reader), request);
      for (const Arch arch : architectures(file.data)) facts["architectures"].push_back(to_string(arch));
    }
  } catch (const Error& error) {
    facts["error"] = error.what();
  }
  return facts;
}

/// Counts the damaged copies that are read and refused. Anything else ends the program.
Json mutate(const Blob& file, const Request& request) {
  // Padding is most of a small file, and changing it tests nothing.
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < file.data.size(); ++place) {
    if (file.data.substr(place & ~std::size_t{15}, 16).find_first_not_of('\0') != std::string_view::npos)
      places.push_back(place);
  }
  std::mt19937 random(file.data.size());
  int refused = 0;
  for (std::int64_t round = 0; round < request.mutations; ++round) {
    std::string copy(file.data);
    for (auto changes = 1 + (random() % 8); changes > 0; --changes) {
      copy[places[random() % places.size()]] = static_cast<char>(random() % 3 == 0 ? 0xff : random());
    }
    if (describe(Blob::of(std::move(copy)), request).contains("error")) ++refused;
  }
  Json counts;
  counts["refused"] = refused;
  counts["read"] = request.mutations - refused;
  return counts;
}

void take_argument(std::string_view argument, Request& request) {
  const std::string_view value = argument.substr(argument.find('=') + 1);
  if (argument == "--lief") {
    request.reader = Reader::lief;
  } else if (argument == "--code") {
    request.code = true;
  } else if (argument.starts_with("--arch=")) {
    request.arch = parse_arch(value);
  } else if (argument.starts_with("--function=")) {
    request.functions.emplace_back(value);
  } else if (argument.starts_with("--mutations=")) {
    request.mutations = parse_integer(value).value_or(0);
  } else {
    const Blob file = source::host_tree()->read(argument);
    const Json facts = request.mutations > 0 ? mutate(file, request) : describe(file, request);
    std::puts(facts.dump(-1, ' ', true, Json::error_handler_t::replace).c_str());
  }
}

}  // namespace
}  // namespace linkclash::binary

int main(int count, char** arguments) {
  try {
    linkclash::binary::Request request;
    for (const char* argument : std::span(arguments, count).subspan(1)) take_argument(argument, request);
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
