"""The Python source of a package that wraps one user of the library."""

from generated.native import entry_point
from generated.plan import User

FLAGS = {"global": "os.RTLD_GLOBAL", "deep": "os.RTLD_DEEPBIND"}


def _open(path: str, mode: str) -> str:
    return f'ctypes.CDLL(os.path.join(os.path.dirname(__file__), "{path}"){mode and f", mode={mode}"})'


def package_source(user: User, binary: str, shared_copy: str) -> str:
    """Its only public function is `use`. The two paths are relative to the package."""
    flag = FLAGS.get(user.mode, "")
    lines = ["import ctypes"] if user.form == "ctypes" or user.mode == "preload" else []
    lines += ["import os", "import sys", ""]
    if user.mode == "preload":
        lines.append(f"_library = {_open(shared_copy, 'ctypes.RTLD_GLOBAL')}")
    importing = f"from . import {binary.partition('.')[0]} as _native"
    if user.form == "ctypes":
        lines.append(f"_native = {_open(binary, flag)}")
    elif flag:
        lines += ["_flags = sys.getdlopenflags()", f"sys.setdlopenflags(_flags | {flag})"]
        lines += [importing, "sys.setdlopenflags(_flags)"]
    else:
        lines.append(importing)
    if "start" in user.calls:
        lines += ["", f"if _native.{entry_point(user, 'start')}():", '    raise ImportError("the self-test failed")']
    lines += ["", "", "def use():", f"    if _native.{entry_point(user, 'use')}():"]
    return "\n".join([*lines, '        raise RuntimeError("wrong result")', ""])
