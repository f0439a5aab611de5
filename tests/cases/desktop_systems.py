"""Desktop and imaging libraries in conda and Debian environments. Each docstring starts with its report."""

import shutil

from cases.installs import installed
from cases.pins import PinnedSet
from cases.scenario import Scenarios, Trial, Variant
from cases.systems import conda_with_wheels, debian_venv, python_job
from support import elf, needs, write

SCENARIOS = Scenarios("conda and Debian environments, broken and repaired")


@SCENARIOS.add(symptom="Qt_5.15' not found", culprit="PyQt5|libQt5Core")
def conda_pyqt_under_pip_pyqt5(variant: Variant) -> Trial:
    """ContinuumIO/anaconda-issues#1554: pip does not see conda's pyqt, and installs PyQt5 into the same folder.

    A module that only conda has then loads conda's Qt, which is too old for the wheel's QtCore.
    """
    specs = ["python=3.6", "pyqt=5.6"]
    wheels = variant.pick(["PyQt5==5.15.6", "PyQt5-Qt5==5.15.2"], [])
    prefix = conda_with_wheels(variant, "old-pyqt", specs, ["PyQt5-sip==12.9.1", *wheels])
    return python_job(variant, prefix, "import PyQt5.QtWebKit")


@SCENARIOS.add(symptom="undefined symbol: jpeg12_write_raw_data", culprit="libjpeg|jpeg12_")
def conda_pillow_in_host_with_older_jpeg(variant: Variant) -> Trial:
    """python-pillow/Pillow#8148: a host has a libjpeg.so.8 without the 12-bit functions that conda's libtiff needs.

    The report's host is R on Ubuntu. Debian's libjpeg has another SONAME, so an earlier build stands in for Ubuntu's.
    """
    prefix = variant.store.conda("pillow", "python=3.11", "pillow=10.3", "libjpeg-turbo=3.0")
    older = variant.store.conda("older-jpeg", "--no-deps", "libjpeg-turbo=2.1.5.1")
    jpeg = variant.pick(older, prefix) / "lib"
    source = """
        #include <Python.h>
        void* jpeg_std_error(void* manager);
        int main(void) {
          static long manager[64];
          Py_Initialize();
          return !jpeg_std_error(manager) || PyRun_SimpleString("import PIL.Image");
        }
    """
    flags = [f"-I{prefix}/include/python3.11", f"{jpeg}/libjpeg.so.8", f"{prefix}/lib/libpython3.11.so.1.0"]
    host = elf.executable(variant.folder / "host", source, runpath=f"{jpeg}:{prefix}/lib", flags=flags)
    return Trial(["env", f"PYTHONHOME={prefix}", host], [host, prefix])


@SCENARIOS.add(symptom="libsoup[23] symbols detected", culprit="libsoup")
def debian_map_widget_then_soup3(variant: Variant) -> Trial:
    """nzjrs/osm-gps-map#109: the map widget needs libsoup 2, which refuses to share a process with libsoup 3.

    The report gets either libsoup through WebKit, and this asks for it directly.
    """
    debs = variant.debs("gir1.2-osmgpsmap-1.0", "gir1.2-soup-3.0", "gir1.2-soup-2.4", "python3-gi", with_needs=True)
    venv = debian_venv(variant, "--no-deps", "six==1.17.0")
    write(venv / "lib/python3.11/site-packages/debian.pth", f"{debs.usr}/lib/python3/dist-packages\n")
    code = f"""
        import gi
        gi.require_version("OsmGpsMap", "1.0")
        gi.require_version("Soup", "{variant.pick("3.0", "2.4")}")
        from gi.repository import OsmGpsMap
        OsmGpsMap.MapPoint.new_degrees(0, 0)
        from gi.repository import Soup
        Soup.Session()
    """
    return python_job(variant, venv, code, LD_LIBRARY_PATH=debs.lib, GI_TYPELIB_PATH=debs.lib / "girepository-1.0")


@SCENARIOS.add(symptom="Dynamic linking causes SDL downgrade", culprit="(?i)SDL2.dll")
def conda_windows_kivy_then_pygame(variant: Variant) -> Trial:
    """pygame/pygame#3992: Kivy loads an SDL2.dll from the environment's share folder, and pygame refuses it as too old.

    It runs under wine. A pinned set would have that folder inside site-packages, where Kivy does not look.
    """
    pins = variant.pick(["kivy==2.2.1", "kivy-deps-sdl2==0.6.0"], ["kivy==2.3.0", "kivy-deps-sdl2==0.7.0"])
    pins += ["kivy-deps-angle==0.3.3", "kivy-deps-glew==0.3.1", "pygame==2.5.1"]
    pinned = PinnedSet(name="win-kivy", platform="windows-x86_64", layout="conda", python="3.11", pins=pins, why="")
    prefix = shutil.copytree(installed(variant.store, pinned), variant.folder / "python", symlinks=True)
    shutil.copytree(prefix / "Lib/site-packages/share", prefix / "share", dirs_exist_ok=True)
    shutil.rmtree(prefix / "Lib/site-packages/share")
    job = write(variant.folder / "job.py", "import kivy.core.text\nimport pygame\n")
    settings = [f"WINEPREFIX={variant.folder.parent}/wine", "WINEDEBUG=-all", "KIVY_HOME=kivy-home"]
    return Trial(["env", *settings, needs("wine"), prefix / "python.exe", job.name], [prefix, "--source", job])
