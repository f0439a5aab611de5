"""The inputs that each fuzz target starts from, made of the other tests' fixtures.

python -m fuzz.seeds FOLDER [NAME...]
"""

import bz2
import gzip
import io
import json
import re
import sqlite3
import struct
import sys
import tarfile
import tempfile
import textwrap
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from binary import test_code, test_damage
from manifest import test_manifests
from process import test_native_loads
from python import test_loads
from source.images import Link, tar
from support import ROOT, call, elf, macho, needs, pe, program, run, wheel, write, write_files
from support.files import as_bytes

CODE = f"{test_code.FLOAT_MODE}{test_code.HARMLESS} __thread int counter; int count(void) {{ return ++counter; }}"
LOOPS = """
void scale(float* restrict to, const short* from, int n) { for (int i = 0; i < n; ++i) to[i] = from[i] * 0.5f; }
long mix(const unsigned* from, long n) {
  long sum = 0; for (long i = 0; i < n; ++i) sum += from[i] >> 3; return sum / n;
}
"""
UNPADDED = ["-Wl,-z,noseparate-code,-z,max-page-size=4096"]
SITE = "env/lib/python3.12/site-packages"


def joined(files):
    """Several files as one input, in the form that memory_tree.hpp reads."""
    return b"".join(b"\n==> %s\n%s" % (name.encode(), as_bytes(content)) for name, content in files.items())


def elf_files(scratch):
    script = write(scratch / "versions", "V1 { global: *; };")
    for n, cc in enumerate(["gcc", "aarch64-linux-gnu-gcc"]):
        flags = [*UNPADDED, "-O2", f"-Wl,--version-script={script},--hash-style=both"]
        yield elf.shared(scratch / f"libcode{n}.so", CODE, cc=cc, runpath="$ORIGIN", flags=flags)
    yield elf.shared(scratch / "libobjects.so", test_code.OBJECTS, cc="g++", flags=UNPADDED)
    yield elf.shared(scratch / "libsysv.so", CODE, flags=[*UNPADDED, "-s", "-Wl,--hash-style=sysv"])
    yield elf.extension(scratch / "_core.so", flags=[*UNPADDED, "-ffast-math"])
    opens = test_native_loads.OPENS.format(name='"liba.so"', mode="RTLD_GLOBAL")
    yield elf.extension(
        scratch / "_opens.so", opens + 'char* text = "already registered";', init="start();", flags=UNPADDED
    )
    yield elf.executable(scratch / "program", flags=UNPADDED)
    yield elf.object_file(scratch / "objects.o", test_code.OBJECTS, cc="g++")
    needs("ld.lld")
    for target in "i386", "powerpc64":
        flags = [f"--target={target}-linux-gnu", "-fuse-ld=lld", "-nostdlib", *UNPADDED]
        yield elf.shared(scratch / f"lib{target}.so", test_code.OBJECTS, cc="clang++", flags=flags)


def macho_files(scratch):
    options = {"language": "objective-c++", "rpaths": ["@loader_path"]}
    source = test_damage.SOURCE + test_damage.OBJC
    opcodes = macho.dylib(scratch / "opcodes", source, arch="x86_64", **options)
    yield opcodes
    yield macho.dylib(scratch / "chained", source, chained=True, **options)
    yield macho.extension(scratch / "_core.so", CODE, arch="x86_64", needs=[opcodes], chained=True)
    yield macho.object_file(scratch / "objects.o", test_code.OBJECTS, language="c++")
    yield macho.fat(scratch / "fat", macho.object_file(scratch / "code.o", CODE, arch="x86_64"), scratch / "objects.o")


def pe_files(scratch):
    for machine in pe.TARGETS:
        library = pe.library(scratch / machine / "codec.dll", "f", version="1,2,3,4", machine=machine)
        yield from (library, pe.extension(scratch / machine / "_core.pyd", ["f"], needs=[library], machine=machine))


def static_libraries(scratch):
    yield elf.archive(scratch / "liba.a", test_damage.SOURCE, "int b;", cc="g++")
    member = macho.object_file(scratch / "a_member_with_a_long_name.o", CODE)
    for name, mode in {"gnu.a": ["rcsD"], "thin.a": ["rcsDT"], "bsd.a": ["--format=bsd", "rcs"]}.items():
        call("llvm-ar", *mode, name, member.name, cwd=scratch)
        yield scratch / name


