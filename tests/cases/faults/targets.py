"""Targets that were not audited as the user meant."""

import hashlib
import io
import json
import os
import shutil
import tarfile
from pathlib import Path
from typing import Any

from cases.case import Bench, Miss
from cases.faults.kit import SAMPLES, Faults, audit, expect_abort, expect_all, expect_status, unpack
from cases.programs import expect_failure
from support import Venv, elf, install, needs, program, run, write, write_files
from support.sources import extension_source

FAULTS = Faults("Small inputs that once misled it")
APPLE_DOUBLE = b"\0\5\26\7\0\2\0\0" + b"Mac OS X".ljust(16)
OCI = "application/vnd.oci.image"


@FAULTS.add
def appledouble_files(bench: Bench) -> None:
    wheels = shutil.copytree(SAMPLES / "healthy", bench.folder / "wheels")
    site = unpack(bench.folder / "site-packages", "healthy")
    for file in [*wheels.iterdir(), *site.glob("*/*.so")]:
        write(file.with_name(f"._{file.name}"), APPLE_DOUBLE)
    expect_all({folder.name: audit("scan", folder).status == 0 for folder in (wheels, site)})


def _tar(members: dict[str, bytes]) -> bytes:
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


@FAULTS.add
def docker_attestation(bench: Bench) -> None:
    """containerd's `docker save` lists an attestation beside the image, with neither a name nor a platform."""
    members = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}

    def blob(kind: str, content: Any) -> dict[str, Any]:
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        members[f"blobs/sha256/{(digest := hashlib.sha256(data).hexdigest())}"] = data
        return {"mediaType": kind, "digest": f"sha256:{digest}", "size": len(data)}

    def document(kind: str, **keys: Any) -> dict[str, Any]:
        return blob(f"{OCI}.{kind}.v1+json", {"schemaVersion": 2, "mediaType": f"{OCI}.{kind}.v1+json", **keys})

    def manifest(layer: dict[str, Any], **platform: str) -> tuple[dict[str, Any], dict[str, Any]]:
        config = blob(f"{OCI}.config.v1+json", platform | {"rootfs": {"type": "layers", "diff_ids": [layer["digest"]]}})
        return document("manifest", config=config, layers=[layer]), {"platform": platform}

    library = elf.shared(bench.folder / "libplain.so", flags=["-nostdlib"]).read_bytes()
    image = manifest(blob(f"{OCI}.layer.v1.tar", _tar({"lib/libplain.so": library})), os="linux", architecture="amd64")
    attestation = manifest(blob("application/vnd.in-toto+json", {}), os="unknown", architecture="unknown")
    names = {"io.containerd.image.name": "example.test/app:1", "org.opencontainers.image.ref.name": "1"}
    index = document("index", manifests=[descriptor | platform for descriptor, platform in (image, attestation)])
    referrer = attestation[0] | {"annotations": {"io.containerd.manifest.subject": image[0]["digest"]}}
    listed = [index | {"annotations": names}, referrer]
    members["index.json"] = json.dumps({"schemaVersion": 2, "manifests": listed}).encode()
    saved = write(bench.folder / "saved.tar", _tar(members))
    docker = write(bench.folder / "bin/docker", f"#!/bin/sh\nexec {needs('cat')} '{saved}'\n")
    docker.chmod(0o755)
    expect_status(0, audit("scan", "docker:example.test/app:1", env={"PATH": docker.parent}))


@FAULTS.add
def editable_build_downgraded(bench: Bench) -> None:
    """An editable install whose library is in the project's build folder."""
    venv, project = Venv(bench.folder / "venv"), bench.folder / "project"
    unpack(venv.site)
    write_files(project, {"pyproject.toml": '[project]\nname = "jitter"\n'}).joinpath("src").mkdir()
    (venv.site / "jitter.libs").rename(project / "build")
    source = (venv.site / "jitter").rename(project / "src/jitter") / "__init__.py"
    source.write_text(source.read_text().replace('"jitter.libs"', '"..", "build"'))
    origin = json.dumps({"url": project.as_uri(), "dir_info": {"editable": True}})
    files = {"__editable__.jitter-1.0.pth": f"{project}/src\n", "jitter-1.0.dist-info/direct_url.json": origin}
    venv.install("jitter", files)
    expect_abort(venv)
    expect_status(1, audit("scan", venv))


