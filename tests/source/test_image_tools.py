"""Images as real tools write and serve them."""

import gzip
import os
import signal
import socket
import subprocess
import time

import pytest

from source.graphs import refusal
from support import call, needs, program, scan, write, write_files


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stand_in(folder, name, script):
    """Variables under which a script runs in place of a program."""
    write(folder / name, f"#!/bin/sh\n{script}\n").chmod(0o755)
    return {"PATH": f"{folder}:/usr/bin:/bin"}


@pytest.fixture(scope="module")
def layout(tmp_path_factory, built):
    """`broken` has a program whose library a later layer removed, and `mended` removes that program too."""
    folder = tmp_path_factory.mktemp("umoci")
    files = {
        "etc/passwd": "",
        "opt/app": built.program,
        "usr/lib/libleaf.so": built.library,
        "x/libleaf.so": built.library,
    }
    root = write_files(folder / "root", files)
    oci = folder / "oci"
    call("umoci", "init", "--layout", oci)
    call("umoci", "new", "--image", f"{oci}:broken")
    call("umoci", "insert", "--rootless", "--image", f"{oci}:broken", root, "/")
    call("umoci", "insert", "--image", f"{oci}:broken", "--whiteout", "/usr/lib/libleaf.so")
    call("umoci", "insert", "--image", f"{oci}:broken", "--tag", "mended", "--whiteout", "/opt/app")
    return oci


@pytest.fixture(scope="module")
def expected(layout):
    report = scan(f"{layout}:broken")
    assert report.one("missing-library")["files"] == ["/opt/app"]
    return verdict(report)


def verdict(report):
    return [
        [finding[key] for key in ("rule", "severity", "message", "files", "fingerprint")] for finding in report.findings
    ]


def copy(layout, destination, *options):
    call("skopeo", "--insecure-policy", "copy", *options, f"oci:{layout}:broken", destination)


def test_a_later_layer_that_removes_the_culprit(layout):
    assert scan(f"{layout}:mended").problems == []


@pytest.mark.parametrize(
    ("transport", "prefix", "options"),
    [
        ("docker-archive", "docker-archive", []),
        ("oci-archive", "oci-archive", []),
        ("oci", "oci-dir", ["--dest-compress-format", "zstd"]),
    ],
)
def test_every_form_gives_the_same_findings(tmp_path, layout, expected, transport, prefix, options):
    plain = tmp_path / "plain"  # skopeo compresses only what is not compressed yet.
    copy(layout, f"dir:{plain}", "--dest-decompress")
    call("skopeo", "--insecure-policy", "copy", *options, f"dir:{plain}", f"{transport}:{tmp_path / 'image'}")
    assert verdict(scan(tmp_path / "image")) == verdict(scan(f"{prefix}:{tmp_path / 'image'}")) == expected


def test_a_compressed_archive(tmp_path, layout, expected):
    copy(layout, f"docker-archive:{tmp_path / 'image.tar'}")
    assert (
        verdict(scan(write(tmp_path / "image.tgz", gzip.compress((tmp_path / "image.tar").read_bytes())))) == expected
    )


def test_an_unpacked_root(tmp_path, layout, expected):
    call("umoci", "raw", "unpack", "--rootless", "--image", f"{layout}:broken", tmp_path / "root")
    assert verdict(scan(f"dir:{tmp_path / 'root'}")) == expected


@pytest.mark.parametrize("engine", ["docker", "podman"])
def test_an_engine_is_asked_to_save(tmp_path, layout, expected, engine):
    copy(layout, f"docker-archive:{tmp_path / 'image.tar'}")
    script = f'[ "$*" = "save app:1" ] && exec cat {tmp_path}/image.tar; echo No such image >&2; exit 1'
    variables = stand_in(tmp_path, engine, script)
    assert verdict(scan(f"{engine}:app:1", env=variables)) == expected
    assert f"{engine} failed: No such image" in refusal(f"{engine}:app:2", env=variables)


@pytest.mark.parametrize(("prefix", "name"), [("docker", "docker"), ("podman", "podman"), ("registry", "skopeo")])
def test_a_missing_program_is_named(tmp_path, prefix, name):
    assert f"needs {name}, which is not on PATH" in refusal(f"{prefix}:localhost/app", env={"PATH": tmp_path})


@pytest.fixture
def registry(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    settings = (
        f"version: 0.1\nstorage: {{filesystem: {{rootdirectory: {tmp_path}/store}}}}\nhttp: {{addr: '{address}'}}\n"
    )
    command = [needs("docker-registry"), "serve", write(tmp_path / "registry.yml", settings)]
    log = tmp_path / "registry.log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            wait_until(lambda: "listening on" in log.read_text())
            yield address
        finally:
            server.terminate()


def test_a_registry(tmp_path, layout, expected, registry):
    copy(layout, f"docker://{registry}/app:1", "--dest-tls-verify=false")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    assert verdict(scan(f"registry:{registry}/app:1", "--temp-dir", scratch)) == expected
    assert "manifest unknown" in refusal(f"registry:{registry}/app:2", "--temp-dir", scratch)
    assert list(scratch.iterdir()) == []


def test_an_interrupted_download_leaves_nothing(tmp_path):
    variables = stand_in(tmp_path / "bin", "skopeo", "touch partial; exec sleep 60")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [program(), "scan", "registry:localhost/app", "--temp-dir", scratch]
    with subprocess.Popen(command, env=variables, start_new_session=True) as process:
        wait_until(lambda: list(scratch.glob("*/partial")))
        os.killpg(process.pid, signal.SIGTERM)
    wait_until(lambda: not list(scratch.iterdir()))
    assert process.returncode != 0
