"""Public reports of clashes in C and C++ builds. Each docstring starts with its report."""

from collections.abc import Mapping
from pathlib import Path

from cases.scenario import ABORTS_OR_CRASHES, Scenarios, Trial, Variant
from support import TOOLCHAIN, call, needs, write, write_files
from support.files import as_bytes

SCENARIOS = Scenarios("Build trees, broken and repaired")
APP = Trial(["build/app"], ["build"])
APP_IN_PLACE = Trial(["./app"], ["."])
NINJA = "-GNinja"
RELEASE = "-DCMAKE_BUILD_TYPE=Release"
OPENS_PLUGIN = """
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  if (dlopen("$ORIGIN/libplugin.so", RTLD_NOW)) return 0;
  puts(dlerror());
  return 1;
}
"""


def compilers() -> dict[str, str]:
    return {"CC": needs("gcc"), "CXX": needs("g++"), "LDFLAGS": ""}


def with_cmake(variant: Variant, targets: str, sources: Mapping[str, str], *options: str) -> None:
    opening = b"cmake_minimum_required(VERSION 3.20)\nproject(case CXX)\nset(CMAKE_POSITION_INDEPENDENT_CODE ON)\n"
    write_files(variant.folder / "source", {"CMakeLists.txt": opening + as_bytes(targets), **sources})
    call("cmake", "-S", "source", "-B", "build", *options, cwd=variant.folder, env=compilers())
    call("cmake", "--build", "build", cwd=variant.folder)


def _meson(variant: Variant, language: str, targets: str, sources: Mapping[str, str]) -> None:
    write_files(variant.folder / "source", {"meson.build": f"project('case', '{language}')\n{targets}\n", **sources})
    call("meson", "setup", "build", "source", cwd=variant.folder, env=compilers())
    call("ninja", "-C", "build", cwd=variant.folder)


def with_make(variant: Variant, rules: Mapping[str, str], sources: Mapping[str, str]) -> None:
    makefile = "".join(f"{rule}\n\t{recipe} -o $@\n" for rule, recipe in rules.items())
    write_files(variant.folder, {"Makefile": makefile, **sources})
    call("make", cwd=variant.folder)


@SCENARIOS.add(symptom="statically and dynamically|defined more than once", culprit="solver_steps|[Aa]bseil|absl")
def build_abseil_flag_twice(variant: Variant) -> Trial:
    """ceres-solver/ceres-solver#1197: an archive that defines a flag goes into both a library and the program."""
    abseil = variant.debs("libabsl-dev", "libabsl20220623")
    targets = f"""
        find_package(absl REQUIRED)
        add_library(solver {variant.pick("STATIC", "SHARED")} solver.cpp)
        target_link_libraries(solver PUBLIC absl::flags)
        add_library(front SHARED front.cpp)
        target_link_libraries(front PRIVATE solver)
        add_executable(app main.cpp)
        target_link_libraries(app solver front)
    """
    sources = {
        "solver.cpp": """
            #include <absl/flags/flag.h>
            ABSL_FLAG(int, solver_steps, 0, "How many steps to take");
            int steps() { return absl::GetFlag(FLAGS_solver_steps); }
        """,
        "front.cpp": "int steps(); int front_steps() { return steps(); }",
        "main.cpp": "int steps(), front_steps(); int main() { return steps() != front_steps(); }",
    }
    with_cmake(variant, targets, sources, RELEASE, f"-DCMAKE_PREFIX_PATH={abseil.usr}")
    return APP


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="Eigen|aligned", least="warning")
def build_eigen_avx(variant: Variant) -> Trial:
    """borglab/gtsam#1436: only the library has -mavx2, so its Eigen allocates what the program's cannot free."""
    targets = f"""
        include_directories({variant.debs("libeigen3-dev").include}/eigen3)
        add_library(ones SHARED ones.cpp)
        target_compile_options(ones {variant.pick("PRIVATE", "PUBLIC")} -mavx2)
        add_executable(app main.cpp)
        target_link_libraries(app ones)
    """
    sources = {
        "ones.cpp": "#include <Eigen/Core>\nEigen::VectorXd ones(int size) { return Eigen::VectorXd::Ones(size); }",
        "main.cpp": """
            #include <Eigen/Core>
            Eigen::VectorXd ones(int size);
            int main() {
              double sum = 0;
              for (int size = 1; size <= 64; ++size) sum += ones(size)[0];
              return sum != 64;
            }
        """,
    }
    with_cmake(variant, targets, sources, NINJA, RELEASE)
    return APP