def machine_code(scratch):
    for n, cc in enumerate([["gcc"], ["gcc", "-mavx2"], ["aarch64-linux-gnu-gcc"]]):
        built = elf.object_file(scratch / f"{n}.o", LOOPS, cc=cc[0], flags=["-O3", *cc[1:]])
        yield built.read_bytes()[64:2048]  # .text follows the header.


def mangled_names(scratch):
    yield from ("_ZNK1a1BIiE1fEv", "_ZTVN1a1BE", "_ZGVZN1a1fEvE1x", "_ZThn8_N1BD1Ev", "__ZNSt3__16vectorIiE5clearEv")


def clashing_libraries(scratch):
    loser = "__attribute__((constructor)) static void start(void) { if (size() != 2) __builtin_trap(); }"
    sources = {"winner.so": "int size(void) { return 1; }", "loser.so": "int size(void) { return 2; }" + loser + LOOPS}
    for cc in "gcc", "aarch64-linux-gnu-gcc":
        flags = [*UNPADDED, "-O2"]
        yield joined(
            {name: elf.shared(scratch / cc / name, text, cc=cc, flags=flags) for name, text in sources.items()}
        )


def zip_of(files, method):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.compress_type = method
            with archive.open(entry, "w", force_zip64=True) as member:
                member.write(as_bytes(content))
    return buffer.getvalue()


def zstd(scratch, content):
    call("zstd", "--quiet", "--force", write(scratch / "plain", content))
    return (scratch / "plain.zst").read_bytes()


def zip_files(scratch):
    yield from ROOT.glob("sample_wheels/openmp-macos/*.whl")
    files = {"pkg/__init__.py": "import os", "pkg/liba.so": b"\x7fELF", "pkg/data/": ""}
    yield wheel(scratch, "pkg", files)
    for method in zipfile.ZIP_STORED, zipfile.ZIP_BZIP2:
        yield zip_of(files, method)
    yield zip_of(dict.fromkeys(["info-a.tar.zst", "pkg-a.tar.zst"], zstd(scratch, tar(files))), zipfile.ZIP_STORED)


def short_tar(files, dialect=tarfile.PAX_FORMAT):
    return tar(files, dialect).rstrip(b"\0") + bytes(1536)


def tar_files(scratch):
    files = {"a/": "", "a/m.py": "import os", "b": Link("a"), "b/c.py": Link("a/m.py", hard=True), "a/.wh.gone": ""}
    long = {"d/" * 60 + "m.py": "x = 1", "link": Link("d/" * 60), "d/.wh..wh..opq": ""}
    yield short_tar(files, tarfile.USTAR_FORMAT)
    for dialect in tarfile.PAX_FORMAT, tarfile.GNU_FORMAT:
        yield short_tar(long, dialect)
    plain = short_tar(files | long)
    yield from (gzip.compress(plain, compresslevel=0, mtime=0), bz2.compress(plain), zstd(scratch, plain))


def image_manifests(scratch):
    platform = {"os": "linux", "architecture": "arm64", "variant": "v8"}
    history = [{"created_by": "/bin/sh -c #(nop)  ENV A=b", "empty_layer": True}, {"created_by": "RUN make # buildkit"}]
    settings = {"Env": ["A=b"], "User": "app", "WorkingDir": "/app"}
    config = json.dumps({**platform, "config": settings, "rootfs": {"diff_ids": ["$layer"]}, "history": history})
    common = {"$layer": gzip.compress(tar({"a.py": "x"}), mtime=0), "$config": config, "config.json": config}
    tag = {"org.opencontainers.image.ref.name": "app:1"}
    layout = {
        "$manifest": {"config": {"digest": "$config"}, "layers": [{"digest": "$layer"}]},
        "$list": {"manifests": [{"digest": "$manifest", "platform": platform}]},
        "index.json": {"manifests": [{"digest": "$list", "annotations": tag}]},
        "oci-layout": {},
    }
    yield joined(common | {name: json.dumps(document) for name, document in layout.items()})
    saved = [{"Config": "config.json", "RepoTags": ["app:1"], "Layers": ["layer.tar"]}]
    yield joined(common | {"layer.tar": common["$layer"], "manifest.json": json.dumps(saved)})


