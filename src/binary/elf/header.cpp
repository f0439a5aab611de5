// What the program headers and the dynamic section mean to the loader.
#include "linkclash/base/error.hpp"
#include "tables.hpp"

namespace linkclash::binary::elf {
namespace {

bool is_for_device(std::uint16_t machine) {
  return machine == em_cuda || machine == em_amdgpu || machine == em_intel_gt || machine == em_bpf;
}

ObjectKind kind_of(const Headers& headers) {
  if (headers.debug_only || is_for_device(headers.identity.machine)) return ObjectKind::other;
  if (headers.identity.type == et_rel) return ObjectKind::relocatable;
  if (headers.identity.type == et_exec) return ObjectKind::executable;
  if (headers.identity.type != et_dyn) return ObjectKind::other;
  // Old linkers do not set DF_1_PIE. An interpreter alone proves nothing, since libc has one too.
  const bool is_program = (headers.value(dt_flags_1) & df_1_pie) != 0 ||
                          (!headers.interpreter.empty() && headers.entry(dt_debug) != nullptr);
  return is_program ? ObjectKind::executable : ObjectKind::shared;
}

std::vector<std::string> search_path(const DynamicEntry* entry) {
  if (entry == nullptr || entry->text.empty()) return {};
  const std::vector<std::string_view> folders = split(entry->text, ':');
  return {folders.begin(), folders.end()};
}

void add_versions(const Headers& headers, Header& header) {
  for (const Version& version : headers.versions) {
    if (version.needed_from.empty()) {
      if ((version.flags & ver_flg_base) == 0) header.defined_versions.emplace_back(version.name);
      continue;
    }
    for (Need& need : header.needs) {
      if (need.name.view() != version.needed_from) continue;
      need.versions.push_back({Name(version.name), (version.flags & ver_flg_weak) != 0});
      break;
    }
  }
}

}  // namespace

const DynamicEntry* Headers::entry(std::uint64_t tag) const {
  for (std::size_t index = dynamic.size(); index-- > 0;) {
    if (dynamic[index].tag == tag) return &dynamic[index];
  }
  return nullptr;
}

const Segment* Headers::segment(std::uint32_t type) const {
  for (std::size_t index = segments.size(); index-- > 0;) {
    if (segments[index].type == type) return &segments[index];
  }
  return nullptr;
}

std::uint64_t Headers::value(std::uint64_t tag) const {
  const DynamicEntry* found = entry(tag);
  return found != nullptr ? found->value : 0;
}

bool is_linked_for_cpu(const Identity& identity) {
  return (identity.type == et_dyn || identity.type == et_exec) && !is_for_device(identity.machine);
}

bool is_debug_only(const std::vector<Section>& sections) {
  return std::any_of(sections.begin(), sections.end(), [](const Section& section) {
    return section.type == sht_nobits && (section.name == ".dynamic" || section.name == ".text");
  });
}

void check_segments(const Headers& headers, std::uint64_t file_size) {
  if (headers.segment(pt_load) == nullptr) fail("corrupt: it has no loadable segment");
  for (const Segment& segment : headers.segments) {
    if (segment.type != pt_load || segment.file_size == 0) continue;
    if (segment.offset > file_size || segment.file_size > file_size - segment.offset) {
      fail("truncated: a segment of ", segment.file_size, " bytes starts at offset ", segment.offset,
           ", but the file has only ", file_size);
    }
    // Firmware is not mapped by pages, so only dynamic files are held to this.
    if ((segment.address - segment.offset) % smallest_page != 0 && headers.segment(pt_dynamic) != nullptr) {
      fail("corrupt: a segment's address and offset are not aligned alike, as happens when strip follows patchelf");
    }
  }
}

Header make_header(const Headers& headers) {
  Header header;
  header.kind = kind_of(headers);
  header.arch = architecture(headers.identity);
  header.is_64_bit = headers.identity.is_64_bit;
  if (header.kind == ObjectKind::other) return header;

  header.interpreter = headers.interpreter;
  for (const DynamicEntry& entry : headers.dynamic) {
    if (entry.tag == dt_needed) header.needs.push_back({.name = Name(entry.text)});
    if (entry.tag == dt_soname) header.soname = Name(entry.text);
  }
  header.rpath = search_path(headers.entry(dt_rpath));
  header.runpath = search_path(headers.entry(dt_runpath));
  header.has_runpath = headers.entry(dt_runpath) != nullptr;
  add_versions(headers, header);
  header.has_version_table = headers.entry(dt_versym) != nullptr;

  const std::uint64_t flags = headers.value(dt_flags);
  const std::uint64_t flags_1 = headers.value(dt_flags_1);
  header.symbolic = headers.entry(dt_symbolic) != nullptr || (flags & df_symbolic) != 0;
  header.binds_now = headers.entry(dt_bind_now) != nullptr || (flags & df_bind_now) != 0 || (flags_1 & df_1_now) != 0;
  header.no_default_libraries = (flags_1 & df_1_nodeflib) != 0;
  header.no_dlopen = (flags_1 & df_1_noopen) != 0;
  header.fixed_address = headers.identity.type == et_exec;
  header.marked_as_program = (flags_1 & df_1_pie) != 0;
  header.packs_relocations = headers.entry(dt_relr) != nullptr;
  header.os_abi = headers.identity.os_abi;
  if (const Segment* stack = headers.segment(pt_gnu_stack)) header.executable_stack = (stack->flags & pf_x) != 0;
  if (const Segment* tls = headers.segment(pt_tls)) {
    header.tls_size = tls->memory_size;
    header.tls_alignment = tls->alignment;
  }
  return header;
}

}  // namespace linkclash::binary::elf
