"""Database and language packages in conda and Debian environments. Each docstring starts with its report."""

from pathlib import Path

from cases.scenario import ABORTS_OR_CRASHES, Scenarios, Trial, Variant
from cases.store import AN_HOUR
from cases.systems import conda_with_wheels, debian_venv, python_job
from support import call, elf

SCENARIOS = Scenarios("conda and Debian environments, broken and repaired")


@SCENARIOS.add(symptom=r"status -11\n", culprit="socketify")
def conda_socketify_then_duckdb(variant: Variant) -> Trial:
    """duckdb/duckdb#12541: the shared libstdc++ adopts the unique facet ids of the static one in socketify.

    DuckDB then writes a number to a stream, and gets another facet. This needs GCC 13's libstdc++: Debian 12's works.
    """
    wheels = ["socketify==0.0.27", "duckdb==1.0.0", "cffi==2.1.1"]
    prefix = conda_with_wheels(variant, "socketify", ["python=3.11", "libstdcxx-ng=13.2"], wheels)
    code = f"""
        import {variant.pick("socketify, duckdb", "duckdb, socketify")}
        assert duckdb.sql("select 1").fetchall() == [(1,)]
    """
    return python_job(variant, prefix, code)


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="redisReader|libhiredis")
def debian_hiredis_host_hiredis_wheel(variant: Variant) -> Trial:
    """redis/hiredis-py#156: a host with its own hiredis embeds Python, and takes the calls of the wheel to its copy.

    The next release is linked with -Bsymbolic.
    """
    debs = variant.debs("libhiredis0.14", "libpython3.11", "libpython3.11-dev", with_needs=True)
    venv = debian_venv(variant, f"hiredis=={variant.pick('2.2.1', '2.2.2')}")
    site = venv / "lib/python3.11/site-packages"
    source = rf"""
        #include <Python.h>
        void* redisReaderCreate(void);
        int main(void) {{
          Py_Initialize();
          return !redisReaderCreate() || PyRun_SimpleString(
              "import site; site.addsitedir('{site}')\n"
              "import hiredis\n"
              "reader = hiredis.Reader()\n"
              "reader.feed(b'*2\\r\\n:1\\r\\n$-1\\r\\n')\n"
              "assert reader.gets() == [1, None]\n");
        }}
    """
    flags = [f"-I{debs.include}", f"-I{debs.include}/python3.11"]
    flags += [f"{debs.lib}/libhiredis.so.0.14", f"{debs.lib}/libpython3.11.so.1.0"]
    host = elf.executable(variant.folder / "host", source, flags=flags)
    return Trial(["env", "PYTHONHOME=/usr", host], [host, venv], {"LD_LIBRARY_PATH": debs.lib})


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="tcmalloc")
def debian_tcmalloc_module_then_spacy(variant: Variant) -> Trial:
    """explosion/spaCy#938: a module brings tcmalloc and libstdc++, which binds to tcmalloc's new and delete.

    A later module gets glibc's memory from libstdc++'s new, whose sized delete then hands it to tcmalloc. With these
    releases that module is the NumPy that spaCy imports.
    """
    lib = variant.debs("libtcmalloc-minimal4").lib
    venv = debian_venv(variant, "spacy==3.8.7", "numpy==2.4.6", "click==8.1.8", "typer==0.12.5")
    module = venv / "lib/python3.11/site-packages/counters.so"
    elf.extension(module, needs=[lib / "libtcmalloc_minimal.so.4"], runpath=str(lib))
    code = f"""
        import {variant.pick("counters, spacy", "spacy, counters")}
        assert len(spacy.blank("en")("A short test.")) == 4
    """
    return python_job(variant, venv, code)


@SCENARIOS.add(symptom=r"init_index\(\): incompatible function arguments", culprit="hnswlib")
def conda_hnswlib_over_chroma_wheel(variant: Variant) -> Trial:
    """chroma-core/chroma#1129: hnswlib overwrites the module of Chroma's fork, and lacks its persistent indexes.

    The report has both from PyPI, where hnswlib has no wheel.
    """
    specs = ["python=3.10", "numpy=1.26", "pip"]
    wheel = "chroma-hnswlib==0.7.3"

    def fill(prefix: Path) -> None:
        variant.store.micromamba("create", prefix, *specs)
        call(prefix / "bin/python", "-m", "pip", "install", "--no-cache-dir", wheel, timeout=AN_HOUR)
        if variant.broken:
            variant.store.micromamba("install", prefix, *specs, "hnswlib=0.8.0")

    code = """
        import hnswlib
        hnswlib.Index("l2", 3).init_index(max_elements=10, is_persistent_index=True, persistence_location=".")
    """
    return python_job(variant, variant.store.folder("hnswlib", [specs, wheel, variant.broken], fill), code)


@SCENARIOS.add(symptom=r"OPENSSL_3\.2\.0' not found", culprit=r"OPENSSL_3\.2|libssl\.so\.3")
def debian_ssl_then_mysql_connector(variant: Variant) -> Trial:
    """No report: the wheel's OpenSSL keeps its SONAME, and Debian's, which ssl has loaded, is too old to replace it.

    mysql.connector hides the error, and falls back to pure Python.
    """
    venv = debian_venv(variant, f"mysql-connector-python=={variant.pick('26.10.0', '9.5.0')}")
    return python_job(variant, venv, "import ssl\nimport _mysql_connector\n")