def python_sources(scratch):
    for source, *_ in test_loads.IDIOMS.values():
        yield textwrap.dedent(source)
    for path in sorted(ROOT.glob("tests/python/*.py")):
        yield from path.read_text().split("\n\n\n")


def python_packages(scratch):
    native = dict.fromkeys(["pkg/_core.so", "pkg/_extra.so", "pkg/lib/liba.so", "pkg/lib/libb.so.1"], "")
    for source, _, *more in test_loads.IDIOMS.values():
        files = {**native, **dict(*more), "pkg/__init__.py": test_loads.PRELUDE + textwrap.dedent(source)}
        yield joined({f"site/{name}": content for name, content in files.items()})
    script = "import multiprocessing, os\ndef test_it():\n    import pkg\n    multiprocessing.Pool(2)\nos.fork()"
    yield joined({"conftest.py": "import os\nos.environ['A'] = '1'", "test_user.py": script})
    cell = {"cell_type": "code", "source": ["%%time\n", "x = !ls\n", "%env A=1\n", "%time import pkg"]}
    yield joined({"user.ipynb": json.dumps({"cells": [cell]}, indent=1)})


def cython_tables(scratch):
    names = [b"__main__", b"__name__", b"__test__", b"numpy"]
    table, lengths = b"".join(names), struct.pack("<4I", *map(len, names))
    literals = b"".join(b"\xff" + table[at : at + 8] for at in range(0, len(table), 8))
    for stored in table, zlib.compress(table, 9), bz2.compress(table), b"LZSS string data\0" + literals:
        yield lengths + stored + bytes(8)


def rpm_databases(scratch):
    """A header is an index of (tag, type, offset, count), and then the values."""
    tags = {1116: bytes(4), 1000: b"a\0", 1001: b"1\0", 1002: b"2\0", 1117: b"liba.so\0", 1118: b"/lib/\0"}
    index = values = b""
    for tag, value in tags.items():
        index += struct.pack(">4I", tag, {1116: 4, 1117: 8, 1118: 8}.get(tag, 6), len(values), 1)
        values += value
    header = struct.pack(">2I", len(tags), len(values)) + index + values
    with closing(sqlite3.connect(scratch / "rpmdb.sqlite")) as database, database:
        database.executescript("PRAGMA page_size = 512; CREATE TABLE Packages (hnum INTEGER PRIMARY KEY, blob BLOB)")
        database.execute("INSERT INTO Packages VALUES (1, ?)", [header])
    yield scratch / "rpmdb.sqlite"
    # Berkeley DB: the page that describes a hash file, and one overflow page.
    pages = struct.pack("<12xI4xI", 0x061561, 512), struct.pack("<22xHxB", len(header), 7) + header
    yield b"".join(page.ljust(512, b"\0") for page in pages)


