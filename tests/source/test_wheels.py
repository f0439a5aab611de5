"""Wheels and conda packages, alone and laid over an environment."""

import bz2
import json
import platform
import random
import shutil
import zipfile

import pytest

from source.graphs import objects, owners, refusal, resolved
from source.images import Link, tar
from support import call, linkclash, scan, wheel, write

MANYLINUX = f"manylinux_2_28_{platform.machine()}"


def repack(path, method=zipfile.ZIP_DEFLATED, **changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in (members | changes).items():
            if data is not None:
                archive.writestr(name, data)
    return path


@pytest.fixture
def alpha(tmp_path, built):
    return wheel(tmp_path / "dist", "alpha", {"alpha/libuser.so": built.user, "alpha/libleaf.so": built.library})


def leaf_of(path, *more):
    return resolved(objects(path, *more)[f"{path.name}!alpha/libuser.so"])["libleaf.so"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_members_are_shown_by_their_wheel(alpha, method):
    assert leaf_of(repack(alpha, method)) == f"{alpha.name}!alpha/libleaf.so"


def test_zip64(alpha, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    assert b"PK\x06\x06" in repack(alpha).read_bytes()
    assert leaf_of(alpha) == f"{alpha.name}!alpha/libleaf.so"


def test_a_renamed_wheel_with_no_record_still_owns_its_files(alpha):
    renamed = repack(alpha, **{"alpha-1.0.dist-info/RECORD": None}).rename(alpha.with_name("download"))
    assert owners(renamed) == {"download!alpha/libleaf.so": "alpha", "download!alpha/libuser.so": "alpha"}


def test_data_folders_are_installed_where_pip_puts_them(tmp_path, built):
    files = {"alpha/libuser.so": built.user, "alpha-1.0.data/platlib/alpha/libleaf.so": built.library}
    path = wheel(tmp_path, "alpha", files | {"alpha-1.0.data/data/lib/libextra.so": built.library})
    assert leaf_of(path) == f"{path.name}!alpha-1.0.data/platlib/alpha/libleaf.so"
    assert owners(path)[f"{path.name}!alpha-1.0.data/data/lib/libextra.so"] == "alpha"


def clashing(folder, name, tag, version="1.0"):
    """Any two of these that are installed together get a finding."""
    return wheel(folder, name, {"shared/code.py": f"name = {name!r}, {version!r}"}, tag=tag, version=version)


@pytest.mark.parametrize(
    ("one", "other", "together"),
    [
        (f"cp312-cp312-{MANYLINUX}", f"cp312-cp312-manylinux2014_{platform.machine()}", True),
        (f"cp312-cp312-{MANYLINUX}", f"cp39-abi3-{MANYLINUX}", True),
        (f"cp312-cp312-{MANYLINUX}", "py2.py3-none-any", True),
        ("cp312-cp312-macosx_11_0_arm64", "cp312-cp312-macosx_10_9_universal2", True),
        (f"cp312-cp312-{MANYLINUX}", f"cp311-cp311-{MANYLINUX}", False),
        (f"cp38-cp38-{MANYLINUX}", f"cp39-abi3-{MANYLINUX}", False),
        (f"cp313-cp313t-{MANYLINUX}", f"cp39-abi3-{MANYLINUX}", False),
        ("cp312-cp312-manylinux_2_28_x86_64", "cp312-cp312-musllinux_1_2_x86_64", False),
        ("cp312-cp312-manylinux_2_28_x86_64", "cp312-cp312-manylinux_2_28_aarch64", False),
        ("cp312-cp312-linux_x86_64", "cp312-cp312-macosx_11_0_x86_64", False),
    ],
)
def test_wheels_meet_when_their_tags_allow(tmp_path, one, other, together):
    wheels = clashing(tmp_path, "alpha", one), clashing(tmp_path, "beta", other)
    assert bool(scan(tmp_path).of("overwritten-file")) == bool(scan(*wheels).of("overwritten-file")) == together


def test_releases_of_one_distribution_and_subfolders_do_not_meet(tmp_path):
    clashing(tmp_path, "alpha", "py3-none-any")
    clashing(tmp_path, "alpha", "py3-none-any", "2.0")
    clashing(tmp_path / "other", "beta", "py3-none-any")
    assert scan(tmp_path).findings == []


def test_each_alternative_meets_each_of_the_others(tmp_path):
    clashing(tmp_path, "alpha", "py3-none-any")
    wheel(tmp_path, "alpha", {}, tag="py3-none-any", version="2.0")
    wheel(tmp_path, "beta", {}, tag="py3-none-any")
    clashing(tmp_path, "beta", "py3-none-any", "2.0")
    assert sorted(scan(tmp_path).one("overwritten-file")["packages"]) == ["alpha", "beta"]


def test_a_wheel_replaces_its_installed_release(venv, alpha, built):
    site = venv.install("Alpha", {"alpha/libold.so": built.library}, version="0.9")
    venv.install("beta", {"beta/libleaf.so": built.library})
    assert owners(alpha, venv) == {
        f"{alpha.name}!alpha/libleaf.so": "alpha",
        f"{alpha.name}!alpha/libuser.so": "alpha",
        f"{site}/beta/libleaf.so": "beta",
    }
    assert (site / "alpha/libold.so").exists()


def test_only_wheels_that_fit_are_laid_over(venv, alpha, built):
    foreign = wheel(alpha.parent, "alpha", {"alpha/libmac.so": built.library}, tag="cp38-abi3-macosx_11_0_arm64")
    assert {path.split("!")[0] for path in owners(alpha.parent, venv)} == {alpha.name}
    assert "cannot be installed in" in refusal(foreign, venv)


def test_a_windows_wheel_is_audited_apart(alpha):
    wheel(alpha.parent, "alpha", {"alpha/__init__.py": ""}, tag="cp312-cp312-win_amd64")
    assert ["Windows" in each["description"] for each in scan(alpha.parent).json["environments"]].count(True) == 1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), "truncated"),
        (lambda path: path.write_bytes(b""), "not a zip file"),
        (lambda path: path.write_bytes(repack(path, 0).read_bytes().replace(b"leaf\0", b"lief\0")), "checksum"),
        (lambda path: repack(path, **{"../outside.py": "x"}), "leaves the archive"),
        (lambda path: repack(path, **{"/outside.py": "x"}), "leaves the archive"),
    ],
)
def test_a_corrupt_wheel_is_a_finding_and_the_rest_is_audited(alpha, built, damage, cause):
    wheel(alpha.parent, "beta", {"beta/libleaf.so": built.library})
    damage(alpha)
    report = scan(alpha.parent)
    assert cause in report.one("unreadable-object")["message"]
    assert not report.complete and report.status != 0
    assert list(owners(alpha.parent).values()) == ["beta"]


