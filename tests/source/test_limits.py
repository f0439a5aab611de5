"""Bombs are refused before they are inflated, and a failing disk is named."""

import gzip
import os
import random
import struct
import tarfile

import pytest

from source.graphs import refusal
from source.images import image, tar
from support import program, run, scan, wheel

GIBIBYTE = 1 << 30


def under_caps(*arguments, blocks=20_000):
    """Scans with 5 s of CPU, 64 MiB of memory, and a disk that seems full past `blocks` times 512 bytes."""
    caps = f'trap "" XFSZ; ulimit -t 5; ulimit -f {blocks}; exec "$@" --jobs=2'
    if "LINKCLASH_SANITIZER" not in os.environ:  # A sanitizer reserves terabytes.
        caps = f"ulimit -d 65536; {caps}"
    result = run("/bin/sh", "-c", caps, "sh", program(), "scan", *arguments)
    assert result.status > 0, result
    return " ".join((result.stdout + result.stderr).split())


def declare_size(path, size):
    """Rewrites the size that the zip directory gives for the first member."""
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, size)
    path.write_bytes(data)
    return path


def test_a_zip_bomb(tmp_path):
    bomb = wheel(tmp_path, "bomb", {"bomb/libzero.so": bytes(1 << 20)})
    assert "--max-expansion" in under_caps(declare_size(bomb, 3 * GIBIBYTE))


def test_a_zip_bomb_that_understates_its_size(tmp_path):
    bomb = wheel(tmp_path, "bomb", {"bomb/libzero.so": bytes(32 << 20)})
    assert "size is not what" in under_caps(declare_size(bomb, 1000))


def test_a_zip_bomb_whose_members_overlap(tmp_path, built):
    bomb = wheel(tmp_path, "bomb", {"bomb/libleaf.so": built.library})
    data = bomb.read_bytes()
    start, end = data.index(b"PK\x01\x02"), data.index(b"PK\x05\x06")
    directory = data[start:end] * 500
    bomb.write_bytes(data[:start] + directory + data[end : end + 12] + struct.pack("<IIH", len(directory), start, 0))
    assert "overlap" in under_caps(bomb)


@pytest.mark.parametrize("declared", [8 * GIBIBYTE, 0], ids=["member", "padding"])
def test_a_tar_bomb(tmp_path, declared):
    entry = tarfile.TarInfo("libzero.so")
    entry.size = declared
    zeros = gzip.compress(bytes(8 << 20)) * 128
    target = image(tmp_path, entry.tobuf(), compress=lambda header: gzip.compress(header) + zeros)
    assert "--max-expansion" in under_caps(target)


def test_a_tar_bomb_that_lists_one_layer_many_times(tmp_path):
    layer = tar({"data.txt": random.Random(1).randbytes(8 << 10) + bytes(1 << 20)})
    packed = gzip.compress(layer)
    assert len(layer) < 200 * len(packed)
    assert "--max-expansion" in under_caps(image(tmp_path, *[layer] * 400, compress=lambda _: packed))


@pytest.mark.parametrize(
    ("flag", "low", "high"),
    [
        ("--max-file-size", "1K", "1M"),
        ("--max-unpacked-size", "1K", "1M"),
        ("--max-entries", "2", "20"),
        ("--max-depth", "2", "5"),
    ],
)
def test_each_limit_names_the_flag_that_raises_it(tmp_path, built, flag, low, high):
    files = {"a/b/c/d/libleaf.so": built.library, "one": "", "two": ""}
    for target in image(tmp_path / "image", files), wheel(tmp_path, "alpha", files):
        assert flag in under_caps(target, flag, low)
        assert scan(target, flag, high).complete


def test_a_full_temporary_disk(tmp_path, built):
    files = {"libleaf.so": built.library}
    for target in image(tmp_path / "image", files), wheel(tmp_path, "alpha", files):
        assert "cannot write a temporary file" in under_caps(target, blocks=1)
        assert "--temp-dir" in refusal(target, "--temp-dir", tmp_path / "absent")