def package_records(scratch):
    files = {"pkg/_core.cpython-312-x86_64-linux-gnu.so": ""}
    with zipfile.ZipFile(wheel(scratch, "pkg", files, requires=['b (>=1); extra == "x"'])) as archive:
        yield joined({f"{SITE}/{name}": archive.read(name) for name in archive.namelist()})
    about = "Name: a\nVersion: 1.0\n"
    editable = {
        "a-1.0.dist-info/METADATA": about,
        "a-1.0.dist-info/RECORD": '"a,""b"".py",sha256=AA,1\r\n../../../bin/a,,\n',
        "a-1.0.dist-info/direct_url.json": '{"url": "file:///my%20src", "dir_info": {"editable": true}}',
        "a.pth": "/my src\nimport __editable___a; __editable___a.install()\n",
        "__editable___a.py": "MAPPING = {'a': '/my src/a'}\n",
    }
    eggs = {"a.egg-info/PKG-INFO": about, "a.egg-info/top_level.txt": "a\n", "a.egg-info/requires.txt": "b\n[x]\nc\n"}
    eggs |= {
        "a.egg-info/installed-files.txt": "../a/m.py\n",
        "b.egg-link": "/my src\n.",
        "c.egg/EGG-INFO/PKG-INFO": about,
    }
    around = {"my src/a/__init__.py": "", "env/pyvenv.cfg": "home = /usr/bin\ninclude-system-site-packages = true\n"}
    for site in editable, eggs:
        yield joined(around | {f"{SITE}/{name}": content for name, content in site.items()})
    index = {"name": "a", "version": "1", "subdir": "linux-64", "depends": ["python_abi 3.12.* *_cp312", "__glibc >=2"]}
    paths = {"paths": [{"_path": "lib/liba.so", "sha256": "ab" * 32, "size_in_bytes": 1}]}
    record = json.dumps({**index, "files": ["lib/liba.so"], "paths_data": paths})
    conda = {
        "info/index.json": json.dumps(index),
        "info/paths.json": json.dumps(paths),
        "env/conda-meta/a.json": record,
    }
    yield joined(conda | {f"{SITE}/m.py": ""})
    status = "Package: a\nStatus: install ok installed\nArchitecture: amd64\nVersion: 1:2-3\n\n"
    debian = {"status": status, "info/a:amd64.list": "/lib/liba.so\n", "status.d/b": status}
    yield joined({f"var/lib/dpkg/{name}": content for name, content in debian.items()})
    yield json.dumps({"targets": {"/build/_core.so": {"destination": "{py_platlib}/a/_core.so"}}})
    yield joined({"lib/apk/db/installed": "P:a\nV:1-r0\nF:lib\nR:liba.so.1\n\n"})


def build_folders(scratch):
    link = "cd . && cc -o app -u f main.o -L. -Wl,--start-group,--whole-archive -la -Wl,--end-group '@more.rsp'"
    manifest = (
        "flags = -DA=1 $\n  -UB\ninclude rules.ninja\nbuild main.o: cc main.c | main.h || all\n"
        "build app: C_EXECUTABLE_LINKER main.o liba.a\n  OBJECT_DIR = CMakeFiles/app.dir\n"
    )
    rules = (
        "rule cc\n  command = cc ${flags} -MD -MF $out.d -c $in -o $out\n  deps = gcc\n  depfile = $out.d\n"
        "rule C_EXECUTABLE_LINKER\n  command = : && cc @$out.rsp -o $out\n"
        "  rspfile = $out.rsp\n  rspfile_content = $in\n"
    )
    write_files(scratch, {"build.ninja": rules + "build main.o: cc main.c\n", "main.c": "#include <stddef.h>\n"})
    call("ninja", "-C", scratch)
    commands = [{"directory": "/old", "file": "main.c", "command": 'cc -DA="1 2" -MF main.o.d -c main.c -o main.o'}]
    listing = "main.o: main.c \\\n a\\ b.h $$c.h\nmain.h:\n"
    built = {"CMakeCache.txt": "CMAKE_CACHEFILE_DIR:INTERNAL=/old\n", "app": "", "main.o": "", "liba.a": "!<arch>\n"}
    for records in (
        {"CMakeFiles/app.dir/link.txt": link, "more.rsp": '"liba.a" -Xlinker -force_load liba.a -fuse-ld=lld'},
        {"CMakeFiles/a.dir/link.txt": "ar qc liba.a main.o\nranlib liba.a", "CMakeFiles/a.dir/depend.make": listing},
        {"build.ninja": manifest, "rules.ninja": rules},
        {"compile_commands.json": json.dumps(commands), "main.o.d": listing},
        {".ninja_deps": scratch / ".ninja_deps"},
    ):
        yield joined({f"build/{name}": content for name, content in (built | records).items()})


def loader_settings(scratch):
    for name in "lib/liba.so.1", "lib/glibc-hwcaps/x86-64-v3/liba.so.1":
        elf.shared(scratch / name)
    write(scratch / "etc/ld.so.conf", "/lib\n")
    for layout in "old", "new", "compat":
        call(needs("ldconfig", "/sbin/ldconfig"), "-r", scratch, "-c", layout)
        yield (scratch / "etc/ld.so.cache").read_bytes()
    yield joined({"etc/ld.so.conf": "include conf.d/*.conf\n/lib # a\n", "etc/conf.d/a.conf": "/a\n", "a -> lib": ""})


