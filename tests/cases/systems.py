"""Public reports of clashes with conda's or a system's libraries. Each docstring starts with its report."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from cases.scenario import ABORTS_OR_CRASHES, Scenarios, Trial, Variant
from cases.store import AN_HOUR
from support import call, elf, needs, write

SCENARIOS = Scenarios("conda and Debian environments, broken and repaired")
DEBIAN_PYTHON = "/usr/bin/python3"


def conda_with_wheels(variant: Variant, name: str, specs: Sequence[str], wheels: Sequence[str]) -> Path:
    def fill(prefix: Path) -> None:
        variant.store.micromamba("create", prefix, "pip", *specs)
        call(prefix / "bin/python", "-m", "pip", "install", "--no-cache-dir", *wheels, timeout=AN_HOUR)

    return variant.store.folder(name, [specs, wheels], fill)


def debian_venv(variant: Variant, *options: str) -> Path:
    """Sees Debian's own packages, and has the wheels that `options` name."""
    venv = variant.folder / "venv"
    call(DEBIAN_PYTHON, "-m", "venv", "--without-pip", "--system-site-packages", venv)
    variant.store.uv("pip", "install", "--python", venv / "bin/python", "--only-binary=:all:", *options)
    return venv


def python_job(variant: Variant, prefix: Path, code: str, **variables: Path) -> Trial:
    job = write(variant.folder / "job.py", code)
    return Trial([prefix / "bin/python", job], [prefix, "--source", job], variables)


@SCENARIOS.add(symptom="static TLS block", culprit="static TLS")
def aarch64_static_tls(variant: Variant) -> Trial:
    """scikit-learn/scikit-learn#28362: six imports use up glibc 2.17's static TLS. Red Hat's 2.28 holds some back."""
    pins = ["cffi==2.1.1", "cloudpickle==3.1.3", "cryptography==42.0.8", "grpcio==1.62.1", "joblib==1.6.0"]
    pins += ["numpy==1.26.4", "pyarrow==16.1.0", "pycparser==3.12", "scikit-learn==1.3.2", "scipy==1.11.4"]
    pins += ["threadpoolctl==3.8.0", "tokenizers==0.15.2"]

    def fill(prefix: Path) -> None:
        variant.store.micromamba("create", prefix, "--platform", "linux-aarch64", "python=3.11")
        place = [f"--python={sys.executable}", f"--target={prefix}/lib/python3.11/site-packages"]
        platform = ["--python-version=3.11", "--python-platform=aarch64-manylinux2014"]
        variant.store.uv("pip", "install", "--no-deps", *place, *platform, *pins)

    glibc = variant.store.conda("aarch64-glibc", f"sysroot_linux-aarch64={variant.pick('2.17', '2.28')}")
    root = shutil.copytree(glibc / "aarch64-conda-linux-gnu/sysroot", variant.folder / "root", symlinks=True)
    python = shutil.copytree(variant.store.folder("aarch64-python", pins, fill), root / "opt/python", symlinks=True)
    code = "import tokenizers, grpc, cryptography.x509, pyarrow.flight, scipy.stats, sklearn"
    emulator = ["env", "-u", "OPENBLAS_CORETYPE", needs("qemu-aarch64"), "-L", os.fspath(root)]
    return Trial([*emulator, python / "bin/python3.11", "-c", code], ["dir:root", "--select=static-tls-exhaustion"])


@SCENARIOS.add(symptom=r"OPENSSL_3[.\d]*' not found", culprit="OPENSSL_3")
def conda_embedded_python_openssl(variant: Variant) -> Trial:
    """QuantConnect/Lean#8895: a host has the system's OpenSSL loaded, and embeds a Python that needs a newer one."""
    prefix = variant.store.conda("embedded-python", "python=3.11", "openssl>=3.3")
    crypto = variant.pick(Path("/usr/lib/x86_64-linux-gnu"), prefix / "lib")
    source = """
        #include <Python.h>
        unsigned long OpenSSL_version_num(void);
        int main(void) {
          Py_Initialize();
          return !OpenSSL_version_num() || PyRun_SimpleString("import ssl");
        }
    """
    flags = [f"-I{prefix}/include/python3.11", f"{crypto}/libcrypto.so.3", f"{prefix}/lib/libpython3.11.so.1.0"]
    host = elf.executable(variant.folder / "host", source, runpath=f"{crypto}:{prefix}/lib", flags=flags)
    return Trial(["env", f"PYTHONHOME={prefix}", host], [host, prefix])


