"""C and C++ builds whose libraries or plug-ins share names. Each docstring starts with its report."""

from cases.build_trees import APP, APP_IN_PLACE, NINJA, with_cmake, with_make
from cases.scenario import ABORTS_OR_CRASHES, Scenarios, Trial, Variant
from support import needs

SCENARIOS = Scenarios("Build trees, broken and repaired")
RUNS_PLUGIN = """
#include <dlfcn.h>
int main(void) {
  void* plugin = dlopen("$ORIGIN/libplugin.so", RTLD_NOW);
  return !plugin || ((int (*)(void))dlsym(plugin, "start"))();
}
"""


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="re_comp")
def build_re_comp_in_glibc(variant: Variant) -> Trial:
    """katef/libfsm#425: a library that comes after glibc in the search has a re_comp of its own."""
    name = variant.pick("re_comp", "fsm_re_comp")
    gcc, beside = needs("gcc"), "-L. '-Wl,-rpath,$$ORIGIN'"
    rules = {
        "app: main.c libsearch.so": f"{gcc} $< {beside} -lsearch",
        "libsearch.so: search.c libre.so": f"{gcc} -shared -fPIC $< {beside} -lre",
        "libre.so: re.c": f"{gcc} -shared -fPIC $<",
    }
    sources = {
        "re.c": f"const char* {name}(int dialect, const char* pattern) {{ return pattern + dialect; }}",
        "search.c": f"""
            const char* {name}(int, const char*);
            int first(void) {{ return *{name}(1, "^a"); }}
        """,
        "main.c": "int first(void); int main(void) { return first() != 'a'; }",
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="UnitList|units")
def build_plugin_with_other_release(variant: Variant) -> Trial:
    """ghorwin/MasterSim#2: a plug-in's static copy of a library binds to the host's shared one, of another layout."""
    targets = f"""
        add_library(units SHARED units.cpp)
        add_library(units_next STATIC units.cpp)
        target_compile_definitions(units_next PUBLIC NEXT)
        add_library(model MODULE model.cpp)
        target_link_libraries(model units_next {variant.pick("", "-Wl,--exclude-libs,ALL")})
        add_executable(app main.cpp)
        target_link_libraries(app units)
    """
    sources = {
        "units.hpp": """
            #include <string>
            #include <vector>
            struct UnitList {
              static const UnitList& instance();
            #ifdef NEXT
              std::vector<double> factors{1, 1000};
            #endif
              std::vector<std::string> names{"m", "km"};
            };
        """,
        "units.cpp": """
            #include "units.hpp"
            const UnitList& UnitList::instance() { static UnitList list; return list; }
        """,
        "model.cpp": """
            #include "units.hpp"
            extern "C" bool step() { return UnitList::instance().names[1] == "km"; }
        """,
        "main.cpp": """
            #include <dlfcn.h>
            #include "units.hpp"
            int main() {
              auto step = reinterpret_cast<bool (*)()>(dlsym(dlopen("$ORIGIN/libmodel.so", RTLD_NOW), "step"));
              return UnitList::instance().names.size() != 2 || !step();
            }
        """,
    }
    with_cmake(variant, targets, sources, NINJA)
    return APP


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="(?i)openssl|libcrypto|libssl|SSL_|EVP_")
def build_host_exports_old_openssl(variant: Variant) -> Trial:
    """Blizzard/node-rdkafka#372: a host exports its static OpenSSL 1.0, and captures half of librdkafka's newer one."""
    old = variant.store.conda("old-openssl", "--no-deps", "openssl=1.0.2u")
    kafka = variant.debs("librdkafka-dev", "librdkafka1", with_needs=True)
    hidden = variant.pick("", "-Wl,--exclude-libs,ALL")
    openssl = f"{old}/lib/libssl.a {old}/lib/libcrypto.a"
    library = f"-I{kafka.include} {kafka.lib}/librdkafka.so.1 -Wl,--disable-new-dtags,-rpath,{kafka.lib}"
    rules = {
        "app: main.c libplugin.so": f"{needs('gcc')} -I{old}/include $< {openssl} -rdynamic {hidden}",
        "libplugin.so: plugin.c": f"{needs('gcc')} -shared -fPIC $< {library}",
    }
    sources = {
        "main.c": """
            #include <dlfcn.h>
            #include <openssl/ssl.h>
            int main(void) {
              SSL_library_init();
              SSL_CTX_free(SSL_CTX_new(SSLv23_method()));
              int (*start)(void) = dlsym(dlopen("$ORIGIN/libplugin.so", RTLD_NOW), "start");
              return start();
            }
        """,
        "plugin.c": """
            #include <librdkafka/rdkafka.h>
            int start(void) {  // With no broker, it connects to nothing.
              char problem[256];
              rd_kafka_conf_t* settings = rd_kafka_conf_new();
              rd_kafka_conf_set(settings, "security.protocol", "ssl", problem, sizeof problem);
              rd_kafka_t* producer = rd_kafka_new(RD_KAFKA_PRODUCER, settings, problem, sizeof problem);
              if (producer) rd_kafka_destroy(producer);
              return !producer;
            }
        """,
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="creators|libdocument")
def build_archive_in_two_libraries(variant: Variant) -> Trial:
    """AcademySoftwareFoundation/MaterialX#485: two libraries link one archive, and each destroys its map at exit."""
    targets = f"""
        add_library(document {variant.pick("STATIC", "SHARED")} document.cpp)
        foreach(user reader writer)
          add_library(${{user}} SHARED user.cpp)
          target_compile_definitions(${{user}} PRIVATE USER=${{user}})
          target_link_libraries(${{user}} PRIVATE document)
        endforeach()
        add_executable(app main.cpp)
        target_link_libraries(app reader writer)
    """
    sources = {
        "document.cpp": """
            #include <string>
            #include <unordered_map>
            struct Value { static std::unordered_map<std::string, int (*)()> creators; };
            std::unordered_map<std::string, int (*)()> Value::creators;
            static int one() { return 1; }
            static const bool registered = [] {
              for (int type = 0; type < 200; ++type) Value::creators["type" + std::to_string(type)] = one;
              return true;
            }();
            int create(const char* type) { return Value::creators.at(type)(); }
        """,
        "user.cpp": 'int create(const char*); int USER() { return create("type7"); }',
        "main.cpp": "int reader(), writer(); int main() { return reader() != writer(); }",
    }
    with_cmake(variant, targets, sources)
    return APP


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="QuoteCache")
def build_private_struct_twice(variant: Variant) -> Trial:
    """finos/OpenMAMA#392: two libraries each have a private QuoteCache, and share one implicit constructor."""
    targets = """
        add_library(quotes SHARED quotes.cpp)
        add_library(books SHARED books.cpp)
        add_executable(app main.cpp)
        target_link_libraries(app quotes books)
    """
    books = """
        #include <memory>
        #include <string>
        namespace market { struct QuoteCache { double price = 2; std::string side; }; }
        int best() { return std::make_unique<market::QuoteCache>()->price; }
    """
    sources = {
        "quotes.cpp": """
            #include <string>
            namespace market { struct QuoteCache { std::string fields[40]; int count = 1; }; }
            int quoted() { market::QuoteCache cache; return cache.count; }
        """,
        "books.cpp": books.replace("QuoteCache", variant.pick("QuoteCache", "BookCache")),
        "main.cpp": "int quoted(), best(); int main() { return quoted() != 1 || best() != 2; }",
    }
    with_cmake(variant, targets, sources)
    return APP


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="sqlite3", least="warning")
def build_sqlite_handle_crosses_copies(variant: Variant) -> Trial:
    """ROCm/rocm-systems#5759: one SQLite opens a database, and a vendored copy of another release gets the handle."""
    debian = variant.debs("libsqlite3-dev", "libsqlite3-0")
    other = variant.store.conda("old-sqlite", "--no-deps", "sqlite=3.26.0")
    gcc = f"{needs('gcc')} -I{debian.include} '-Wl,-rpath,$$ORIGIN'"
    vendor = f"-Wl,-soname,libvendored_sqlite3.so,--default-symver,--whole-archive {debian.lib}/libsqlite3.a"
    opener = variant.pick(f"{other}/lib/libsqlite3.so.0 -Wl,-rpath,{other}/lib", "-lvendored_sqlite3")
    rules = {
        "app: main.c libopener.so libcounter.so": f"{gcc} $<",
        "libopener.so: opener.c libvendored_sqlite3.so": f"{gcc} -shared -fPIC $< -L. {opener}",
        "libcounter.so: counter.c libvendored_sqlite3.so": f"{gcc} -shared -fPIC $< -L. -lvendored_sqlite3",
        "libvendored_sqlite3.so:": f"{gcc} -shared {vendor} -Wl,--no-whole-archive,-Bsymbolic -lm",
    }
    sources = {
        "opener.c": """
            #include <sqlite3.h>
            sqlite3* open_trace(void) {
              sqlite3* trace;
              sqlite3_open(":memory:", &trace);
              sqlite3_exec(trace, "create table events (at); insert into events values (1), (2)", 0, 0, 0);
              return trace;
            }
        """,
        "counter.c": """
            #include <sqlite3.h>
            int count(sqlite3* trace) {
              sqlite3_stmt* query;
              if (sqlite3_prepare_v2(trace, "select count(*) from events", -1, &query, 0)) return -1;
              sqlite3_step(query);
              return sqlite3_column_int(query, 0);
            }
        """,
        "main.c": """
            #include <dlfcn.h>
            int main(void) {
              void* (*open_trace)(void) = dlsym(dlopen("$ORIGIN/libopener.so", RTLD_NOW), "open_trace");
              int (*count)(void*) = dlsym(dlopen("$ORIGIN/libcounter.so", RTLD_NOW), "count");
              return count(open_trace()) != 2;
            }
        """,
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="jemalloc")
def build_jemalloc_and_tcmalloc(variant: Variant) -> Trial:
    """facebook/rocksdb#6845: one database brings jemalloc and the other tcmalloc. Small libraries stand in for both.

    In a C program both come after glibc, and the first supplies only new and delete. jemalloc's delete calls free,
    which is glibc's. tcmalloc's pair is self-contained, so the other link order works.
    """
    lib = variant.debs("libjemalloc2", "libtcmalloc-minimal4").lib
    shared = f"{needs('g++')} -shared -fPIC $< -Wl,--no-as-needed,-rpath,{lib}"
    order = variant.pick("-lrocks -llevel", "-llevel -lrocks")
    rules = {
        "app: main.c librocks.so liblevel.so": f"{needs('gcc')} $< -L. '-Wl,--no-as-needed,-rpath,$$ORIGIN' {order}",
        "librocks.so: rocks.cpp": f"{shared} {lib}/libjemalloc.so.2",
        "liblevel.so: level.cpp": f"{shared} {lib}/libtcmalloc_minimal.so.4",
    }
    sources = {f"{name}.cpp": f"#include <string>\nstd::string {name}_path(100, '/');" for name in ("rocks", "level")}
    with_make(variant, rules, {"main.c": "int main(void) {}", **sources})
    return APP_IN_PLACE