@FAULTS.add
def editable_scikit_build(bench: Bench) -> None:
    files = {
        "pyproject.toml": """
            build-system = { requires = ["scikit-build-core"], build-backend = "scikit_build_core.build" }
            project = { name = "alpha", version = "1" }
        """,
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.20)
            project(alpha C)
            find_package(Python COMPONENTS Interpreter Development.Module)
            python_add_library(_core MODULE WITH_SOABI core.c)
            install(TARGETS _core DESTINATION alpha)
        """,
        "core.c": extension_source(Path("_core"), "int gone(void);", "gone();", []),
        "src/alpha/__init__.py": "from . import _core",
    }
    venv = Venv(bench.folder / "venv")
    bench.store.uv("pip", "install", "--python", venv.python, "--editable", write_files(bench.folder / "alpha", files))
    expect_failure(venv.imports("alpha"), "undefined symbol")
    expect_status(1, audit("scan", venv))


@FAULTS.add
def order_incomplete(bench: Bench) -> None:
    wheels = shutil.copytree(SAMPLES / "symbol-capture", bench.folder / "wheels")
    os.truncate(next(wheels.glob("jitter*")), 3000)
    expect_status(2, audit("order", wheels))


@FAULTS.add
def prefix_audits_host(bench: Bench) -> None:
    """`pip install --prefix`, for the version of Python that the system has too."""
    version = run("/usr/bin/python3", "-c", "import sysconfig; print(sysconfig.get_python_version())").stdout.strip()
    unpack(bench.folder / f"prefix/lib/python{version}/site-packages")
    if "error[symbol-capture]" not in (result := audit("scan", bench.folder / "prefix")).stdout:
        raise Miss("the prefix's clash is not reported", result)


@FAULTS.add
def python_3_15(bench: Bench) -> None:
    python = bench.store.conda("python", "python=3.15") / "bin/python"
    verdicts = {}
    for name, suffix, code in (
        ("abi3", "abi3", "from . import _core"),
        ("abi3t", "abi3t", "from . import _core"),
        ("multiarch", "abi3-x86_64-linux-gnu", "from . import _core"),
        ("lazy import", "abi3", "lazy from . import _core\nname = _core.__name__"),
    ):
        venv = Venv(bench.folder / name, python)
        for package, tag, init, defines in (
            ("alpha", "abi3", "from . import _core", "a"),
            ("beta", suffix, code, "ab"),
        ):
            library = elf.shared(venv.site / package / "libsolver.so.1", "".join(f"void {f}() {{}}" for f in defines))
            core = library.with_name(f"_core.{tag}.so")
            elf.extension(core, f"void {defines[-1]}();", init=f"{defines[-1]}();", needs=[library], rpath="$ORIGIN")
            files = {f"{package}/{file.name}": file for file in (library, core)}
            install(venv.site, package, {f"{package}/__init__.py": init, **files})
        expect_failure(venv.imports("alpha", "beta"), "undefined symbol")
        verdicts[name] = audit("scan", venv).status == 1
    expect_all(verdicts)


@FAULTS.add
def unreadable_python_source(bench: Bench) -> None:
    # Root reads any file, unless it gives up these capabilities.
    as_user = [needs("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    venv = Venv(bench.folder / "venv")
    site = unpack(bench.folder / "elsewhere")
    script = write(bench.folder / "main.py", "import jitter, shader")
    verdicts = {}
    for file in (script, site / "jitter/__init__.py", write(venv.site / "elsewhere.pth", f"{site}\n")):
        file.chmod(0)
        source = [f"--source={script}"] if file == script else []
        verdicts[file.name] = run(*as_user, program(), "scan", "--no-config", venv, *source).status in (1, 2)
        file.chmod(0o644)
    expect_all(verdicts)


@FAULTS.add
def uv_run_with_overlay(bench: Bench) -> None:
    """`uv run --with` activates an empty environment, whose one .pth file adds the project's."""
    venv = Venv(bench.folder / "venv")
    line = f'import site; site.addsitedir(__import__("os").fsdecode(b"{unpack(bench.folder / "project")}"))\n'
    write(venv.site / "_uv_ephemeral_overlay.pth", line)
    expect_abort(venv)
    expect_status(1, audit("scan", env={"VIRTUAL_ENV": venv}, cwd=bench.folder))
