"""Layers, manifests and what an image tells of itself."""

import gzip
import json
import os
import tarfile

import pytest

from source.graphs import objects, owners, refusal, resolved
from source.images import Link, add_blob, add_manifest, image, layer_files, tar, write_index
from support import call, elf, install, linkclash, scan, wheel, write, write_files


def leaf_of(*arguments):
    return resolved(objects(*arguments)["/opt/app"])["libleaf.so"]


@pytest.fixture
def base(built):
    return {"opt/app": built.program, "usr/lib/libleaf.so": built.library}


@pytest.mark.parametrize(
    ("layer", "found"),
    [
        ({"usr/lib/other": "text"}, True),
        ({"usr/lib/": ""}, True),
        ({"usr/lib/.wh.libleaf.so": ""}, False),
        ({"usr/.wh.lib": ""}, False),
        ({"./usr/lib/.wh..wh..opq": ""}, False),
        ({"usr/lib": "a file in the folder's place"}, False),
    ],
)
def test_a_later_layer_hides_only_what_it_names(tmp_path, base, layer, found):
    assert leaf_of(image(tmp_path, base, layer)) == ("/usr/lib/libleaf.so" if found else None)


def test_a_whiteout_spares_its_own_layer(tmp_path, base, built):
    layer = {"usr/lib/libleaf.so": built.library, "usr/lib/.wh..wh..opq": ""}
    assert leaf_of(image(tmp_path, base, layer)) == "/usr/lib/libleaf.so"


def test_a_hard_link_outlives_its_original(tmp_path, built):
    first = {"opt/app": built.program, "x/old": built.library, "usr/lib/libleaf.so": Link("x/old", hard=True)}
    assert leaf_of(image(tmp_path, first, {".wh.x": ""})) == "/usr/lib/libleaf.so"


@pytest.mark.parametrize("target", ["/store/leaf", "../../../../../store/leaf"])
def test_symlinks_are_resolved_inside(tmp_path, built, target):
    files = {"opt/app": built.program, "store/leaf": built.library, "usr/lib/libleaf.so": Link(target)}
    assert leaf_of(image(tmp_path, files)) == "/store/leaf"


def test_a_link_to_a_host_file_dangles_in_an_unpacked_root(tmp_path, built):
    root = write_files(tmp_path, {"etc/passwd": "", "opt/app": built.program, "usr/lib/readme": ""})
    (root / "usr/lib/libleaf.so").symlink_to(built.library)
    assert leaf_of(root) is None


def test_a_layer_writes_through_an_earlier_symlink(tmp_path, built):
    first = {"opt/app": built.program, "usr/lib/": "", "lib": Link("usr/lib")}
    assert leaf_of(image(tmp_path, first, {"lib/libleaf.so": built.library})) == "/usr/lib/libleaf.so"


@pytest.mark.parametrize("dialect", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT, tarfile.USTAR_FORMAT])
def test_long_names(tmp_path, built, dialect):
    path = f"{'long/' * 30}libleaf.so"
    assert f"/{path}" in objects(image(tmp_path, tar({path: built.library}, dialect)))


def test_a_layer_of_several_gzip_members(tmp_path, base):
    def in_pieces(data):
        return b"".join(gzip.compress(data[start : start + 999]) for start in range(0, len(data), 999))

    assert leaf_of(image(tmp_path, base, compress=in_pieces)) == "/usr/lib/libleaf.so"


def test_the_images_variables_apply_and_env_overrides_them(tmp_path, built):
    target = image(tmp_path, {"opt/app": built.program, "x/libleaf.so": built.library}, env=["LD_LIBRARY_PATH=/x"])
    assert leaf_of(target) == "/x/libleaf.so"
    assert leaf_of(target, "--env", "LD_LIBRARY_PATH=/y") is None


def test_a_mount_hides_the_folder_below_it(tmp_path, base, built):
    target = image(tmp_path / "image", base | {"src/old.so": built.library}, env=["LD_LIBRARY_PATH=/src/build"])
    checkout = write_files(tmp_path / "mine", {"build/libleaf.so": built.library})
    assert owners(target, "--mount", f"{checkout}:/src:ro") == {"/src/build/libleaf.so": "mine"}
    assert leaf_of(target, "--mount", f"{checkout}:/src") == "/src/build/libleaf.so"
    assert "HOST:INSIDE" in refusal(target, "--mount", "src")
    assert "no target is one" in refusal(checkout, "--mount", f"{checkout}:/src")


def test_a_finding_names_the_layer_and_its_step(tmp_path, built):
    text = linkclash("scan", image(tmp_path, {"etc/passwd": ""}, {"opt/app": built.program})).stdout
    assert "layer 2 (sha256:" in text and "RUN make step2" in text


