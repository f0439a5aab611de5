"""Builds that link numerical libraries, and one that links SQLite. Each docstring starts with its report."""

from cases.build_trees import APP_IN_PLACE, with_make
from cases.scenario import ABORTS_OR_CRASHES, Scenarios, Trial, Variant
from support import call, elf, needs, write

SCENARIOS = Scenarios("Build trees, broken and repaired")
BESIDE = "-L. '-Wl,-rpath,$$ORIGIN'"


@SCENARIOS.add(symptom="called before MPI_INIT", culprit="mpiseq|libmpi_mpifh|MPI_Init|mpi_bcast_")
def build_stub_mpi_beside_real(variant: Variant) -> Trial:
    """cgg-bern/AlgoHex#9: sequential MUMPS's stub takes MPI_Init, and a real MPI takes its Fortran calls."""
    mumps = variant.debs("libmumps-seq-5.5", "libopenmpi3", "libmumps-headers-dev", with_needs=True)
    folders = f"{mumps.lib}:{mumps.lib}/lapack"
    mpi = variant.pick("-Wl,--no-as-needed -l:libmpi_mpifh.so.40", "")
    libraries = f"-L{mumps.lib} {mpi} -l:libdmumps_seq-5.5.so -l:libmpiseq_seq-5.5.so -Wl,-rpath-link,{folders}"
    source = """
        #include <dmumps_c.h>
        int MPI_Init(int*, char***);
        int main(int count, char** words) {
          MPI_Init(&count, &words);
          DMUMPS_STRUC_C solver = {.job = -1, .par = 1, .comm_fortran = -987654};
          dmumps_c(&solver);
          return solver.infog[0];
        }
    """
    with_make(variant, {"app: main.c": f"{needs('gcc')} -I{mumps.include} $< {libraries}"}, {"main.c": source})
    return Trial(["./app"], ["."], {"LD_LIBRARY_PATH": folders})


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="METIS_NodeND|libmetis")
def build_metis_of_two_widths(variant: Variant) -> Trial:
    """JuliaPackaging/Yggdrasil#14746: two solvers link METIS with 32-bit and 64-bit indices, under the same names.

    Small libraries stand in for all four. Symbol versions mend it.
    """
    gcc, rules = f"{needs('gcc')} -shared -fPIC", {}
    rules["app: main.c libsolver32.so libsolver64.so"] = f"{needs('gcc')} $< {BESIDE} -lsolver32 -lsolver64"
    for bits in 32, 64:
        versions = variant.pick("", "-Wl,--default-symver")
        rules[f"libmetis{bits}.so: metis.c"] = f"{gcc} -Didx_t=int{bits}_t $< -Wl,-soname,$@ {versions}"
        rules[f"libsolver{bits}.so: solver.c libmetis{bits}.so"] = (
            f"{gcc} -Didx_t=int{bits}_t -Dsolve=solve{bits} $< {BESIDE} -lmetis{bits}"
        )
    sources = {
        "metis.c": """
            #include <stdint.h>
            void METIS_NodeND(const idx_t* count, idx_t* order) {
              for (idx_t i = 0; i < *count; i++) order[i] = *count - 1 - i;
            }
        """,
        "solver.c": """
            #include <stdint.h>
            void METIS_NodeND(const idx_t*, idx_t*);
            int solve(void) {
              idx_t count = 4, order[4] = {0};
              METIS_NodeND(&count, order);
              return order[0] == 3;
            }
        """,
        "main.c": "int solve32(void), solve64(void); int main(void) { return !solve32() || !solve64(); }",
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="libopenblas|OpenBLAS")
def build_openblas_of_two_widths(variant: Variant) -> Trial:
    """OpenMathLib/OpenBLAS#5934: the 64-bit build renames only its interface, and runs the other's internals."""
    lib = variant.store.conda("openblas", "libopenblas=0.3.30=pthreads*", "libopenblas-ilp64=0.3.30=pthreads*") / "lib"
    source = """
        void dgesv_(int*, int*, double*, int*, int*, double*, int*, int*);
        void SOLVE(INDEX*, INDEX*, double*, INDEX*, INDEX*, double*, INDEX*, INDEX*);
        int main(void) {
          double a[] = {2}, b[] = {4}, c[] = {1, 3, 2, 4}, d[] = {5, 11};
          int one = 1, pivot, problem;
          dgesv_(&one, &one, a, &one, &pivot, b, &one, &problem);
          INDEX rows = 2, columns = 1, pivots[2] = {0}, status;
          SOLVE(&rows, &columns, c, &rows, pivots, d, &rows, &status);
          return pivots[0] != 2;
        }
    """
    second = variant.pick(f"-DINDEX=long -DSOLVE=dgesv_64_ {lib}/libopenblas64_.so.0", "-DINDEX=int -DSOLVE=dgesv_")
    recipe = f"{needs('gcc')} $< {lib}/libopenblas.so.0 {second} -Wl,-rpath,{lib}"
    with_make(variant, {"app: main.c": recipe}, {"main.c": source})
    return APP_IN_PLACE


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="N_V|(?i:sundials)")
def build_sundials_of_two_releases(variant: Variant) -> Trial:
    """Cantera/cantera#602: the vectors come from an older SUNDIALS than the solver, which misreads their methods."""
    solver = variant.store.conda("sundials", "sundials=5.8")
    vectors = variant.store.conda("sundials", "--no-deps", "sundials=3.2") if variant.broken else solver
    source = """
        #include <cvodes/cvodes.h>
        #include <nvector/nvector_serial.h>
        static int decay(double time, N_Vector y, N_Vector rate, void* data) { N_VScale(-1, y, rate); return 0; }
        int main(void) {
          N_Vector y = N_VNew_Serial(1);
          N_VConst(1, y);
          return CVodeInit(CVodeCreate(CV_ADAMS), decay, 0, y);
        }
    """
    libraries = f"{vectors}/lib/libsundials_nvecserial.so {solver}/lib/libsundials_cvodes.so"
    recipe = f"{needs('gcc')} -I{solver}/include $< {libraries} -Wl,-rpath,{vectors}/lib:{solver}/lib"
    with_make(variant, {"app: main.c": recipe}, {"main.c": source})
    return APP_IN_PLACE


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="sqlite3_|SQLite")
def build_rust_exports_part_of_sqlite(variant: Variant) -> Trial:
    """tonhowtf/omniget#328: a program exports those functions of its static SQLite that a web library needs.

    The system's SQLite is then never initialized, and a plug-in's other calls go to it. GNU ld would export them all.
    """
    rust = variant.store.conda("rust", "rust=1.85")
    system = "/usr/lib/x86_64-linux-gnu"
    static = variant.debs("libsqlite3-dev")
    flags = [f"-I{static.include}", f"{system}/libsqlite3.so.0"]
    web = """
        #include <sqlite3.h>
        int open_cookies(void) {
          sqlite3* jar;
          sqlite3_stmt* query;
          return sqlite3_initialize() || sqlite3_open(":memory:", &jar) ||
                 sqlite3_prepare_v2(jar, "select 1", -1, &query, 0);
        }
    """
    plugin = """
        #include <sqlite3.h>
        int start(void) {
          sqlite3* sessions;
          sqlite3_stmt* query;
          return sqlite3_open(":memory:", &sessions) || sqlite3_prepare_v2(sessions, "select ?", -1, &query, 0) ||
                 sqlite3_bind_blob(query, 1, "key", 3, SQLITE_TRANSIENT);
        }
    """
    target = variant.folder / "target"
    elf.shared(target / "libweb.so", web, flags=flags)
    elf.shared(target / "libplugin.so", plugin, flags=flags)
    main = """
        use std::ffi::c_char;
        #[link(name = "sqlite3", kind = "static")]
        extern "C" { fn sqlite3_open(name: *const c_char, database: &mut usize) -> i32; }
        #[link(name = "web")]
        extern "C" { fn open_cookies() -> i32; }
        extern "C" {
            fn dlopen(name: *const c_char, mode: i32) -> usize;
            fn dlsym(library: usize, name: *const c_char) -> extern "C" fn() -> i32;
        }
        fn main() {
            unsafe {
                assert_eq!(sqlite3_open(c":memory:".as_ptr(), &mut 0), 0);
                assert_eq!(open_cookies(), 0);
                assert_eq!(dlsym(dlopen(c"$ORIGIN/libplugin.so".as_ptr(), 2), c"start".as_ptr())(), 0);
            }
        }
    """
    write(variant.folder / "main.rs", main)
    link = f"-Clink-args=-fuse-ld=lld -Wl,-rpath,$ORIGIN{variant.pick('', ',--exclude-libs,ALL')}"
    options = [f"-Clinker={needs('gcc')}", "--edition=2021", "--out-dir=target", "--crate-name=app", link]
    call(rust / "bin/rustc", *options, "-Ltarget", f"-L{static.lib}", "-lm", "main.rs", cwd=variant.folder)
    return Trial(["target/app"], ["target"])