@SCENARIOS.add(symptom="statically and dynamically", culprit="gflags|flagfile", quick=True)
def build_gflags_static_and_shared(variant: Variant) -> Trial:
    """openmoq/moqx#516: the program has the static gflags, and its library the shared one."""
    gflags = variant.debs("libgflags-dev", "libgflags2.2")
    targets = f"""
        include_directories({gflags.include})
        add_library(options SHARED options.cpp)
        target_link_libraries(options PRIVATE {gflags.lib}/libgflags.so)
        add_executable(app main.cpp)
        target_link_libraries(app options {gflags.lib}/libgflags.{variant.pick("a", "so")})
    """
    sources = {
        "options.cpp": """
            #include <gflags/gflags.h>
            void parse(int count, char** words) { gflags::ParseCommandLineFlags(&count, &words, false); }
        """,
        "main.cpp": """
            #include <gflags/gflags.h>
            DEFINE_int32(retries, 0, "How often to try again");
            void parse(int, char**);
            int main(int count, char** words) { parse(count, words); return FLAGS_retries; }
        """,
    }
    with_cmake(variant, targets, sources)
    return APP


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="kernel_source", quick=True)
def build_global_plugins(variant: Variant) -> Trial:
    """openmm/openmm#2587: plug-ins that share an archive are opened globally, and its string is freed twice."""
    targets = """
        add_library(kernels STATIC kernels.cpp)
        add_library(cpu MODULE plugin.cpp)
        add_library(gpu MODULE plugin.cpp)
        target_link_libraries(cpu kernels)
        target_link_libraries(gpu kernels)
        add_executable(app main.cpp)
    """
    sources = {
        "kernels.cpp": "#include <string>\nstd::string kernel_source(4096, ' ');",
        "plugin.cpp": """
            #include <string>
            extern std::string kernel_source;
            extern "C" int length() { return kernel_source.size(); }
        """,
        "main.cpp": f"""
            #include <dlfcn.h>
            int main(int count, char** paths) {{
              for (int at = 1; at < count; ++at) {{
                if (!dlopen(paths[at], RTLD_LAZY | {variant.pick("RTLD_GLOBAL", "RTLD_LOCAL")})) return 1;
              }}
            }}
        """,
    }
    with_cmake(variant, targets, sources)
    return Trial(["build/app", "build/libgpu.so", "build/libcpu.so"], ["build"])


@SCENARIOS.add(symptom=r"status (-6|-11|1|hang)\n", culprit="json_object_(iter_next|get)")
def build_jansson_and_json_c(variant: Variant) -> Trial:
    """json-c/json-c#621: both projects define json_object_get. Only their later releases version their symbols."""
    if variant.broken:
        prefix = variant.store.conda("json-libraries", "json-c=0.13", "jansson<2.13")
        include, lib = prefix / "include", prefix / "lib"
    else:
        debs = variant.debs("libjansson-dev", "libjansson4", "libjson-c-dev", "libjson-c5")
        include, lib = debs.include, debs.lib
    shared = f"{needs('gcc')} -shared -fPIC -I{include} $< -L{lib} -Wl,-rpath,{lib}"
    rules = {
        "app: main.c libnumber.so libtable.so": f"{needs('gcc')} $< -L. -lnumber -ltable '-Wl,-rpath,$$ORIGIN'",
        "libnumber.so: number.c": f"{shared} {min(lib.glob('libjson-c.so.?'))}",
        "libtable.so: table.c": f"{shared} -ljansson",
    }
    sources = {
        "number.c": """
            #include <json-c/json.h>
            int number(void) { return json_object_get_int(json_object_get(json_tokener_parse("9"))); }
        """,
        "table.c": r"""
            #include <jansson.h>
            int table(void) {
              json_t* object = json_loads("{\"x\": 0, \"y\": 7}", 0, NULL);
              int keys = 0;
              for (void* key = json_object_iter(object); key; key = json_object_iter_next(object, key)) ++keys;
              return keys + json_integer_value(json_object_get(object, "y"));
            }
        """,
        "main.c": "int number(void), table(void); int main(void) { return number() != 9 || table() != 9; }",
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom="static TLS block", culprit="TLS|thread-local", least="warning", quick=True)
def build_jemalloc_plugin(variant: Variant) -> Trial:
    """jemalloc/jemalloc#937: jemalloc's static TLS fits at start-up, and not when a plug-in brings it later."""
    lib = variant.debs("libjemalloc2").lib
    jemalloc = f"-Wl,--no-as-needed,-rpath,{lib} {lib}/libjemalloc.so.2"
    rules = {
        "app: main.c libplugin.so": f"{needs('gcc')} $< {variant.pick('', jemalloc)}",
        "libplugin.so: plugin.c": f"{needs('gcc')} -shared -fPIC $< {jemalloc}",
    }
    plugin = "void* mallocx(unsigned long, int); void* make(void) { return mallocx(16, 0); }"
    with_make(variant, rules, {"main.c": OPENS_PLUGIN, "plugin.c": plugin})
    return APP_IN_PLACE