def crash_logs(scratch):
    crash = run(sys.executable, "-X", "faulthandler", "-c", "import ctypes; ctypes.string_at(0)", cwd=scratch).stderr
    stamped = "".join(f"2024-05-06T07:08:09.123Z \x1b[31;1m{line}\x1b[0m\r\n" for line in crash.splitlines())
    yield from (crash, stamped, crash.encode("utf-16"))
    yield from (ROOT / "tests/diagnose/test_triage.py").read_text().replace("\\n", "\n").split("\n\n\n")
    yield "tests/test_a.py::test_b Aborted\n#0  0x7f12 in f () from /x/liba.so\n  [bt] (1) /x/liba.so(g+0x1f) [0x7f]\n"
    yield "  7:\tfile=liba.so [0];  generating link map\n  7:\tcalling init: /x/liba.so\n"
    yield "  7:\tbinding file /x/liba.so [0] to /x/libz.so [0]: normal symbol `inflate' [V1]\n"


def all_binaries(scratch):
    yield from elf_files(scratch / "elf")
    yield from macho_files(scratch / "macho")


def manifests(scratch):
    yield from (test_manifests.PROJECT, test_manifests.POETRY, ROOT / "environment.yml")
    yield (
        "-i file:///index\nalpha[x]==1.0 ; os_name == 'nt' \\\n"
        "  --hash=sha256:00  # pinned\n-e ./local[a]\nb @ ./b-1.whl\n"
    )
    yield "version: 6\nenvironments:\n  default:\n    packages:\n      linux-64: [conda: a-1-0.conda, pypi: b-1.whl]\n"
    yield 'lock-version = "1.0"\n[[packages]]\nname = "a"\nversion = "1"\nwheels = [{path = "a.whl"}]\n'


def configurations(scratch):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.DOTALL)
    yield from examples
    yield "[tool.linkclash]\n" + re.sub(r"(?m)^(\[+)", r"\1tool.linkclash.", examples[0])
    yield 'select = ["all"]\nignore = "openmp"\nenv = {A = "b"}\nmount = ["a:/b"]\nallow-incomplete = true\n'
    yield '[[ignore]]\npath = "/a/lib*"\nsymbol = ["a::b*"]\nfingerprint = "ab"\nexpires = "2020-01-31"\n'


def rule_files(scratch):
    for folder in "libraries", "crashes", "abi":
        yield from sorted(ROOT.glob(f"rules/{folder}/*.toml"))


def saved_reports(scratch):
    for folder in sorted(path for path in (ROOT / "sample_wheels").iterdir() if path.is_dir()):
        yield run(program(), "scan", "--no-config", "--verbose", "--format=json", folder).stdout


# Keyed by the names in targets.cpp.
MAKERS = {
    "elf": elf_files,
    "macho": macho_files,
    "pe": pe_files,
    "lief": all_binaries,
    "ar": static_libraries,
    "instructions": machine_code,
    "mangled-name": mangled_names,
    "rehearsal": clashing_libraries,
    "zip": zip_files,
    "tar": tar_files,
    "image-manifest": image_manifests,
    "python-syntax": python_sources,
    "python-imports": python_packages,
    "cython-strings": cython_tables,
    "package-metadata": package_records,
    "rpm": rpm_databases,
    "build-records": build_folders,
    "ld-cache": loader_settings,
    "crash-log": crash_logs,
    "manifest": manifests,
    "configuration": configurations,
    "rule-file": rule_files,
    "saved-report": saved_reports,
}


def write_seeds(name: str, folder: Path) -> list[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        return [write(folder / f"seed-{n}", as_bytes(seed)) for n, seed in enumerate(MAKERS[name](Path(scratch)))]


if __name__ == "__main__":
    if unknown := set(sys.argv[2:]) - set(MAKERS):
        sys.exit(f"no fuzz target is named {min(unknown)}; there are {', '.join(MAKERS)}")
    for target in sys.argv[2:] or MAKERS:
        write_seeds(target, Path(sys.argv[1], target))