def _plugin_with_logger(variant: Variant, name: str, arguments: str, host_links: str = "") -> None:
    """A host, and a plug-in that calls its own function `name`."""
    rules = {
        "app: main.c libplugin.so": f"{needs('gcc')} $< {host_links}",
        "libplugin.so: plugin.c log.c": f"{needs('gcc')} -shared -fPIC $^",
    }
    sources = {
        "main.c": RUNS_PLUGIN,
        "log.c": f"int logged; void {name}(const char* format, ...) {{ ++logged; }}",
        "plugin.c": f"""
            extern int logged;
            void {name}(const char*, ...);
            int start(void) {{ {name}({arguments}); return logged != 1; }}
        """,
    }
    with_make(variant, rules, sources)


@SCENARIOS.add(symptom=r"status -11\n", culprit="debug_message")
def build_samba_captures_plugin(variant: Variant) -> Trial:
    """libretro/blastem#36: the host has Samba loaded, whose debug_message takes the calls of a plug-in to its own."""
    lib = variant.debs("samba-libs", with_needs=True).lib
    folders = f"{lib}:{lib}/samba"
    samba = f"-Wl,--no-as-needed,-rpath-link,{folders} {lib}/libsmbconf.so.0"
    _plugin_with_logger(variant, variant.pick("debug_message", "core_message"), '"%d %d %d %d", 1, 2, 3, 4', samba)
    return Trial(["./app"], ["."], {"LD_LIBRARY_PATH": folders})


@SCENARIOS.add(symptom=r"status -11\n", culprit=r"libc\.so|glibc")
def build_glibc_captures_error(variant: Variant) -> Trial:
    """baresip/baresip#295: a plug-in names its logger error, and gets glibc's, which takes other arguments."""
    _plugin_with_logger(variant, variant.pick("error", "log_failure"), '"line %d of %d", 3, 9')
    return APP_IN_PLACE
