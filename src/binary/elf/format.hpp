// The numbers of the ELF specification. <elf.h> is no help: macOS has none, and its macros collide with LIEF.
#pragma once

#include <cstdint>
#include <string_view>

namespace linkclash::binary::elf {

constexpr std::uint64_t smallest_page = 4096;
/// In a 64-bit file: the offset of e_entry in the header, and the size of an Elf64_Rela.
constexpr std::uint64_t entry_field = 24, rela_size = 24;
/// How every linker starts .eh_frame_hdr: version 1, and a sorted table of 32-bit offsets from the section's start.
constexpr std::string_view usual_eh_frame_header = "\x01\x1b\x03\x3b";

constexpr std::uint16_t et_rel = 1, et_exec = 2, et_dyn = 3;

constexpr std::uint16_t em_386 = 3, em_ppc64 = 21, em_s390 = 22, em_arm = 40, em_x86_64 = 62, em_aarch64 = 183,
                        em_cuda = 190, em_intel_gt = 205, em_amdgpu = 224, em_riscv = 243, em_bpf = 247;

constexpr std::uint32_t pt_load = 1, pt_dynamic = 2, pt_interp = 3, pt_tls = 7, pt_gnu_eh_frame = 0x6474e550,
                        pt_gnu_stack = 0x6474e551, pt_gnu_relro = 0x6474e552;
constexpr std::uint32_t pf_x = 1, pf_w = 2;

constexpr std::uint64_t dt_null = 0, dt_needed = 1, dt_pltrelsz = 2, dt_hash = 4, dt_strtab = 5, dt_symtab = 6,
                        dt_rela = 7, dt_relasz = 8, dt_init = 12, dt_fini = 13, dt_soname = 14, dt_rpath = 15,
                        dt_symbolic = 16, dt_rel = 17, dt_relsz = 18, dt_pltrel = 20, dt_debug = 21, dt_jmprel = 23,
                        dt_bind_now = 24, dt_init_array = 25, dt_fini_array = 26, dt_init_arraysz = 27,
                        dt_fini_arraysz = 28, dt_runpath = 29, dt_flags = 30, dt_relrsz = 35, dt_relr = 36,
                        dt_gnu_hash = 0x6ffffef5, dt_versym = 0x6ffffff0, dt_relacount = 0x6ffffff9,
                        dt_relcount = 0x6ffffffa, dt_flags_1 = 0x6ffffffb, dt_verdef = 0x6ffffffc,
                        dt_verneed = 0x6ffffffe;
constexpr std::uint64_t df_symbolic = 2, df_bind_now = 8;
constexpr std::uint64_t df_1_now = 1, df_1_noopen = 0x40, df_1_nodeflib = 0x800, df_1_pie = 0x8000000;

constexpr std::uint16_t ver_flg_base = 1, ver_flg_weak = 2, versym_hidden = 0x8000, versym_index = 0x7fff;

constexpr std::uint32_t sht_progbits = 1, sht_symtab = 2, sht_strtab = 3, sht_rela = 4, sht_nobits = 8, sht_rel = 9;
constexpr std::uint64_t shf_write = 1, shf_alloc = 2;
constexpr std::uint16_t shn_undef = 0, shn_abs = 0xfff1, shn_common = 0xfff2, shn_xindex = 0xffff;

constexpr std::uint8_t stb_local = 0, stb_global = 1, stb_weak = 2, stb_gnu_unique = 10;
constexpr std::uint8_t stt_object = 1, stt_func = 2, stt_common = 5, stt_tls = 6, stt_gnu_ifunc = 10;
constexpr std::uint8_t stv_internal = 1, stv_hidden = 2, stv_protected = 3;

}  // namespace linkclash::binary::elf
