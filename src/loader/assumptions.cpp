#include "assumptions.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "linkclash/base/path.hpp"

namespace linkclash::loader {
namespace {

enum class Fit : std::uint8_t { impossible, unknown_program, unknown_library, by_name };

/// Whether a name matches one of the patterns, which spaces separate.
bool is_listed(std::string_view patterns, std::string_view name) {
  while (!patterns.empty()) {
    const std::string_view pattern = patterns.substr(0, patterns.find(' '));
    if (matches_pattern(pattern, name)) return true;
    patterns.remove_prefix(std::min(patterns.size(), pattern.size() + 1));
  }
  return false;
}

constexpr std::string_view c_libraries = "libc.* libc.musl-* ld-musl-* libSystem.*";
constexpr std::string_view cxx_libraries = "libstdc++.* libc++.* libc++abi.*";

constexpr std::string_view allocator = "malloc free calloc realloc memalign posix_memalign aligned_alloc valloc";

// The interpreter links all of the C library's parts, so extensions get away without linking them.
constexpr std::string_view c_names =
    "_* pthread_* sem_* thrd_* mtx_* cnd_* dl* clock* timer_* shm_* aio_* lio_* mq_* openpty forkpty login* "
    "mem* str* stp* wcs* wmem* mb* *printf *scanf f?etc f?ets f?utc f?uts fopen* fclose fread fwrite fflush fseek* "
    "ftell* puts putc* getc* stdin stdout stderr environ *env abort exit atexit ato? qsort* bsearch *rand *random "
    "open* close* read* write* *stat *stat64 mmap* munmap get*id time* *sleep sig* raise sys* sched_* posix_* "
    "bzero bcmp bcopy is* tolower toupper perror *jmp fe*round fe*except fe*env";
constexpr std::string_view math_names =
    "sin cos tan sincos asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 log10 "
    "log1p logb ilogb pow sqrt cbrt hypot erf erfc gamma tgamma lgamma lgamma*_r signgam ceil floor trunc round* "
    "lround llround rint lrint llrint nearbyint fmod remainder remquo drem fabs fmin fmax fdim fma frexp ldexp modf "
    "scalb* nextafter nexttoward copysign nan finite significand j0 j1 jn y0 y1 yn abs arg conj proj real imag";

struct Exports {
  std::string_view libraries;
  std::string_view names;
};
constexpr auto known_exports = std::to_array<Exports>({
    {"libgcc_s.* libatomic.* ld-linux* ld64.so.*", "__* _Unwind_* _dl_* _rtld_* _r_debug atomic_*"},
    {"libz.*", "inflate* deflate* gz* crc32* adler32* compress* uncompress* zlib* zError z_* get_crc_table"},
    {"libexpat.*", "XML_*"},
    {"libX*", "X* _X* xcb* XShm* DPMS*"},
    {"libICE.* libSM.*", "Ice* _Ice* Sm* _Sm*"},
    {"libGL.*", "gl*"},
    {"libglib-* libgobject-* libgthread-*", "g_* glib_* _g_* _glib_*"},
    {"libmvec.*", "_ZGV?N* _ZGV?M*"},
    {"libresolv.* libanl.* libnsl.*", "res_* ns_* dn_* inet_* __* gai_* getaddrinfo_a yp* nis_* xdr_*"},
    // Every macOS process has these frameworks, by way of libSystem or the interpreter.
    {"libSystem.*", "CF* kCF* NS* SC* objc_* OBJC_* sel_* dispatch_* os_* mach_* dyld_*"},
});

bool is_cxx(std::string_view name) { return name.starts_with("_Z"); }
bool is_python(std::string_view name) { return name.starts_with("Py") || name.starts_with("_Py"); }

/// Whether the first name in a mangled symbol is the C++ runtime's, or there is none, as in `operator new`.
bool is_cxx_runtime(std::string_view name) {
  if (!is_cxx(name)) return is_listed("__cxa_* __gxx_* __dynamic_cast __once_proxy __atomic_flag_* _Unwind_*", name);
  if (name.starts_with("_ZTh") || name.starts_with("_ZTv")) name.remove_prefix(std::min(name.find('N'), name.size()));
  const std::size_t length_at = name.find_first_of("0123456789");
  if (length_at == std::string_view::npos) return true;
  return contains(name.substr(0, length_at), "S") || is_listed("?__* ??__*", name.substr(length_at));
}

/// Each function of libm also comes with a c before it, and an f or l after.
bool is_math(std::string_view name) {
  const auto in_any_precision = [](std::string_view stem) {
    return is_listed(math_names, stem) ||
           ((stem.ends_with('f') || stem.ends_with('l')) && is_listed(math_names, stem.substr(0, stem.size() - 1)));
  };
  return in_any_precision(name) || (name.starts_with('c') && in_any_precision(name.substr(1)));
}

/// Whether the linker marked each import that it found in the C library: with a version, or a two-level ordinal.
bool marks_c_imports(const File& from, const File& c_library) {
  const binary::Header& header = from.object->header();
  if (header.format == binary::Format::macho) return header.two_level;
  if (c_library.path != "libc.so.6") return false;
  // glibc's start files import this name, so it shows an ordinary link even when nothing was taken from libc.
  static const Name start_files("__gmon_start__");
  const auto has_versions = [](const binary::Need& need) {
    return need.name.view() == "libc.so.6" && !need.versions.empty();
  };
  return std::any_of(header.needs.begin(), header.needs.end(), has_versions) || from.object->imports(start_files);
}

/// Whether a file that goes by the name of one of its needs defines it: then that is where it was meant to come from.
bool is_meant_for_a_need(const File& from, std::span<const Definition> definers) {
  for (const binary::Need& need : from.object->header().needs) {
    for (const Definition& definer : definers) {
      if (definer.file->object->header().soname == need.name || base_name(definer.file->path) == base_name(need.name)) {
        return true;
      }
    }
  }
  return false;
}

bool fits_by_name(std::string_view library, std::string_view name) {
  if (is_listed(cxx_libraries, library) || library.starts_with("libSystem.")) {
    if (is_cxx_runtime(name)) return true;
  }
  for (const Exports& exports : known_exports) {
    if (is_listed(exports.libraries, library) && is_listed(exports.names, name)) return true;
  }
  return is_listed(c_libraries, library) && !is_cxx(name) && !is_python(name) &&
         (is_listed(allocator, name) || is_listed(c_names, name) || is_math(name));
}

/// Apple's frameworks name what they export in one style: CVDisplayLinkStart, kCVTimeZero, glClear,
/// OBJC_CLASS_$_NSView.
bool is_in_apples_style(std::string_view name) {
  if (name.starts_with("OBJC_")) return true;
  if (name.starts_with('k') || name.starts_with("gl"))
    name.remove_prefix(name.starts_with('k') ? 1 : 2);
  else if (contains(name, "_"))
    return false;
  return !name.empty() && std::isupper(static_cast<unsigned char>(name.front())) != 0;
}

/// A flat look-up reaches all that a library of macOS brings in, and none of that is on disk to be read.
bool may_come_with(const File& system_library, const File& from, std::string_view name) {
  const binary::Header& header = from.object->header();
  if (header.format != binary::Format::macho || is_cxx(name) || is_python(name)) return false;
  // With two levels, the linker would have marked a name that it found in a library which the file links.
  const bool is_linked = has(header.needs, system_library.path, [](const auto& need) { return need.name.view(); });
  if (!header.two_level && is_linked) return true;
  return is_within(system_library.path, "/System/Library") && is_in_apples_style(name);
}

Fit fit(const File& opaque, const File& from, std::string_view name, std::span<const Definition> definers) {
  if (opaque.path == unseen_python) return is_python(name) ? Fit::by_name : Fit::impossible;
  if (opaque.path == unseen_host) return is_meant_for_a_need(from, definers) ? Fit::impossible : Fit::unknown_program;
  if (opaque.presence != Presence::platform) return Fit::unknown_library;
  const std::string_view library = base_name(opaque.path);
  if (fits_by_name(library, name)) return Fit::by_name;
  if (definers.empty() && may_come_with(opaque, from, name)) return Fit::unknown_program;
  // The C library has too many names to list.
  const bool unlisted = is_listed(c_libraries, library) && !is_cxx(name) && !is_python(name) &&
                        !marks_c_imports(from, opaque) && !is_meant_for_a_need(from, definers);
  return unlisted ? Fit::unknown_program : Fit::impossible;
}

}  // namespace

bool surely_defines(const File& opaque, Name name) {
  const std::string_view text = name.view();
  if (text.starts_with("_Zn") || text.starts_with("_Zdl") || text.starts_with("_Zda")) {
    return opaque.path == "libstdc++.so.6" && is_cxx_runtime(text);
  }
  return !is_cxx(text) && opaque.path.starts_with("libc.") && is_listed(allocator, text);
}

const File* assumed_definer(std::span<const File* const> candidates, const File& from, Name name,
                            std::span<const Definition> definers) {
  const File* best = nullptr;
  Fit best_fit = Fit::impossible;
  for (const File* candidate : candidates) {
    const Fit candidate_fit = fit(*candidate, from, name, definers);
    if (candidate_fit == Fit::by_name) return candidate;
    if (candidate_fit <= best_fit) continue;
    best = candidate;
    best_fit = candidate_fit;
  }
  return best;
}

}  // namespace linkclash::loader