@SCENARIOS.add(symptom="Wrong JPEG library version", culprit="jpeg")
def build_jpeg_headers(variant: Variant) -> Trial:
    """uber-research/jpeg2dct#15: Debian's headers are of libjpeg 62, and conda's library is 80."""
    prefix = variant.store.conda("libjpeg", "--no-deps", "libjpeg-turbo")
    debian = variant.debs("libjpeg62-turbo-dev").include
    folders = variant.pick([debian, debian / "x86_64-linux-gnu"], [prefix / "include"])
    library = f"meson.get_compiler('c').find_library('jpeg', dirs: '{prefix}/lib')"
    targets = f"executable('app', 'main.c', c_args: {[f'-I{folder}' for folder in folders]}, dependencies: {library})"
    main = """
        #include <stdio.h>
        #include <jpeglib.h>
        int main(void) {
          struct jpeg_error_mgr on_error;
          struct jpeg_decompress_struct decoder = {.err = jpeg_std_error(&on_error)};
          jpeg_create_decompress(&decoder);
          jpeg_destroy_decompress(&decoder);
        }
    """
    _meson(variant, "c", targets, {"main.c": main})
    return APP


@SCENARIOS.add(symptom="undefined symbol", culprit="Json")
def build_old_string_abi_plugin(variant: Variant) -> Trial:
    """gsxab/YolactDeploymentORTCpp#2: a plug-in has the old std::string, and JsonCpp the new one."""
    jsoncpp = variant.debs("libjsoncpp-dev", "libjsoncpp25")
    targets = f"""
        add_library(plugin MODULE plugin.cpp)
        target_include_directories(plugin PRIVATE {jsoncpp.include}/jsoncpp)
        target_compile_definitions(plugin PRIVATE _GLIBCXX_USE_CXX11_ABI={variant.pick(0, 1)})
        target_link_libraries(plugin {jsoncpp.lib}/libjsoncpp.so)
        add_executable(app main.cpp)
    """
    plugin = (
        '#include <json/json.h>\nextern "C" int length() { return Json::Value(std::string("a")).asString().size(); }'
    )
    with_cmake(variant, targets, {"main.cpp": OPENS_PLUGIN, "plugin.cpp": plugin})
    return APP


