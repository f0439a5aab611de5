"""Prints the step output by which action.yml caches its wheel. A slim container has little but Python."""

import hashlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FILES = ("CMakeLists.txt", "environment.yml", "pyproject.toml")
FOLDERS = ("cmake", "include", "python", "rules", "src", "tools")

if __name__ == "__main__":
    digest = hashlib.sha256()
    paths = [*(ROOT / name for name in FILES), *(path for name in FOLDERS for path in (ROOT / name).rglob("*"))]
    for path in sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts):
        digest.update(bytes(path.relative_to(ROOT)) + hashlib.sha256(path.read_bytes()).digest())
    print(f"digest={digest.hexdigest()}")
