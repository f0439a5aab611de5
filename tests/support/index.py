"""A package index on this machine, with releases that really clash."""

import contextlib
import functools
import hashlib
import http.server
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import Result, elf, linkclash, needs, wheel, write
from support.tools import Argument, Variables

TAG = "cp38-abi3-manylinux_2_17_x86_64"
# alpha and beta each bundle libshared.so.1, and the first to be loaded serves both.
RELEASES = {
    ("alpha", "1.0"): "old",
    ("alpha", "1.1"): "old",
    ("alpha", "1.2"): "new",  # Yanked.
    ("alpha", "1.3rc1"): "new",
    ("alpha", "1.3"): "new",
    ("alpha", "2.0"): "new",
    ("beta", "1.0"): "old",
    ("beta", "2.0"): "new",
}


@dataclass
class Index:
    url: str
    folder: Path
    env: Variables

    def run(self, *arguments: Argument, env: Variables | None = None, **options: Any) -> Result:
        return linkclash(*arguments, env={**self.env, **(env or {})}, **options)


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path.startswith("/refuses"):
            self.send_error(403)
        else:
            super().do_GET()

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


def publish(folder: Path) -> None:
    built: dict[str, dict[str, str | Path]] = {}
    for kind, functions in {"old": ["first"], "new": ["first", "second"]}.items():
        source = "".join(f"int {name}(void) {{ return 0; }}" for name in functions)
        library = elf.shared(folder / kind / "libshared.so.1", source)
        call = functions[-1]
        core = elf.extension(
            folder / kind / "_core.so", f"int {call}(void);", init=f"{call}();", needs=[library], rpath="$ORIGIN"
        )
        built[kind] = {"__init__.py": "from . import _core", "_core.so": core, library.name: library}
    for (name, version), kind in RELEASES.items():
        files = {f"{name}/{path}": content for path, content in built[kind].items()}
        wheel(folder / "simple" / name, name, files, version=version, tag=TAG)
    wheel(folder / "simple/gamma", "gamma", {"gamma.py": ""}, tag="py3-none-any", requires=["alpha<1.2"])
    # Both own the file `cv.py`, and the later install keeps it.
    for name in ("plain", "extended"):
        wheel(folder / "simple" / name, name, {"cv.py": f"EDITION = '{name}'\n"}, tag="py3-none-any")
    # One build of zeta overwrites another, but for a file that only the other has.
    for name, version, kind in (("zeta", "1.0", "old"), ("zeta", "2.0", "old"), ("zeta-gpu", "2.0", "new")):
        files = {f"zeta/{path}": content for path, content in built[kind].items()}
        files[f"zeta/{kind}.py"] = "ON = True"
        wheel(folder / "simple" / name, name, files, version=version, tag=TAG)
    # As MKL does, it puts its library in the prefix's lib folder.
    library = elf.shared(folder / "data/libdata.so.1", "int data(void) { return 0; }")
    core = elf.extension(
        folder / "data/epsilon.so", "int data(void);", init="data();", needs=[library], rpath="$ORIGIN/../.."
    )
    beside = {core.name: core, f"epsilon-1.0.data/data/lib/{library.name}": library}
    wheel(folder / "simple/epsilon", "epsilon", beside, version="1.0", tag=TAG)
    moves_path = {"delta.pth": "import sys; sys.path.append('/nowhere')\n"}
    wheel(folder / "simple/delta", "delta", moves_path, tag="py3-none-any")
    write(folder / "simple/unbuilt/unbuilt-1.0.tar.gz", b"never opened")
    for project in (folder / "simple").iterdir():
        links = [
            f'<a href="{path.name}#sha256={hashlib.sha256(path.read_bytes()).hexdigest()}"'
            f"{' data-yanked' if '-1.2-' in path.name else ''}>{path.name}</a>"
            for path in sorted(project.iterdir())
        ]
        write(project / "index.html", "\n".join(links))


@contextlib.contextmanager
def serve(folder: Path) -> Iterator[Index]:
    publish(folder)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    env: Variables = {
        "LINKCLASH_UV": needs("uv"),
        "UV_DEFAULT_INDEX": f"{url}/simple",
        "UV_INDEX_URL": f"{url}/simple",
        "UV_CACHE_DIR": folder / "cache",
        "UV_NO_CONFIG": "1",
        "UV_HTTP_RETRIES": "0",
        "UV_PYTHON_DOWNLOADS": "never",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    yield Index(url, folder, env)
    server.shutdown()
