"""conda's manifests, installed by micromamba from a channel in a folder."""

import hashlib
import io
import json
import tarfile
import zipfile

import pytest

from support import needs, write

SUBDIR = "linux-64"


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def publish(channel, name, version, files):
    """Returns the package's file name and its entry for the channel's index."""
    record = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": [], "subdir": SUBDIR}
    paths = [{"_path": path, "path_type": "hardlink", "size_in_bytes": len(files[path])} for path in files]
    info = {"info/index.json": record, "info/paths.json": {"paths": paths, "paths_version": 1}}
    content = archive({**files, **{path: json.dumps(value).encode() for path, value in info.items()}})
    path = write(channel / SUBDIR / f"{name}-{version}-0.tar.bz2", content)
    return path.name, {**record, "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}


@pytest.fixture
def channel(index, tmp_path):
    """The index's clashing releases, each with a link script that would leave a file behind."""
    folder, packages = tmp_path / "channel", []
    for name, version in (("alpha", "1.0"), ("alpha", "2.0"), ("beta", "2.0")):
        with zipfile.ZipFile(next(index.folder.glob(f"simple/{name}/{name}-{version}-*.whl"))) as built:
            files = {f"lib/python3.12/site-packages/{path}": built.read(path) for path in built.namelist()}
        files[f"bin/.{name}-post-link.sh"] = f"touch {tmp_path}/ran\n".encode()
        packages.append(publish(folder, name, version, files))
    write(folder / SUBDIR / "repodata.json", json.dumps({"packages": dict(packages)}))
    write(folder / "noarch/repodata.json", json.dumps({"packages": {}}))
    return folder


def environment_file(channel, alpha):
    return f"channels:\n  - {channel.as_uri()}\n  - nodefaults\ndependencies:\n  - alpha={alpha}\n  - beta\n"


def pixi_lock(channel, alpha):
    entries = "".join(
        f"      - conda: {channel.as_uri()}/{SUBDIR}/{stem}-0.tar.bz2\n" for stem in (f"alpha-{alpha}", "beta-2.0")
    )
    return f"version: 6\nenvironments:\n  default:\n    packages:\n      {SUBDIR}:\n{entries}"


def scan(index, path):
    env = {"MAMBA_EXE": needs("micromamba"), "MAMBA_ROOT_PREFIX": path.parent / "root", "MAMBA_NO_RC": "true"}
    return index.run("scan", path, "--format=json", "--python-platform=linux", env=env)


@pytest.mark.parametrize(
    ("name", "text", "line"), [("environment.yml", environment_file, 5), ("pixi.lock", pixi_lock, 6)]
)
def test_the_clash_points_at_its_pin_and_no_script_runs(index, channel, tmp_path, name, text, line):
    broken = scan(index, write(tmp_path / name, text(channel, "1.0")))
    [error] = [finding for finding in broken.json["findings"] if finding["severity"] == "error"]

    assert (broken.status, error["rule"], error["location"]["line"]) == (1, "soname-collision", line)
    assert scan(index, write(tmp_path / name, text(channel, "2.0"))).status == 0
    assert not (tmp_path / "ran").exists()


def test_a_release_that_the_channel_lacks_is_no_pass(index, channel, tmp_path):
    result = scan(index, write(tmp_path / "environment.yml", environment_file(channel, "9.0")))

    assert (result.status, "micromamba failed" in result.stderr) == (2, True)