@SCENARIOS.add(symptom="threads share a number", culprit="libgomp", quick=True)
def build_openmp_gcc_and_clang(variant: Variant) -> Trial:
    """easybuilders/easybuild-framework#4535: libomp starts the program's threads, and libgomp numbers them."""
    libomp = write(variant.folder.parent / "llvm/libomp.so", TOOLCHAIN / "lib/libomp.so")
    clang = f"{needs('clang')} --sysroot=/ -fopenmp -L{libomp.parent} -Wl,-rpath,{libomp.parent}"
    gcc = f"{needs('gcc')} -fopenmp"
    libgomp = call("gcc", "-print-file-name=libgomp.so").strip()
    rules = {
        "app: main.c libmark.so": f"{clang} $< -L. -lmark {variant.pick(libgomp, '')} '-Wl,-rpath,$$ORIGIN'",
        "libmark.so: mark.c": f"{variant.pick(gcc, clang)} -shared -fPIC $<",
    }
    sources = {
        "mark.c": """
            int omp_get_thread_num(void);
            void mark(char* present) { present[omp_get_thread_num()] = 1; }
            void mark_all(char* present) {
            #pragma omp parallel
              mark(present);
            }
        """,
        "main.c": """
            int puts(const char*);
            void mark(char*);
            int main(void) {
              char present[4] = {0};
            #pragma omp parallel num_threads(4)
              mark(present);
              if (present[0] && present[1] && present[2] && present[3]) return 0;
              puts("threads share a number");
              return 1;
            }
        """,
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom="File already exists in database", culprit=r"wire\.proto|wire_2eproto")
def build_protobuf_host_and_plugin(variant: Variant) -> Trial:
    """protocolbuffers/protobuf#1489: one generated file is in both a program and its plug-in."""
    protobuf = variant.debs("libprotobuf-dev", "libprotobuf32", "libprotoc32", "protobuf-compiler")
    source = write(variant.folder / "source/wire.proto", 'syntax = "proto3"; message Note { string body = 1; }').parent
    call(protobuf.usr / "bin/protoc", "--cpp_out=.", "wire.proto", cwd=source, env={"LD_LIBRARY_PATH": protobuf.lib})
    targets = f"""
        include_directories({protobuf.include})
        add_library(wire {variant.pick("STATIC", "SHARED")} wire.pb.cc)
        target_link_libraries(wire PUBLIC {protobuf.lib}/libprotobuf.so)
        add_library(plugin MODULE plugin.cpp)
        target_link_libraries(plugin wire)
        add_executable(app main.cpp)
        target_link_libraries(app wire)
    """
    sources = {
        "plugin.cpp": '#include "wire.pb.h"\nextern "C" int length() { return Note().ByteSizeLong(); }',
        "main.cpp": """
            #include <dlfcn.h>
            #include "wire.pb.h"
            int main() {
              auto length = reinterpret_cast<int (*)()>(dlsym(dlopen("$ORIGIN/libplugin.so", RTLD_NOW), "length"));
              return Note().ByteSizeLong() != length();
            }
        """,
    }
    with_cmake(variant, targets, sources, NINJA)
    return APP


@SCENARIOS.add(symptom="already registered", culprit="Status|pybind11")
def build_pybind11_same_type(variant: Variant) -> Trial:
    """open-dynamic-robot-initiative/robot_interfaces#28: two modules bind one C++ type, and not module-locally."""
    include = variant.debs("pybind11-dev", "libpython3.11-dev").include
    targets = f"""
        set(CMAKE_CXX_VISIBILITY_PRESET hidden)
        include_directories({include} {include}/python3.11)
        foreach(module left right)
          add_library(${{module}} MODULE bindings.cpp)
          target_compile_definitions(${{module}} PRIVATE MODULE=${{module}})
          set_target_properties(${{module}} PROPERTIES PREFIX "" SUFFIX .cpython-311-x86_64-linux-gnu.so)
        endforeach()
    """
    bindings = f"""
        #include <pybind11/pybind11.h>
        namespace py = pybind11;
        struct Status {{ bool is_ready = false; }};
        PYBIND11_MODULE(MODULE, module) {{
          py::class_<Status>(module, "Status"{variant.pick("", ", py::module_local()")}).def(py::init<>());
        }}
    """
    with_cmake(variant, targets, {"bindings.cpp": bindings})
    return Trial(["env", "PYTHONPATH=build", Path("/usr/bin/python3"), "-c", "import left, right"], ["build"])


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="Record", quick=True)
def build_same_class_twice(variant: Variant) -> Trial:
    """google/sanitizers#1109: two libraries each have a class Record, with different members."""
    counter = """
        struct Record { Record(); ~Record(); int size() const; int count; };
        Record::Record() : count(1) {}
        Record::~Record() {}
        int Record::size() const { return count; }
        int counted() { return Record().size(); }
    """
    sources = {
        "texts.cpp": """
            #include <string>
            struct Record { Record(); ~Record(); int size() const; std::string lines[8]; };
            Record::Record() { for (std::string& line : lines) line.resize(64); }
            Record::~Record() {}
            int Record::size() const { return lines[7].size(); }
            int measured() { return Record().size(); }
        """,
        "counter.cpp": counter.replace("Record", variant.pick("Record", "CountRecord")),
        "main.cpp": "int measured(), counted(); int main() { return measured() != 64 || counted() != 1; }",
    }
    libraries = "[shared_library('texts', 'texts.cpp'), shared_library('counter', 'counter.cpp')]"
    _meson(variant, "cpp", f"executable('app', 'main.cpp', link_with: {libraries})", sources)
    return APP


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="table")
def build_static_member_twice(variant: Variant) -> Trial:
    """ROCm/rocm-libraries#1862: two libraries compile one file that defines a static map. Making it inline mends it."""
    kind = "const std::unordered_map<std::string, int>"
    rows = "{" + ", ".join(f'{{"op{number}", {number}}}' for number in range(200)) + "}"
    member = variant.pick(f"static {kind} table", f"static inline {kind} table = {rows}")
    targets = """
        add_library(rows SHARED rows.cpp device.cpp)
        add_library(columns SHARED columns.cpp device.cpp)
        add_executable(app main.cpp)
        target_link_libraries(app rows columns)
    """
    user = '#include "device.hpp"\nint {}() {{ return Device::table.at("op7"); }}'
    sources = {
        "device.hpp": f"#include <string>\n#include <unordered_map>\nstruct Device {{ {member}; }};",
        "device.cpp": variant.pick(f'#include "device.hpp"\n{kind} Device::table = {rows};', ""),
        **{f"{name}.cpp": user.format(name) for name in ("rows", "columns")},
        "main.cpp": "int rows(), columns(); int main() { return rows() != columns(); }",
    }
    with_cmake(variant, targets, sources, RELEASE)
    return APP


