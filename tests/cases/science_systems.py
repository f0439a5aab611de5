"""Chemistry, physics and map packages in conda and Debian environments. Each docstring starts with its report."""

from pathlib import Path

from cases.installs import linux_python
from cases.scenario import Scenarios, Trial, Variant
from cases.systems import debian_venv, python_job
from support import elf, write

SCENARIOS = Scenarios("conda and Debian environments, broken and repaired")


def _venv(variant: Variant, python: Path, *pins: str) -> Path:
    venv = variant.folder / "venv"
    variant.store.uv("venv", "--python", python, venv)
    variant.store.uv("pip", "install", "--python", venv / "bin/python", "--only-binary=:all:", *pins)
    return venv


@SCENARIOS.add(symptom=r"status -11\n", culprit="rdkit_import_array")
def conda_openbabel_then_rdkit(variant: Variant) -> Trial:
    """openbabel/openbabel#1938: Open Babel makes all later imports global, and RDKit's modules capture one another.

    Each has an rdkit_import_array for its own pointer to NumPy's API. Only the first is run, so the others stay null.
    """
    prefix = variant.store.conda("openbabel", "python=3.7", "openbabel=2.4.1", "rdkit=2018.09.1", "numpy=1.21")
    code = f"""
        import {variant.pick("pybel, rdkit.Chem", "rdkit.Chem, pybel")}
        assert rdkit.Chem.GetDistanceMatrix(rdkit.Chem.MolFromSmiles("CCO")).sum() == 8
    """
    return python_job(variant, prefix, code)


@SCENARIOS.add(symptom="GOMP_4.0' not found", culprit="libgomp|GOMP_4")
def conda_pyscf_wheel_old_libgomp(variant: Variant) -> Trial:
    """pyscf/pyscf#603: the wheel's libgomp keeps its SONAME, and is too old for a package that is built on the spot."""
    python = variant.store.conda("python", "python=3.7") / "bin/python"
    pins = [f"pyscf=={variant.pick('1.7.0', '1.7.3')}", "h5py==2.10.0", "numpy==1.21.6", "scipy==1.4.1", "six==1.17.0"]
    venv = _venv(variant, python, *pins)
    package = venv / "lib/python3.7/site-packages/orbitals"
    source = """
        int total(void) {
          int sum = 0;
        #pragma omp parallel for reduction(+ : sum)
          for (int i = 0; i < 5; i++) sum += i;
          return sum;
        }
    """
    elf.shared(package / "libsparse.so", source, flags=["-fopenmp"])
    loader = """
        import ctypes, os
        sparse = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libsparse.so"))
    """
    write(package / "__init__.py", loader)
    return python_job(variant, venv, "import pyscf, orbitals\nassert orbitals.sparse.total() == 10\n")


@SCENARIOS.add(symptom=r"status -11\n", culprit="zdotc|libmkl", least="warning")
def conda_meep_on_mkl(variant: Variant) -> Trial:
    """NanoComp/mpb#64: MPB was built for OpenBLAS and gets MKL, whose zdotc_ returns its result in another way.

    In the report NumPy loads MKL first. With these later packages MKL is libblas.so.3, so no order helps.
    """
    specs = ["python=3.10", "pymeep=1.33.0=nompi*", "mpb=1.12.0", f"libblas=3.11.0=*{variant.pick('mkl', 'openblas')}"]
    code = """
        import numpy, meep
        from meep import mpb
        lattice = meep.Lattice(size=meep.Vector3(1, 1))
        mpb.ModeSolver(geometry_lattice=lattice, k_points=[meep.Vector3(y=0.5)]).run_te()
    """
    return python_job(variant, variant.store.conda("meep", *specs), code)


@SCENARIOS.add(symptom="undefined symbol: proj_", culprit="libproj")
def conda_proj_of_two_prefixes(variant: Variant) -> Trial:
    """corteva/rioxarray#187: rasterio and pyproj each find their own libproj.so.22, and rasterio's is the older.

    Two conda prefixes, with PROJ 8 for the report's 6, stand in for the modules of a cluster.
    """
    older = variant.store.conda("rasterio", "python=3.9", "rasterio=1.2.10", "proj=8.1.1")
    newer = variant.store.conda("pyproj", "python=3.9", "pyproj=3.3.0", "proj=8.2.1")
    venv = variant.folder / "venv"
    variant.store.uv("venv", "--python", newer / "bin/python", venv)
    site = "lib/python3.9/site-packages"
    write(venv / site / "modules.pth", f"{newer / site}\n{older / site}\n")
    code = f"import {variant.pick('rasterio.warp, pyproj', 'pyproj, rasterio.warp')}\n"
    return python_job(variant, venv, code)


@SCENARIOS.add(symptom="another PROJ installation", culprit=r"PROJ_LIB|proj\.db", least="warning")
def debian_proj_data_rasterio_wheel(variant: Variant) -> Trial:
    """CS-SI/eodag#150: the PROJ in rasterio's wheel is pointed at the system's database, whose layout is too old.

    Debian 12 needs a later rasterio than the report's Ubuntu does. The repair is to leave PROJ_LIB unset.
    """
    variables = variant.pick({"PROJ_LIB": variant.debs("proj-data").usr / "share/proj"}, {})
    venv = debian_venv(variant, "rasterio==1.4.3", "numpy==1.26.4")
    return python_job(variant, venv, "import rasterio.crs\nrasterio.crs.CRS.from_epsg(4326)\n", **variables)


@SCENARIOS.add(symptom="Cannot find proj.db", culprit="PROJ_LIB", least="warning")
def debian_gdal_after_rasterio_wheel(variant: Variant) -> Trial:
    """rasterio/rasterio#888: the wheel points PROJ_LIB at its own data, which the system's GDAL cannot use."""
    gdal = variant.debs("libgdal32", with_needs=True)
    # Debian's PROJ is not installed, so it must find its data beside its library.
    beside = variant.folder / "proj/lib"
    beside.mkdir(parents=True)
    (beside / "libproj.so.25").symlink_to(gdal.lib / "libproj.so.25")
    beside.with_name("share").symlink_to(gdal.usr / "share")
    pins = [f"rasterio=={variant.pick('1.0.11', '1.0.22')}", "django==3.2.25", "numpy==1.19.5", "setuptools==59.6.0"]
    venv = _venv(variant, linux_python(variant.store, "3.6"), *pins)
    code = """
        import rasterio
        from django.conf import settings
        settings.configure(GDAL_LIBRARY_PATH="libgdal.so.32")
        from django.contrib.gis.gdal import OGRGeometry
        OGRGeometry("POINT (500000 5500000)", srs=25832).transform(4326)
    """
    trial = python_job(variant, venv, code)
    folders = [beside, gdal.lib, gdal.lib / "blas", gdal.lib / "lapack", gdal.usr / "lib"]
    return Trial(trial.command, trial.scan, {"LD_LIBRARY_PATH": ":".join(map(str, folders))})
