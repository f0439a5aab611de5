"""Wheels installed into conda and Debian environments. Each docstring starts with its report."""

from pathlib import Path

from cases.scenario import ABORTS_OR_CRASHES, Scenarios, Trial, Variant
from cases.systems import conda_with_wheels, debian_venv, python_job
from support import elf, write

SCENARIOS = Scenarios("conda and Debian environments, broken and repaired")


@SCENARIOS.add(symptom=r"did not match C\+\+ signature", culprit="boost_python")
def conda_rdkit_pip_cdpkit(variant: Variant) -> Trial:
    """molinfo-vienna/CDPKit#19: conda's Boost.Python has the SONAME of the wheel's, and the other std::string."""
    specs = ["python=3.11", "rdkit=2024.03.5", "libboost-python=1.84", "numpy<2"]
    prefix = conda_with_wheels(variant, "cdpkit", specs, ["--no-deps", f"cdpkit=={variant.pick('1.1.1', '1.2.2')}"])
    write(variant.folder / "ethanol.smi", "CCO\n")
    code = """
        import rdkit.Chem
        import CDPL.Chem
        CDPL.Chem.MoleculeReader("ethanol.smi")
    """
    return python_job(variant, prefix, code)


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="fftw|FFTW")
def conda_mkl_pip_pycbc(variant: Variant) -> Trial:
    """gwastro/pycbc#4052: NumPy's MKL is global and has FFTW's names, so FFTW runs a plan that MKL has made.

    The report has conda's PyCBC, and this the wheel. The later release opens FFTW with RTLD_DEEPBIND.
    """
    specs = ["python=3.9", "fftw", "libblas=*=*mkl", "mkl=2022", "numpy=1.22", "scipy=1.8", "setuptools<66"]
    wheels = [f"pycbc=={variant.pick('2.0.2', '2.0.5')}", "lalsuite==7.5", "decorator==5.3.2", "h5py==3.7.0"]
    wheels += ["mako==1.3.12", "markupsafe==3.0.4", "python-dateutil==3.0.0", "six==1.17.0"]
    code = """
        import numpy
        from pycbc import fft, types
        spectrum = types.zeros(32, dtype=numpy.complex64)
        fft.fft(types.Array(numpy.ones(32, dtype=numpy.complex64)), spectrum)
        assert spectrum[0] == 32
    """
    return python_job(variant, conda_with_wheels(variant, "pycbc", specs, ["--no-deps", *wheels]), code)


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="geos|GEOS")
def debian_cartopy_shapely_wheel(variant: Variant) -> Trial:
    """shapely/shapely#1187: Cartopy hands geometries from the GEOS of Shapely's wheel to Debian's GEOS."""
    cartopy = variant.debs("python3-cartopy", with_needs=True)
    venv = debian_venv(variant, "--no-deps", "numpy==1.24.4", *variant.pick(["shapely==2.1.1"], []))
    write(venv / "lib/python3.11/site-packages/debian.pth", f"{cartopy.usr}/lib/python3/dist-packages\n")
    code = """
        import shapely.geometry
        import cartopy.crs
        line = shapely.geometry.LineString([(-60, 10), (0, 40), (70, 20)])
        assert cartopy.crs.Robinson().project_geometry(line, cartopy.crs.PlateCarree()).length > 1e7
    """
    return python_job(variant, venv, code, LD_LIBRARY_PATH=cartopy.lib, PROJ_DATA=cartopy.usr / "share/proj")


@SCENARIOS.add(symptom=r"status -11\n", culprit="PROJ_LIB|libproj", least="warning")
def conda_old_proj_data_pyproj_wheel(variant: Variant) -> Trial:
    """pyproj4/pyproj#368: activation points PROJ_LIB at conda's PROJ 5 data, and the wheel's PROJ 6.1 crashes on it."""
    specs = ["python=3.7", variant.pick("proj4=5.2.0", "proj4=6.1.0")]
    prefix = conda_with_wheels(variant, "pyproj", specs, ["--no-deps", "pyproj==2.2.1"])
    return python_job(variant, prefix, "import pyproj\npyproj.CRS(init='epsg:4326')", PROJ_LIB=prefix / "share/proj")


