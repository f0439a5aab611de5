"""Measures the precision and recall of `linkclash inventory` on stripped binaries whose contents are known.

    python -m tools.measure_inventory --archives /usr/lib/x86_64-linux-gnu --binaries some/venv

--archives links each static library of ENTRY_POINTS that it finds into a file that exports nothing, once with and once
without --gc-sections. The linker's map says which libraries went in. A caller of the shared library is a negative.

--binaries takes real ELF files that still have a symbol table, and strips a copy of each. A library is present when the
table defines one of its markers, absent when it has under ten of its names, and otherwise left out of the count.
"""

from __future__ import annotations

import argparse
import fnmatch
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomllib

ROOT = Path(__file__).resolve().parent.parent
FEW_NAMES = 10

# The library, its archives (Debian's names), and the functions that each typical user calls.
ENTRY_POINTS = [
    ("abseil", "absl_synchronization absl_base absl_malloc_internal", ["_ZN4absl7debian35Mutex4LockEv"]),
    ("brotli", "brotlidec brotlienc brotlicommon", ["BrotliDecoderDecompress", "BrotliEncoderCompress"]),
    ("bzip2", "bz2", ["BZ2_bzBuffToBuffDecompress", "BZ2_bzBuffToBuffCompress"]),
    ("c-ares", "cares", ["ares_init ares_getaddrinfo ares_strerror"]),
    ("curl", "curl", ["curl_easy_init curl_easy_perform"]),
    ("expat", "expat", ["XML_ParserCreate XML_Parse XML_ErrorString"]),
    ("ffmpeg", "avutil", ["av_frame_alloc av_frame_get_buffer av_strerror"]),
    ("fftw", "fftw3", ["fftw_plan_dft_1d fftw_execute"]),
    ("freetype", "freetype", ["FT_Init_FreeType FT_New_Face"]),
    ("gflags", "gflags", ["_ZN6google21ParseCommandLineFlagsEPiPPPcb"]),
    ("glog", "glog", ["_ZN6google10LogMessageC1EPKci"]),
    ("gmp", "gmp", ["__gmpz_init __gmpz_mul __gmpz_get_str"]),
    ("grpc", "grpc", ["grpc_init grpc_channel_create_call"]),
    ("hdf5", "hdf5_serial", ["H5Fopen H5Dread"]),
    ("jemalloc", "jemalloc_pic", ["mallocx"]),
    ("libc++", "c++", ["_ZNSt3__16locale7classicEv"]),
    ("libjpeg", "jpeg", ["jpeg_std_error jpeg_CreateDecompress", "jpeg_std_error jpeg_CreateCompress"]),
    ("libpng", "png16", ["png_create_read_struct png_read_png", "png_create_write_struct png_write_png"]),
    ("libpq", "pq", ["PQconnectdb PQexec"]),
    ("libstdc++", "stdc++", ["_ZNSt6locale7classicEv", "__cxa_throw"]),
    ("libtiff", "tiff", ["TIFFOpen TIFFReadScanline"]),
    ("libuv", "uv_a", ["uv_loop_init uv_run uv_queue_work uv_strerror"]),
    ("libwebp", "webp", ["WebPDecodeRGB", "WebPEncodeRGB"]),
    ("libxml2", "xml2", ["xmlReadMemory"]),
    ("libyaml", "yaml", ["yaml_parser_initialize yaml_parser_load", "yaml_emitter_initialize yaml_emitter_dump"]),
    ("lz4", "lz4", ["LZ4F_decompress LZ4F_getErrorName", "LZ4_decompress_safe"]),
    ("nghttp2", "nghttp2", ["nghttp2_session_client_new nghttp2_session_mem_recv"]),
    ("openjpeg", "openjp2", ["opj_create_decompress opj_decode"]),
    ("openssl", "ssl crypto", ["SSL_CTX_new SSL_connect", "EVP_sha256 EVP_Digest"]),
    ("pcre2", "pcre2-8", ["pcre2_compile_8 pcre2_match_8"]),
    ("protobuf", "protobuf", ["_ZN6google8protobuf14DescriptorPool14generated_poolEv"]),
    ("protobuf", "protobuf-lite", ["_ZN6google8protobuf11MessageLite14ParseFromArrayEPKvi"]),
    ("re2", "re2", ["_ZN3re23RE2C1EPKc"]),
    ("snappy", "snappy", ["snappy_compress snappy_uncompress"]),
    ("sqlite", "sqlite3", ["sqlite3_open sqlite3_exec"]),
    ("tcmalloc", "tcmalloc_minimal", ["tc_malloc"]),
    ("xz", "lzma", ["lzma_stream_decoder lzma_code", "lzma_easy_encoder lzma_code"]),
    ("zeromq", "zmq", ["zmq_ctx_new zmq_socket"]),
    ("zlib", "z", ["uncompress", "compress", "gzopen gzread"]),
    ("zstd", "zstd", ["ZSTD_decompress ZSTD_getErrorName", "ZSTD_compress"]),
]


@dataclass
class Sample:
    label: str
    path: Path
    present: set[str]
    undecided: set[str] = field(default_factory=set)


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout


def link(path: Path, calls: list[str], inputs: list[str]) -> bool:
    """Makes a program, since few archives are built for shared objects. What it needs besides stays undefined."""
    table = ", ".join(calls)
    source = f"extern char {', '.join(f'{call}[]' for call in calls)}; void* used[] = {{{table}}};"
    source += "int main(int count, char** words) { return used[count] == words; }"
    command = ["gcc", "-s", "-w", "-o", str(path), "-x", "c", "-", "-x", "none", *inputs]
    command += ["-no-pie", "-Wl,--unresolved-symbols=ignore-all"]
    return subprocess.run(command, input=source, text=True, capture_output=True, check=False).returncode == 0


def linked_samples(folders: list[Path], scratch: Path) -> Iterator[Sample]:
    def find(name: str) -> list[str]:
        return [str(folder / name) for folder in folders if (folder / name).is_file()][:1]

    for library, names, users in ENTRY_POINTS:
        archives = [path for name in names.split() for path in find(f"lib{name}.a")]
        shared = [path for name in names.split() for path in find(f"lib{name}.so")]
        for number, calls in enumerate(users):
            stem = f"{names.split()[0]}-{number}"
            for suffix, flags in (("", []), ("-gc", ["-Wl,--gc-sections"])):
                path, listing = scratch / f"{stem}{suffix}", scratch / "map"
                if archives and link(path, calls.split(), [*archives, *flags, f"-Wl,-Map={listing}"]):
                    went_in = any(f"{archive}(" in listing.read_text() for archive in archives)
                    yield Sample(f"{path.name} ({calls})", path, {library} if went_in else set())
            if shared and link(scratch / f"{stem}-caller", calls.split(), shared):
                yield Sample(f"{stem}-caller", scratch / f"{stem}-caller", set())


def name_matcher(rule: dict[str, Any]) -> re.Pattern[str]:
    scopes = ["".join(f"{len(part)}{part}" for part in name.split("::")) for name in rule.get("namespaces", [])]
    patterns = [*map(fnmatch.translate, rule.get("symbols", [])), *(f"_ZNK?{scope}" for scope in scopes)]
    patterns.append(f".*_{re.escape(rule['name'])}")  # A copy that was moved into its host's namespace.
    return re.compile("|".join(patterns))


def real_samples(folders: list[Path], rules: list[dict[str, Any]], scratch: Path) -> Iterator[Sample]:
    seen = set()
    for path in sorted(path for folder in folders for path in folder.rglob("*.so*")):
        if path.is_symlink() or not path.is_file() or (path.name, path.stat().st_size) in seen:
            continue
        seen.add((path.name, path.stat().st_size))
        names = set(output("nm", "--defined-only", "--no-sort", "--format=just-symbols", path).split())
        if not names:
            continue
        sample = Sample(str(path), scratch / f"real-{len(seen)}.so", set())
        output("strip", "-o", sample.path, path)
        for rule in rules:
            if not names.isdisjoint(rule.get("markers", [])):
                sample.present.add(rule["name"])
            elif not rule.get("markers") or sum(1 for _ in filter(name_matcher(rule).match, names)) >= FEW_NAMES:
                sample.undecided.add(rule["name"])
        # A fork defines the original's markers too.
        for rule in rules:
            if rule["name"] in sample.present:
                sample.undecided.update(rule.get("supersedes", []))
                sample.present.difference_update(rule.get("supersedes", []))
        if sample.path.exists():
            yield sample


def measure(title: str, samples: Iterator[Sample], program: Path, known: set[str]) -> None:
    files = right = wrong = missed = hidden = hidden_right = 0
    for sample in samples:
        document = json.loads(output(program, "inventory", "--format", "json", sample.path))
        found = {item["name"]: item for item in document["components"] if item["name"] in known}
        sample.path.unlink()
        false, absent = set(found) - sample.present - sample.undecided, sample.present - set(found)
        for verdict, names in (("false", false), ("missed", absent)):
            for name in sorted(names):
                print(f"  {verdict}: {name} in {sample.label}")
        unexported = sum(1 for name in sample.present & set(found) if not found[name].get("exported"))
        files, right = files + 1, right + len(sample.present & set(found))
        wrong, missed = wrong + len(false), missed + len(absent)
        hidden, hidden_right = hidden + unexported + len(absent), hidden_right + unexported
    print(f"{title}: {files} files, {right} right, {wrong} false, {missed} missed")
    if right:
        print(f"  precision {right / (right + wrong):.1%}, recall {right / (right + missed):.1%}")
        print(f"  of the copies that export nothing, {hidden_right} of {hidden} were found")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--archives", type=Path, nargs="+", default=[], metavar="FOLDER")
    parser.add_argument("--binaries", type=Path, nargs="+", default=[], metavar="FOLDER")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "linkclash")
    arguments = parser.parse_args()
    rules = [tomllib.loads(path.read_text()) for path in sorted((ROOT / "rules" / "libraries").glob("*.toml"))]
    known = {rule["name"] for rule in rules}
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.archives:
            measure("linked", linked_samples(arguments.archives, Path(scratch)), arguments.program, known)
        if arguments.binaries:
            measure("real", real_samples(arguments.binaries, rules, Path(scratch)), arguments.program, known)


if __name__ == "__main__":
    main()
