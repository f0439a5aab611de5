#include "binaries.hpp"

#include <ranges>

#include "addresses.hpp"
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::rehearsal {
namespace {

using namespace addresses;

/// These need a kernel, or a start-up that is not evaluated.
bool is_modelled(const binary::Object& object) {
  static const std::vector<std::string> c_library = {"libc.so*",   "libc.musl-*", "ld-*",         "libm.so.*",
                                                     "libdl.so.*", "librt.so.*",  "libutil.so.*", "libpthread.so.*"};
  return matches_any(c_library, base_name(object.header().soname)) || object.defines(Name("__libc_start_main")) ||
         object.defines(Name("Py_Initialize"));
}

std::uint64_t window_of(const loader::File& file) { return files.address + ((file.id + 1ULL) * file_window); }

/// As the TLS ABI places a program's own variables: below the thread pointer on x86-64, above it on AArch64.
std::uint64_t tls_offset(const binary::Layout& layout, Arch arch) {
  const auto aligned = [&](std::uint64_t size) {
    return (size + layout.tls_alignment - 1) / layout.tls_alignment * layout.tls_alignment;
  };
  return arch == Arch::x86_64 ? thread_pointer - aligned(layout.tls_size) : thread_pointer + aligned(16);
}

}  // namespace

const binary::Region* Binary::region_at(std::uint64_t address) const {
  for (const binary::Region& region : std::views::reverse(layout().regions)) {
    if (region.extent.holds(address - base)) return &region;
  }
  return nullptr;
}

const binary::Symbol* Binary::reference(std::string_view name) {
  if (references.empty()) {
    references.emplace("", nullptr);
    for (const binary::Symbol& symbol : file->object->symbols()) {
      if (symbol.uses != 0) references.emplace(symbol.name.view(), &symbol);
    }
  }
  const auto found = references.find(name);
  return found != references.end() ? found->second : nullptr;
}

std::string Binary::describe(std::uint64_t address) const {
  try {
    if (const std::string_view name = image->function_name(address - base); !name.empty()) return demangle(name);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the loader needs no symbol table, so it may be damaged.
  }
  return offset_of(address);
}

std::string Binary::offset_of(std::uint64_t address) const {
  return concat(base_name(file->path), "+0x", hex(address - base));
}

Binary* Binaries::of(const loader::File& file) {
  const auto [known, is_new] = by_id_.try_emplace(file.id);
  if (!is_new || file.object == nullptr || file.object->header().arch != arch_ || is_modelled(*file.object) ||
      !files.holds(window_of(file))) {
    return known->second.get();
  }
  auto binary = std::make_unique<Binary>();
  binary->file = &file;
  binary->base = file.object->header().fixed_address ? 0 : window_of(file);
  try {
    binary->image = binary::LoadImage::of(*file.object);
  } catch (const Error&) {
    return nullptr;
  }
  const binary::Layout& layout = binary->layout();
  const auto fits = [](const binary::Region& region) {
    constexpr std::uint64_t room = thread_pointer - (2 * most_tls);
    return region.extent.address < room && region.extent.size < room - region.extent.address;
  };
  if (!std::ranges::all_of(layout.regions, fits) || layout.tls_size > most_tls || layout.tls_alignment > most_tls) {
    return nullptr;
  }
  binary->tls_block = binary->base + tls_offset(layout, arch_);
  known->second = std::move(binary);
  return known->second.get();
}

Binary* Binaries::at(std::uint64_t address) const {
  if (!files.holds(address)) return nullptr;
  const auto found = by_id_.find(static_cast<std::uint32_t>(((address - files.address) / file_window) - 1));
  return found != by_id_.end() && found->second && found->second->base != 0 ? found->second.get() : nullptr;
}

const binary::code::Instruction* Binaries::instruction(const Binary& binary, std::uint64_t address) {
  const std::uint64_t key = window_of(*binary.file) + address - binary.base;
  if (const auto found = code_.find(key); found != code_.end()) return &found->second;
  const binary::Region* region = binary.region_at(address);
  if (region == nullptr || !region->executable) return nullptr;
  const std::uint64_t offset =
      std::min<std::uint64_t>(address - binary.base - region->extent.address, region->content.size());
  return &code_.emplace(key, decoder_.decode(Bytes(region->content).from(offset), address)).first->second;
}

std::uint64_t Binaries::address_of(const External& external) {
  const auto [known, is_new] = external_numbers_.try_emplace(external, externals_.size());
  if (is_new) externals_.push_back(external);
  return externals.address + (known->second * external_window);
}

const External* Binaries::external_at(std::uint64_t address) const {
  const std::uint64_t number = (address - externals.address) / external_window;
  return number < externals_.size() ? &externals_[number] : nullptr;
}

void Binaries::trim() {
  constexpr std::size_t most_instructions = 100'000;
  if (code_.size() > most_instructions) code_.clear();
}

}  // namespace linkclash::rehearsal