@pytest.mark.parametrize(
    "database",
    [
        {
            "var/lib/dpkg/status": "Package: leaf\nStatus: install ok installed\nArchitecture: all\nVersion: 1\n",
            "var/lib/dpkg/info/leaf:all.list": "/.\n/lib/libleaf.so\n/usr/bin/tool\n",
        },
        {
            "var/lib/dpkg/status.d/leaf": "Package: leaf\nVersion: 1\n",
            "var/lib/dpkg/status.d/leaf.md5sums": "00  lib/libleaf.so\n00  usr/bin/tool\n",
        },
        {"lib/apk/db/installed": "P:leaf\nV:1\nF:lib\nR:libleaf.so\nF:usr/bin\nR:tool\n\n"},
    ],
    ids=["dpkg", "distroless", "apk"],
)
def test_system_packages_own_their_files_and_are_not_audited(tmp_path, base, built, database):
    target = image(tmp_path, base | {"lib": Link("usr/lib"), "usr/bin/tool": built.program}, database)
    assert owners(target) == {"/usr/lib/libleaf.so": "leaf"}


def python_root(folder, built):
    """A system Python and a virtual environment, each with one package."""
    write_files(folder, {"etc/passwd": "", "usr/bin/python3.12": built.library, "usr/lib/python3.12/os.py": ""})
    write_files(folder, {"usr/lib/libleaf.so": built.library, "venv/pyvenv.cfg": "home = /usr/bin"})
    (folder / "venv/bin").mkdir()
    (folder / "venv/bin/python").symlink_to("/usr/bin/python3.12")
    for prefix, name in ("usr", "alpha"), ("venv", "beta"):
        install(folder / prefix / "lib/python3.12/site-packages", name, {f"{name}/libx.so": built.library})
    return folder


def test_every_python_is_found_and_a_wheel_is_laid_over_each(tmp_path, built):
    root = python_root(tmp_path / "root", built)
    assert sorted(owners(root).values()) == ["alpha", "beta"]
    new = wheel(tmp_path, "beta", {"beta/libnew.so": built.library}, version="2.0")
    assert owners(root, new) == {
        "/usr/lib/python3.12/site-packages/alpha/libx.so": "alpha",
        f"{new.name}!beta/libnew.so": "beta",
    }


def test_the_users_script_is_read_from_the_host(tmp_path, built):
    root = python_root(tmp_path / "root", built)
    (root / "usr/lib/libleaf.so").unlink()
    core = elf.extension(tmp_path / "_core.so", needs=[built.library], flags=["-nostdlib"])
    install(root / "venv/lib/python3.12/site-packages", "gamma", {"_core.so": core})
    script = write_files(tmp_path / "project", {"main.py": "import helper", "helper.py": "import _core"}) / "main.py"
    assert "helper.py:1" in linkclash("scan", root, "--source", script).stdout


def test_what_pip_or_a_mount_brings_is_not_taken_for_the_images_own(tmp_path, built):
    root = python_root(tmp_path / "root", built)
    (root / "usr/lib/libleaf.so").unlink()
    install(root / "usr/lib/python3.12/site-packages", "gamma", {"../../libfar.so": built.library})
    checkout = write_files(tmp_path / "mine", {".venv/pyvenv.cfg": "home = /elsewhere"})
    install(checkout / ".venv/lib/python3.11/site-packages", "delta", {"libx.so": built.library})
    text = linkclash("scan", root, "--mount", f"{checkout}:/src").stdout
    assert "(/venv)" in text and "(programs)" not in text and ".venv" not in text


def test_platform_chooses_from_an_index(tmp_path, built):
    def for_platform(arch):
        platform = {"os": "linux", "architecture": arch}
        return add_manifest(tmp_path, [{f"{arch}/libleaf.so": built.library}], arch=arch, platform=platform)

    attestation = add_manifest(tmp_path, [b"{}"], platform={"os": "unknown", "architecture": "unknown"})
    not_pulled = {"digest": "sha256:" + "0" * 64, "size": 1}
    index = {"manifests": [for_platform("amd64"), for_platform("arm64"), attestation, not_pulled]}
    write_index(tmp_path, add_blob(tmp_path, index))
    assert list(objects(tmp_path, "--platform", "linux/amd64")) == ["/amd64/libleaf.so"]
    assert "only for linux/amd64 and linux/arm64" in refusal(tmp_path, "--platform", "linux/s390x")


def test_a_tag_chooses_among_images(tmp_path, built):
    def tagged(tag):
        annotations = {"org.opencontainers.image.ref.name": tag}
        return add_manifest(tmp_path, [{f"{tag}/libleaf.so": built.library}], annotations=annotations)

    write_index(tmp_path, tagged("old"), tagged("new"))
    assert "old and new" in refusal(tmp_path)
    assert list(objects(f"oci-dir:{tmp_path}:new")) == list(objects(f"{tmp_path}:new")) == ["/new/libleaf.so"]


