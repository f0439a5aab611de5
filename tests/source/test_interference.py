"""What happens to a scan while it runs. A preloaded library acts at an exact moment, so no test depends on timing."""

import signal

import pytest

from source.images import image
from support import elf, program, run, scan, wheel

MEDDLER = r"""
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_victim(int descriptor, const char* variable) {
  struct stat opened, victim;
  const char* path = getenv(variable);
  return path && !fstat(descriptor, &opened) && !stat(path, &victim) && opened.st_ino == victim.st_ino;
}
void* mmap(void* address, size_t size, int protection, int flags, int descriptor, off_t offset) {
  if (descriptor >= 0 && is_victim(descriptor, "CUT_WHEN_MAPPED")) truncate(getenv("CUT_WHEN_MAPPED"), 0);
  return (void*)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);
}
ssize_t read(int descriptor, void* buffer, size_t size) {
  ssize_t count = syscall(SYS_read, descriptor, buffer, size);
  if (is_victim(descriptor, "CUT_WHEN_SEEN")) truncate(getenv("CUT_WHEN_SEEN"), 100);
  if (is_victim(descriptor, "REMOVE_WHEN_SEEN")) unlink(getenv("REMOVE_WHEN_SEEN"));
  return count;
}
ssize_t pwrite(int descriptor, const void* buffer, size_t size, off_t offset) {
  ssize_t count = syscall(SYS_pwrite64, descriptor, buffer, size, offset);
  if (getenv("INTERRUPT_WHEN_WRITING")) signal(SIGINT, SIG_DFL), raise(SIGINT);
  return count;
}
"""


@pytest.fixture(scope="module")
def meddler(tmp_path_factory):
    return {"LD_PRELOAD": elf.shared(tmp_path_factory.mktemp("meddler") / "libmeddler.so", MEDDLER)}


@pytest.mark.parametrize("mishap", ["CUT_WHEN_SEEN", "REMOVE_WHEN_SEEN", "CUT_WHEN_MAPPED"])
@pytest.mark.parametrize("kind", ["folder", "environment"])
def test_a_file_that_changes_during_the_scan_leaves_it_incomplete(tmp_path, venv, meddler, kind, mishap):
    target, folder = (venv, venv.site / "alpha") if kind == "environment" else (tmp_path / "tree", tmp_path / "tree")
    victim = elf.extension(folder / "_core.so", "char large_enough_to_map[1 << 17] = {1};")
    other = elf.shared(folder / "libother.so")
    if kind == "environment":
        venv.install("alpha", {"alpha/__init__.py": "", "alpha/_core.so": victim, "alpha/libother.so": other})
    assert scan(target, env=meddler).complete

    report = scan(target, env={**meddler, mishap: victim})
    assert report.status != 0 and not report.complete
    assert "_core.so" in str(report.json["unread"])


def test_an_interrupted_scan_leaves_nothing(tmp_path, built, meddler):
    files = {"libleaf.so": built.library}
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    variables = {**meddler, "INTERRUPT_WHEN_WRITING": "1", "TMPDIR": scratch}
    for target in image(tmp_path / "image", files), wheel(tmp_path, "alpha", files):
        result = run(program(), "scan", target, "--output=json=report.json", cwd=scratch, env=variables)
        assert (result.status, list(scratch.iterdir())) == (-signal.SIGINT, [])
