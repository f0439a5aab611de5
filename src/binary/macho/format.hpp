// The numbers of Apple's <mach-o/loader.h>, <mach-o/nlist.h> and <mach-o/fixup-chains.h>, which only macOS has.
#pragma once

#include <cstdint>

namespace linkclash::binary::macho {

constexpr std::uint32_t cpu_x86 = 7, cpu_x86_64 = 0x1000007, cpu_arm = 12, cpu_arm64 = 0x100000c;

constexpr std::uint32_t mh_object = 1, mh_execute = 2, mh_dylib = 6, mh_bundle = 8;
constexpr std::uint32_t mh_twolevel = 0x80, mh_weak_defines = 0x8000;

constexpr std::uint32_t lc_segment = 1, lc_symtab = 2, lc_load_dylib = 0xc, lc_id_dylib = 0xd, lc_load_dylinker = 0xe,
                        lc_load_weak_dylib = 0x80000018, lc_segment_64 = 0x19, lc_rpath = 0x8000001c,
                        lc_reexport_dylib = 0x8000001f, lc_dyld_info = 0x22, lc_dyld_info_only = 0x80000022,
                        lc_load_upward_dylib = 0x80000023, lc_version_min_macosx = 0x24, lc_function_starts = 0x26,
                        lc_build_version = 0x32, lc_dyld_exports_trie = 0x80000033, lc_dyld_chained_fixups = 0x80000034;
constexpr std::uint32_t dylib_use_marker = 0x1a741800, dylib_use_weak_link = 1, dylib_use_reexport = 2;
constexpr std::uint32_t platform_macos = 1;
constexpr std::uint32_t vm_prot_execute = 4;

constexpr std::uint32_t section_type = 0xff, s_cstring_literals = 2, s_mod_init_func_pointers = 9,
                        s_thread_local_variables = 0x13, s_init_func_offsets = 0x16;
constexpr std::uint32_t s_attr_instructions = 0x80000400;

constexpr std::uint8_t n_ext = 1, n_type = 0xe, n_pext = 0x10, n_stab = 0xe0;
constexpr std::uint8_t n_undf = 0, n_abs = 2, n_sect = 0xe;
constexpr std::uint16_t n_weak_ref = 0x40, n_weak_def = 0x80;

constexpr std::uint64_t export_kind = 3, export_absolute = 2, export_weak = 4, export_reexport = 8;

}  // namespace linkclash::binary::macho
