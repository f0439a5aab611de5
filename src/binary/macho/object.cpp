// A Mach-O slice as later stages see it.
#include "../image.hpp"
#include "linkclash/base/lazy.hpp"
#include "symbols.hpp"

namespace linkclash::binary::macho {
namespace {

/// A class points to its read-only part, which points to its name. Swift keeps flags in the first pointer's low bits.
std::string_view class_name(const Image& image, std::uint64_t class_address) {
  constexpr std::uint64_t data_field = 32, name_field = 24, flag_bits = 7;
  const std::uint64_t data = class_address != 0 ? image.pointer_at(class_address + data_field) & ~flag_bits : 0;
  const std::uint64_t name = data != 0 ? image.pointer_at(data + name_field) : 0;
  return name != 0 ? image.memory().at(name).string_at(0) : "";
}

class MachObject final : public Object {
 public:
  MachObject(Blob slice, std::unique_ptr<const Tables> tables)
      : slice_(std::move(slice)), tables_(std::move(tables)), header_(make_header(tables_->headers())) {}

  const Header& header() const override { return header_; }
  std::string_view content() const override { return slice_.data; }
  std::span<const Symbol> symbols() const override { return facts().table.all(); }
  std::string_view symbol_problem() const override { return facts().problem; }
  std::vector<const Symbol*> definitions(Name name) const override { return facts().table.definitions(name); }
  bool imports(Name name) const override { return facts().table.imports(name); }
  std::uint8_t own_tls_uses() const override { return 0; }
  std::vector<std::string> compilers() const override { return {}; }

  Name reexport_name(const Symbol& symbol) const override {
    const auto found = facts().renamed.find(symbol.name);
    return found != facts().renamed.end() ? found->second : symbol.name;
  }

  std::vector<std::string_view> hidden_definitions() const override {
    std::vector<std::string_view> names;
    for (const SymbolEntry& entry : empty_if_damaged([this] { return tables_->symbol_entries(true); })) {
      // Names with no underscore are the assembler's own labels.
      if (entry.is_in_section() && (entry.type & n_ext) == 0 && entry.name.starts_with('_')) {
        names.push_back(without_underscore(entry.name));
      }
    }
    return names;
  }

  std::vector<std::string_view> constant_data() const override {
    std::vector<std::string_view> parts;
    std::uint64_t total = 0;
    for (const Section& section : tables_->headers().sections) {
      const bool is_constant = (section.flags & section_type) == s_cstring_literals ||
                               (section.segment == "__TEXT" && section.name.starts_with("__const"));
      if (!is_constant || !Bytes(slice_.data).holds(section.offset, section.size)) continue;
      parts.push_back(slice_.data.substr(section.offset, section.size));
      total += section.size;
    }
    return total <= slice_.data.size() ? parts : std::vector{slice_.data};
  }

  std::vector<std::string> objc_classes() const override {
    if (!header_.is_64_bit || header_.kind == ObjectKind::relocatable) return {};
    for (const Section& section : tables_->headers().sections) {
      if (section.name == "__objc_classlist") return empty_if_damaged([&] { return classes_listed_in(section); });
    }
    return {};
  }

  const Image& image() const override {
    return *image_.get([this] { return make_image(slice_.data); });
  }

 private:
  const Symbols& facts() const {
    return facts_.get([this]() -> Symbols {
      try {
        return read_symbols(*tables_);
      } catch (const Error& error) {
        return {.problem = error.what()};
      }
    });
  }

  std::vector<std::string> classes_listed_in(const Section& section) const {
    const Bytes list = image().memory().at(section.address).slice(0, section.size);
    NameBudget budget(slice_.data.size());
    std::vector<std::string> names;
    for (std::uint64_t offset = 0; list.holds(offset, 8); offset += 8) {
      const std::string_view name = class_name(image(), image().pointer_at(section.address + offset));
      if (!name.empty()) names.emplace_back(budget.spend(name));
    }
    return names;
  }

  Blob slice_;
  std::unique_ptr<const Tables> tables_;
  Header header_;
  Lazy<Symbols> facts_;
  Lazy<std::unique_ptr<const Image>> image_;
};

}  // namespace

std::unique_ptr<const Object> make_object(Blob slice, std::unique_ptr<const Tables> tables) {
  return std::make_unique<MachObject>(std::move(slice), std::move(tables));
}

}  // namespace linkclash::binary::macho