@SCENARIOS.add(symptom=r"status (-6|-11|hang)\n", culprit="spdlog")
def build_two_spdlogs(variant: Variant) -> Trial:
    """gabime/spdlog#1721, DOI-USGS/usgscsm#508: a library's header-only spdlog binds to the program's newer one."""
    new = variant.debs("libspdlog-dev", "libspdlog1.10", "libfmt-dev", "libfmt9")
    targets = f"""
        add_library(camera SHARED camera.cpp)
        target_include_directories(camera PRIVATE {variant.store.conda("spdlog", "--no-deps", "spdlog=0.11.0")}/include)
        set_target_properties(camera PROPERTIES CXX_VISIBILITY_PRESET {variant.pick("default", "hidden")})
        add_executable(app main.cpp)
        target_include_directories(app PRIVATE {new.include})
        target_compile_definitions(app PRIVATE SPDLOG_COMPILED_LIB SPDLOG_FMT_EXTERNAL SPDLOG_SHARED_LIB)
        target_link_libraries(app {new.lib}/libspdlog.so {new.lib}/libfmt.so camera)
    """
    sources = {
        "camera.cpp": """
            #include <spdlog/spdlog.h>
            #include <spdlog/sinks/stdout_sinks.h>
            [[gnu::visibility("default")]] void focus() {
              spdlog::stdout_logger_mt("camera")->info("at {} mm", 50);
              spdlog::get("camera")->flush();
            }
        """,
        "main.cpp": """
            #include <spdlog/spdlog.h>
            void focus();
            int main() { spdlog::info("start"); focus(); spdlog::info("end"); }
        """,
    }
    with_cmake(variant, targets, sources, NINJA)
    return APP


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="_Unwind_|libunwind", least="warning")
def build_two_unwinders(variant: Variant) -> Trial:
    """eProsima/Fast-DDS#6330: libstdc++ unwinds with libunwind, while glibc ends a thread with libgcc_s."""
    targets = f"""
        add_executable(app main.cpp)
        target_link_libraries(app {variant.pick("", "gcc_s")} {variant.debs("libunwind8").lib}/libunwind.so.8)
    """
    main = """
        #include <pthread.h>
        extern "C" int unw_backtrace(void**, int);
        static int open_scopes;
        struct Scope { Scope() { ++open_scopes; } ~Scope() { --open_scopes; } };
        int main() {
          void* caller;
          unw_backtrace(&caller, 1);
          pthread_t thread;
          pthread_create(&thread, nullptr, [](void*) -> void* { Scope scope; pthread_exit(nullptr); }, nullptr);
          pthread_join(thread, nullptr);
          return open_scopes;
        }
    """
    with_cmake(variant, targets, {"main.cpp": main})
    return APP