@SCENARIOS.add(symptom="undefined symbol: sqlite3_deserialize", culprit="libsqlite3|sqlite3_(de)?serialize")
def conda_old_sqlite_over_libsqlite(variant: Variant) -> Trial:
    """mindverse/Second-Me#161: an sqlite from before libsqlite was split off overwrites the library Python needs."""
    specs = ["python=3.12.2", "libsqlite=3.46.1"]
    sqlite = variant.pick("sqlite=3.32.3", "sqlite=3.46.1")

    def fill(prefix: Path) -> None:
        variant.store.micromamba("create", prefix, *specs)
        variant.store.micromamba("install", prefix, *specs, sqlite)

    prefix = variant.store.folder("sqlite", [specs, sqlite], fill)
    return Trial([prefix / "bin/python", "-c", "import sqlite3"], [prefix])


@SCENARIOS.add(symptom="undefined symbol: _ZdlPvm, version Qt_5", culprit="libQt5Core|_ZdlPvm|operator delete")
def debian_qt_host_pyqt5_wheel(variant: Variant) -> Trial:
    """qgis/QGIS#48368: a host with Debian's Qt embeds Python, whose PyQt5 wheel needs a symbol of its own Qt."""
    debs = variant.debs("python3-pyqt5", "libpython3.11", "libpython3.11-dev", with_needs=True)
    wheels = ["PyQt5==5.15.6", "PyQt5-Qt5==5.15.2", "PyQt5-sip==12.15.0"]
    venv = debian_venv(variant, "--no-deps", *variant.pick(wheels, wheels[2:]))
    site = venv / "lib/python3.11/site-packages"
    write(site / "debian.pth", f"{debs.usr}/lib/python3/dist-packages\n")
    source = f"""
        #include <Python.h>
        const char* qVersion(void);
        int main(void) {{
          Py_Initialize();
          return !qVersion() || PyRun_SimpleString("import site; site.addsitedir('{site}'); import PyQt5.QtCore");
        }}
    """
    flags = [f"-I{debs.include}", f"-I{debs.include}/python3.11"]
    flags += [f"{debs.lib}/libQt5Core.so.5", f"{debs.lib}/libpython3.11.so.1.0", f"-Wl,-rpath-link,{debs.lib}"]
    host = elf.executable(variant.folder / "host", source, flags=flags)
    return Trial(["env", "PYTHONHOME=/usr", host], [host, venv], {"LD_LIBRARY_PATH": debs.lib})


@SCENARIOS.add(symptom=r"status -11\n", culprit="get_geom")
def conda_esmf_then_shapely(variant: Variant) -> Trial:
    """esmf-org/esmf#419: ESMPy opens ESMF globally, and Zoltan's get_geom in it captures Shapely's own."""
    prefix = variant.store.conda("esmf", "python=3.11", "esmpy=8.6.1", "esmf=8.6.1=nompi*", "shapely=2.0.7")
    code = f"""
        import {variant.pick("esmpy, shapely", "shapely, esmpy")}
        assert shapely.Point(0, 0).buffer(1).area > 3
    """
    return python_job(variant, prefix, code, ESMFMKFILE=prefix / "lib/esmf.mk")


@SCENARIOS.add(symptom=r"status -11\n", culprit="fribidi")
def conda_gtk_then_pillow(variant: Variant) -> Trial:
    """python-pillow/Pillow#5637: Pillow exports pointers that are named as FriBiDi's functions.

    GTK makes the real functions global, and Pillow then stores its pointers into their code.
    """
    specs = ["python=3.9", "pygobject=3.50", "gtk3=3.24"]
    prefix = conda_with_wheels(variant, "gtk", specs, [f"pillow=={variant.pick('8.3.1', '8.3.2')}"])
    code = """
        import gi
        gi.require_version("Gtk", "3.0")
        from gi.repository import Gtk
        from PIL import ImageFont
    """
    return python_job(variant, prefix, code)


@SCENARIOS.add(symptom="cannot load library 'libgobject", culprit="libglib-2|libgobject-2|g_uri_ref", least="warning")
def debian_pymeshlab_then_weasyprint(variant: Variant) -> Trial:
    """cnr-isti-vclab/PyMeshLab#444: the wheel's GLib keeps its SONAME, and is too old for the system's GObject.

    WeasyPrint opens GObject through cffi. Debian 12 needs an earlier PyMeshLab than the report's Fedora does.
    """
    pango = variant.debs("libpango-1.0-0", "libpangoft2-1.0-0", "libharfbuzz-subset0", with_needs=True)
    venv = debian_venv(variant, f"pymeshlab=={variant.pick('2023.12.post3', '2025.7')}", "weasyprint==66.0")
    return python_job(variant, venv, "import pymeshlab\nimport weasyprint\n", LD_LIBRARY_PATH=pango.lib)