@SCENARIOS.add(symptom="HDF5 library version mismatched", culprit="hdf5|HDF5")
def conda_hdf5_later_than_h5py(variant: Variant) -> Trial:
    """h5py/h5py#1898: HDF5 aborts when h5py was built for another release, even one with the same SONAME."""
    specs = ["python=3.8", "h5py=2.10", "hdf5=1.10.5", "numpy=1.19", "openssl=1.1"]

    def fill(prefix: Path) -> None:
        variant.store.micromamba("create", prefix, *specs)
        if variant.broken:
            variant.store.micromamba("remove", prefix, "--force", "hdf5")
            variant.store.micromamba("install", prefix, "--no-deps", "hdf5=1.10.6")

    prefix = variant.store.folder("h5py", [specs, variant.broken], fill)
    return Trial([prefix / "bin/python", "-c", "import h5py; h5py.File('empty.h5', 'w').close()"], [prefix])


@SCENARIOS.add(symptom=r"status -11\n", culprit="libarcher")
def conda_mkl_pip_mxnet(variant: Variant) -> Trial:
    """apache/mxnet#8532's packages, which crash in another way than reported.

    NumPy starts conda's libomp, which opens libarcher.so, whose exported libstdc++ breaks the next C++ library.
    """
    specs = ["python=3.7", "numpy", "requests", "libblas=*=*mkl", "mkl=2020", "llvm-openmp=10"]
    prefix = conda_with_wheels(variant, "mkl-mxnet", specs, ["--no-deps", "mxnet-mkl==1.1.0"])
    code = f"""
        import {variant.pick("numpy", "mxnet, numpy")}
        numpy.ones((600, 600)) @ numpy.ones((600, 600))
        from mxnet import nd
        nd.dot(nd.ones((600, 600)), nd.ones((600, 600))).asnumpy()
    """
    return python_job(variant, prefix, code)


@SCENARIOS.add(symptom="GLIBCXX_3.4.30' not found|no attribute 'glGetError", culprit="GLIBCXX_3.4.30", least="warning")
def conda_old_conda_libstdcxx(variant: Variant) -> Trial:
    """oneThousand1000/Portrait3D#6: PyOpenGL opens the system's Mesa, for which conda's libstdc++ is too old."""
    specs = ["python=3.9", "scipy=1.7", f"libstdcxx-ng={variant.pick('11.2', '13.2')}"]
    code = """
        import os
        os.environ["PYOPENGL_PLATFORM"] = "osmesa"
        import scipy.spatial
        from OpenGL import GL, osmesa
    """
    prefix = conda_with_wheels(variant, "opengl", specs, ["PyOpenGL==3.1.7"])
    return python_job(variant, prefix, code, LD_LIBRARY_PATH=variant.debs("libosmesa6", with_needs=True).lib)


@SCENARIOS.add(symptom=r"(GLIBCXX|CXXABI)_[.\d]*' not found", culprit="(GLIBCXX|CXXABI)_")
def conda_pyqt_loads_system_libstdcxx(variant: Variant) -> Trial:
    """mantidproject/mantidimaging#1228: a PyQt5 wheel loads the system's libstdc++, too old for conda's SciPy."""
    prefix = conda_with_wheels(variant, "pyqt", ["python=3.11", "scipy=1.17"], ["PyQt5==5.15.6", "PyQt5-Qt5==5.15.2"])
    variables = {} if variant.broken else {"LD_LIBRARY_PATH": prefix / "lib"}
    return Trial([prefix / "bin/python", "-c", "import PyQt5.QtCore, scipy.interpolate"], [prefix], variables)


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="libproj|osgeo::proj")
def debian_spatialite_then_fiona(variant: Variant) -> Trial:
    """Toblerity/Fiona#1161: SQLite opens SpatiaLite globally, and Debian's PROJ captures the one in Fiona's wheel."""
    spatialite = variant.debs("libsqlite3-mod-spatialite", with_needs=True)
    code = f"""
        import {variant.pick("sqlite3", "fiona, sqlite3")}
        connection = sqlite3.connect(":memory:")
        connection.enable_load_extension(True)
        connection.load_extension("mod_spatialite")
        import fiona
    """
    venv = debian_venv(variant, "fiona==1.8.22", "setuptools==69.5.1")
    return python_job(variant, venv, code, LD_LIBRARY_PATH=spatialite.lib)


@SCENARIOS.add(symptom="libxml2 library version mismatch", culprit="xmlsec.*(lxml|libxml2)|lxml.*xmlsec", quick=True)
def debian_xmlsec_wheel_debian_lxml(variant: Variant) -> Trial:
    """xmlsec/python-xmlsec#316: the wheel has its own libxml2, and refuses an lxml that uses Debian's."""
    lxml = variant.debs("python3-lxml", with_needs=True)
    venv = debian_venv(variant, "--no-deps", "xmlsec==1.3.14", *variant.pick([], ["lxml==5.2.1"]))
    write(venv / "lib/python3.11/site-packages/debian.pth", f"{lxml.usr}/lib/python3/dist-packages\n")
    return Trial([venv / "bin/python", "-c", "import xmlsec"], [venv], {"LD_LIBRARY_PATH": lxml.lib})