def test_a_truncated_layer(tmp_path, base):
    (layer,) = layer_files(image(tmp_path, base))
    layer.write_bytes(layer.read_bytes()[:-40])
    assert "layer 1" in refusal(tmp_path) and "truncated" in refusal(tmp_path)
    assert "truncated" in refusal(image(tmp_path, base, compress=lambda data: gzip.compress(data)[:-40]))
    assert "truncated" in refusal(image(tmp_path, tar(base)[:2000], compress=bytes))


def test_a_wrong_digest(tmp_path, base):
    (layer,) = layer_files(image(tmp_path, base, compress=bytes))
    layer.write_bytes(layer.read_bytes().replace(b"leaf\0", b"lief\0"))
    assert "wrong digest" in refusal(tmp_path)


@pytest.mark.parametrize("files", [{"../outside": "x"}, {"a/../../outside": "x"}, {"a": Link("../b", hard=True)}])
def test_a_path_that_escapes(tmp_path, files):
    assert "leaves the archive" in refusal(image(tmp_path / "image", files))
    assert [path.name for path in tmp_path.iterdir()] == ["image"]


def test_a_digest_cannot_name_a_file_outside(tmp_path):
    assert "no SHA-256" in refusal(write_index(tmp_path, {"digest": "sha256:../../index.json"}))


@pytest.mark.parametrize(
    "index", ["[", "[]", "7", json.dumps({"manifests": [3]}), "[" * 100_000 + "]" * 100_000], ids=len
)
def test_a_malformed_index(tmp_path, index):
    write(write_index(tmp_path) / "index.json", index)
    assert str(tmp_path) in refusal(tmp_path)


def test_an_image_with_nothing_of_its_own(tmp_path):
    assert "nothing to audit" in refusal(image(tmp_path, {"etc/passwd": ""}))


@pytest.mark.parametrize("sign", ["annotation", "subject", "configuration"])
def test_an_attestation_is_no_second_image(tmp_path, base, sign):
    real = add_manifest(tmp_path, [base], annotations={"io.containerd.image.name": "app:1"})
    config = add_blob(tmp_path, {"os": "unknown", "architecture": "unknown"} if sign == "configuration" else {})
    manifest = {
        "config": config,
        "layers": [add_blob(tmp_path, {})],
        **({"subject": real} if sign == "subject" else {}),
    }
    annotations = {"io.containerd.manifest.subject": real["digest"]} if sign == "annotation" else {}
    attestation = add_blob(tmp_path, manifest, annotations=annotations)
    assert leaf_of(write_index(tmp_path, real, attestation)) == "/usr/lib/libleaf.so"


@pytest.mark.parametrize(("working_folder", "found"), [("/srv", "/srv/lib/libleaf.so"), ("", None)])
def test_a_relative_library_path_counts_from_the_working_folder(tmp_path, built, working_folder, found):
    files = {"opt/app": built.program, "srv/lib/libleaf.so": built.library}
    assert leaf_of(image(tmp_path, files, env=["LD_LIBRARY_PATH=./lib"], working_folder=working_folder)) == found


def test_files_that_are_hard_links_to_an_object_store_are_read(tmp_path):
    core = elf.extension(tmp_path / "_core.so", needs=[elf.shared(tmp_path / "libgone.so")], flags=["-nostdlib"])
    site = install(
        tmp_path / "site",
        "alpha",
        {"alpha/__init__.py": "import os\n" * 9 + "from . import _core", "alpha/_core.so": core},
    )
    files = {
        f"usr/lib/python3.12/site-packages/{path.relative_to(site)}": path for path in site.rglob("*") if path.is_file()
    }
    stored = {
        f"objects/{number}.{'o' if path.suffix == '.so' else 'file'}": path
        for number, path in enumerate(files.values())
    }
    links = {name: Link(original, hard=True) for name, original in zip(files, stored, strict=True)}
    reports = [scan(image(tmp_path / name, layer)) for name, layer in (("plain", files), ("linked", stored | links))]
    plain, linked = ([(finding["severity"], finding["message"]) for finding in report.findings] for report in reports)
    assert linked == plain and plain[0][0] == "error"


@pytest.mark.parametrize("dialect", ["gnu", "posix"])
def test_a_program_that_is_stored_sparse_is_not_passed_over(tmp_path, built, dialect):
    write_files(
        tmp_path / "files", {"opt/app": built.program, "usr/lib/libleaf.so": built.library, "opt/holes": built.program}
    )
    os.truncate(tmp_path / "files/opt/holes", 1 << 22)
    call("tar", "--sparse", f"--format={dialect}", "-cf", tmp_path / "layer.tar", "-C", tmp_path / "files", ".")
    assert scan(image(tmp_path / "image", (tmp_path / "layer.tar").read_bytes())).json["unread"] == ["/opt/holes"]
