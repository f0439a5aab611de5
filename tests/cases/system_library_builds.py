"""Builds with a second copy of a crypto, topology or text library. Each docstring starts with its report."""

import shutil

from cases.build_trees import APP_IN_PLACE, with_make
from cases.rust_builds import with_cargo
from cases.scenario import ABORTS_OR_CRASHES, Scenarios, Trial, Variant
from support import needs

SCENARIOS = Scenarios("Build trees, broken and repaired")


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="sodium")
def build_bundled_and_system_sodium(variant: Variant) -> Trial:
    """Skycoder42/libsodium_dart_bindings#211: a player brings the system's libsodium, and the program opens its own.

    The bundled copy's calls to itself reach the system's, so its start-up is split between the two. The report repairs
    it with -Bsymbolic, and this by opening the system's copy.
    """
    system = variant.debs("libsodium23").lib
    bundled = variant.store.conda("sodium", "--no-deps", "libsodium=1.0.20") / "lib"
    gcc, own = needs("gcc"), variant.pick("$ORIGIN/libsodium.so", "libsodium.so.23")
    rules = {
        "app: main.c libplayer.so": f"{gcc} $< -L. -lplayer '-Wl,-rpath,$$ORIGIN'",
        "libplayer.so: player.c": f"{gcc} -shared -fPIC $< {system}/libsodium.so.23 -Wl,-rpath,{system}",
    }
    if variant.broken:
        shutil.copy(bundled / "libsodium.so", variant.folder)
    sources = {
        "player.c": "int sodium_library_version_major(void); int play(void) { return sodium_library_version_major(); }",
        "main.c": f"""
            #include <dlfcn.h>
            #include <stddef.h>
            int play(void);
            int main(void) {{
              void* own = dlopen("{own}", RTLD_LAZY);
              int (*start)(void) = dlsym(own, "sodium_init");
              void* (*allocate)(size_t, size_t) = dlsym(own, "sodium_allocarray");
              return !play() || start() < 0 || !allocate(32, 1);
            }}
        """,
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="SHA256_")
def build_module_with_openssl_names(variant: Variant) -> Trial:
    """kamailio/kamailio#513: a utility library has SHA functions that are named as OpenSSL's, and differ from them.

    The report's victim is the certificate check of OpenSSL 1.0. Here it is a module that hashes with OpenSSL 3.
    """
    gcc, prefix = needs("gcc"), variant.pick("", "sr_")
    rules = {
        "app: main.c libutils.so libclient.so": f"{gcc} $< -L. -lutils '-Wl,-rpath,$$ORIGIN'",
        "libutils.so: utils.c": f"{gcc} -shared -fPIC $<",
        "libclient.so: client.c": f"{gcc} -shared -fPIC -Wno-deprecated-declarations $< -lcrypto",
    }
    sources = {
        "utils.c": f"""
            typedef struct {{ unsigned state[8]; unsigned long bits; char block[64]; }} Hash;
            void {prefix}SHA256_Init(Hash* hash) {{ *hash = (Hash){{{{1}}}}; }}
            void {prefix}SHA256_Update(Hash* hash, const char* data, unsigned long size) {{
              while (size--) hash->state[size % 8] += data[size];
            }}
            void {prefix}SHA256_Final(unsigned char* digest, Hash* hash) {{ digest[0] = hash->state[0]; }}
            int tag(void) {{
              Hash hash;
              unsigned char digest[32];
              {prefix}SHA256_Init(&hash);
              {prefix}SHA256_Final(digest, &hash);
              return digest[0];
            }}
        """,
        "client.c": """
            #include <openssl/sha.h>
            int start(void) {
              SHA256_CTX hash;
              unsigned char digest[32];
              SHA256_Init(&hash);
              SHA256_Update(&hash, "abc", 3);
              SHA256_Final(digest, &hash);
              return digest[0] != 0xba;
            }
        """,
        "main.c": """
            #include <dlfcn.h>
            int tag(void);
            int main(void) {
              int (*start)(void) = dlsym(dlopen("$ORIGIN/libclient.so", RTLD_NOW), "start");
              return tag() != 1 || start();
            }
        """,
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="hwloc")
def build_two_hwlocs(variant: Variant) -> Trial:
    """uxlfoundation/oneTBB#426: a program has hwloc 1, which takes the calls of a plug-in that was built for hwloc 2.

    A small plug-in stands in for TBB's. The report repairs it with RTLD_DEEPBIND, and this with one hwloc for both.
    """
    new = variant.store.conda("hwloc", "libhwloc=2.9.3")
    own = variant.pick(variant.store.conda("old-hwloc", "libhwloc=1.11.13"), new)
    gcc = needs("gcc")
    rules = {
        "app: main.c libbind.so": f"{gcc} -I{own}/include $< -L{own}/lib -lhwloc -Wl,-rpath,{own}/lib",
        "libbind.so: bind.c": f"{gcc} -shared -fPIC -I{new}/include $< -L{new}/lib -lhwloc -Wl,-rpath,{new}/lib",
    }
    sources = {
        "bind.c": """
            #include <hwloc.h>
            int nodes(void) {
              hwloc_topology_t machine;
              hwloc_topology_init(&machine);
              hwloc_topology_set_synthetic(machine, "node:2 pu:2");
              hwloc_topology_load(machine);
              return hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_NUMANODE);
            }
        """,
        "main.c": """
            #include <dlfcn.h>
            #include <hwloc.h>
            int main(void) {
              int (*nodes)(void) = dlsym(dlopen("$ORIGIN/libbind.so", RTLD_NOW | RTLD_GLOBAL), "nodes");
              return hwloc_get_api_version() != HWLOC_API_VERSION || nodes() != 2;
            }
        """,
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="harfbuzz|hb_")
def build_rust_vendored_harfbuzz(variant: Variant) -> Trial:
    """harfbuzz/rustybuzz#12: the program exports a crate's HarfBuzz, which takes some of Pango's calls.

    The archive of an earlier HarfBuzz stands in for the one that the crate compiles.
    """
    rust = variant.store.conda("rust", "rust=1.85")
    pango = variant.debs("libpango-1.0-0", "libpangoft2-1.0-0", with_needs=True)
    lines = [f"rustc-link-search={pango.lib}", f"rustc-link-arg=-Wl,-rpath,{pango.lib}"]
    if variant.broken:
        vendored = variant.store.conda("old-harfbuzz", "--no-deps", "harfbuzz=2.4.0") / "lib/libharfbuzz.a"
        shutil.copy(vendored, variant.folder / "libvendored.a")
        lines += [f"rustc-link-search={variant.folder}", "rustc-link-lib=static=vendored"]
    names = ["pango-1.0.so.0", "pangoft2-1.0.so.0", "harfbuzz.so.0", "glib-2.0.so.0", "graphite2.so.3"]
    lines += [f"rustc-link-lib=dylib:+verbatim=lib{name}" for name in names]
    main = """
        extern "C" {
            fn hb_buffer_create() -> usize;
            fn hb_shape(font: usize, buffer: usize, features: usize, count: u32);
            fn hb_font_get_empty() -> usize;
            fn pango_ft2_font_map_new() -> usize;
            fn pango_font_map_create_context(fonts: usize) -> usize;
            fn pango_layout_new(context: usize) -> usize;
            fn pango_layout_set_text(layout: usize, text: *const u8, size: i32);
            fn pango_layout_get_size(layout: usize, width: &mut i32, height: &mut i32);
        }
        fn main() {
            let (mut width, mut height) = (0, 0);
            unsafe {
                hb_shape(hb_font_get_empty(), hb_buffer_create(), 0, 0);
                let layout = pango_layout_new(pango_font_map_create_context(pango_ft2_font_map_new()));
                pango_layout_set_text(layout, "File".as_ptr(), 4);
                pango_layout_get_size(layout, &mut width, &mut height);
            }
            assert!(width > 0);
        }
    """
    return with_cargo(variant, rust, lines, main)
