"""Container images written byte by byte, for the layers that no builder would make."""

import gzip
import hashlib
import io
import json
import tarfile
from dataclasses import dataclass
from pathlib import Path

from support import write
from support.files import as_bytes


@dataclass
class Link:
    target: str
    hard: bool = False


def tar(files, format=tarfile.PAX_FORMAT):
    """A name that ends in a slash is a folder."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=format) as archive:
        for name, content in files.items():
            entry, data = tarfile.TarInfo(name), b""
            if isinstance(content, Link):
                entry.type, entry.linkname = tarfile.LNKTYPE if content.hard else tarfile.SYMTYPE, content.target
            elif name.endswith("/"):
                entry.type = tarfile.DIRTYPE
            else:
                data = as_bytes(content)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def blob_path(folder: Path, descriptor) -> Path:
    return folder / "blobs" / descriptor["digest"].replace(":", "/")


def add_blob(folder: Path, content, **more):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    descriptor = {"digest": f"sha256:{hashlib.sha256(data).hexdigest()}", "size": len(data), **more}
    write(blob_path(folder, descriptor), data)
    return descriptor


def add_manifest(folder: Path, layers, *, arch="amd64", env=(), working_folder="", compress=gzip.compress, **more):
    """Each layer is files, or the bytes of a tar file."""
    plain = [layer if isinstance(layer, bytes) else tar(layer) for layer in layers]
    config = {
        "os": "linux",
        "architecture": arch,
        "config": {"Env": list(env), "WorkingDir": working_folder},
        "rootfs": {"diff_ids": [f"sha256:{hashlib.sha256(data).hexdigest()}" for data in plain]},
        "history": [
            {"created_by": "/bin/sh -c #(nop)  ENV A=b", "empty_layer": True},
            *({"created_by": f"RUN /bin/sh -c make step{n + 1} # buildkit"} for n in range(len(plain))),
        ],
    }
    manifest = {"config": add_blob(folder, config), "layers": [add_blob(folder, compress(data)) for data in plain]}
    return add_blob(folder, manifest, **more)


def write_index(folder: Path, *manifests) -> Path:
    write(folder / "oci-layout", '{"imageLayoutVersion": "1.0.0"}')
    write(folder / "index.json", json.dumps({"schemaVersion": 2, "manifests": manifests}))
    return folder


def image(folder: Path, *layers, **options) -> Path:
    return write_index(folder, add_manifest(folder, layers, **options))


def layer_files(folder: Path) -> list[Path]:
    (manifest,) = json.loads((folder / "index.json").read_text())["manifests"]
    return [blob_path(folder, layer) for layer in json.loads(blob_path(folder, manifest).read_text())["layers"]]
