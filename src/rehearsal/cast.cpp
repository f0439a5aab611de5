#include "cast.hpp"

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::rehearsal {
namespace {

using binary::Symbol;

/// The texts in which the opener would spell the name of a function that it asks for.
class OpenerText {
 public:
  OpenerText(const Clash& clash, const process::Opening& opening) {
    if (const binary::Object* program = clash.map[0].file->object; opening.where.file.empty() && program != nullptr) {
      parts_ = program->constant_data();
    } else if (clash.catalog.environment().tree->is_file(opening.where.file.view())) {
      source_ = clash.catalog.environment().tree->read(opening.where.file.view());
      parts_ = {source_.data};
    }
    constexpr std::size_t longest = 1 << 20;
    for (std::string_view& part : parts_) part = part.substr(0, longest);
  }

  [[nodiscard]] bool spells(std::string_view word) const {
    const auto is_letter = [](std::string_view text, std::size_t at) {
      return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
    };
    for (const std::string_view text : parts_) {
      for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
        if (!is_letter(text, at - 1) && !is_letter(text, at + word.size())) return true;
      }
    }
    return false;
  }

 private:
  Blob source_;
  std::vector<std::string_view> parts_;
};

}  // namespace

std::set<const Binary*> principals(const Clash& clash, Binaries& binaries) {
  const loader::LinkMap& map = clash.map;
  std::vector<std::vector<loader::Index>> users(map.size());
  for (loader::Index index = 0; index < map.size(); ++index) {
    for (const loader::Resolution& need : map[index].needs) {
      if (need.index != loader::none) users[need.index].push_back(index);
    }
  }
  std::set<const Binary*> cast = {binaries.of(*map[0].file)};
  std::vector<bool> seen(map.size());
  for (std::vector pending = {map.index_of(clash.winner), map.index_of(clash.loser)}; !pending.empty();) {
    const loader::Index index = pending.back();
    pending.pop_back();
    if (seen[index]) continue;
    seen[index] = true;
    cast.insert(binaries.of(*map[index].file));
    pending.insert(pending.end(), users[index].begin(), users[index].end());
  }
  cast.erase(nullptr);
  return cast;
}

const Symbol* module_function(const loader::File& file) {
  const std::string_view name = base_name(file.path);
  for (const std::string_view prefix : {"PyInit_", "PyModExport_"}) {
    const auto found = file.object->definitions(Name(concat(prefix, name.substr(0, name.find('.')))));
    if (!found.empty()) return found.front();
  }
  return nullptr;
}

std::vector<const Symbol*> entry_points(const Clash& clash, const process::Opening& opening,
                                        const std::set<const Binary*>& cast) {
  constexpr std::size_t most_examined = 2000;
  const loader::File& library = *clash.map[opening.result.root].file;
  const OpenerText opener(clash, opening);
  std::vector<const Symbol*> found;
  std::size_t examined = 0;
  for (const Symbol& symbol : library.object->symbols()) {
    // Nobody asks for a C++ name, or for one that the linker made.
    if (!symbol.defined || symbol.type != binary::SymbolType::function || symbol.name.view().starts_with('_')) continue;
    if (++examined > most_examined) fail("it exports too many functions");
    const auto imports = [&](const Binary* other) { return other->file->object->imports(symbol.name); };
    const auto defines = [&](const loader::File& file) {
      return file.object != nullptr && file.object->defines(symbol.name);
    };
    // A function that both copies define, or that other code calls, belongs to the embedded library. Calling it with
    // no set-up could fail without any clash, so it counts only if the opener names it.
    const bool is_internal =
        symbol.uses != 0 || (defines(clash.winner) && defines(clash.loser)) || std::ranges::any_of(cast, imports);
    if (!is_internal || opener.spells(symbol.name)) found.push_back(&symbol);
  }
  std::ranges::sort(found, {}, [](const Symbol* symbol) { return std::pair(symbol->value, symbol->name.view()); });
  return found;
}

}  // namespace linkclash::rehearsal