def test_mutated_wheels_never_crash(tmp_path, alpha):
    generator, original = random.Random(1), alpha.read_bytes()
    for number in range(300):
        data = bytearray(original)
        for _ in range(generator.randint(1, 4)):
            data[generator.randrange(len(data))] = generator.choice([0, 255, generator.randrange(256)])
        write(tmp_path / "mutants" / str(number) / f"alpha-{number}-py3-none-any.whl", bytes(data))
    assert linkclash("scan", tmp_path / "mutants").status == 1


def conda_files(built):
    subdir = "linux-64" if platform.machine() == "x86_64" else "linux-aarch64"
    index = json.dumps({"name": "alpha", "version": "1.0", "subdir": subdir, "depends": ["libgcc >=13"]})
    payload = {"lib/libuser.so": built.user, "lib/libleaf.so.1": built.library, "lib/libleaf.so": Link("libleaf.so.1")}
    return {"info/index.json": index}, payload


def check_conda_package(path):
    user = objects(path)[f"{path.name}!lib/libuser.so"]
    assert (user["package"], resolved(user)) == ("alpha", {"libleaf.so": f"{path.name}!lib/libleaf.so.1"})
    assert scan(path).problems == []


def test_an_old_conda_package(tmp_path, built):
    info, payload = conda_files(built)
    check_conda_package(write(tmp_path / "alpha-1.0-0.tar.bz2", bz2.compress(tar(info | payload))))


def test_a_new_conda_package(tmp_path, built):
    parts = tmp_path / "parts"
    for name, files in zip(("info", "pkg"), conda_files(built), strict=True):
        call("zstd", "--rm", write(parts / f"{name}-alpha-1.0-0.tar", tar(files)))
    with zipfile.ZipFile(tmp_path / "alpha-1.0-0.conda", "w") as archive:
        archive.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        for part in parts.iterdir():
            archive.write(part, part.name)
    shutil.rmtree(parts)
    check_conda_package(tmp_path / "alpha-1.0-0.conda")
