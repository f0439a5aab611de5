"""Owners of system files, from a database that rpm itself wrote."""

import pytest

from support import call, elf, linkclash, write

SPEC = """
Name: widget-libs
Version: 1.4
Release: 7
Summary: A library
License: MIT
AutoReqProv: no
%define __os_install_post %nil
%description
A library.
%install
install -D {library} %{{buildroot}}/usr/lib64/libwidget.so.1
%files
/usr/lib64/libwidget.so.1
"""


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "root"
    library = elf.shared(root / "usr/lib64/libwidget.so.1")
    spec = write(tmp_path / "widget.spec", SPEC.format(library=library))
    call("rpmbuild", "--define", f"_topdir {tmp_path / 'top'}", "-bb", spec)
    call("rpm", "--dbpath", root / "var/lib/rpm", "--justdb", "--nodeps", "-i", *tmp_path.glob("top/RPMS/*/*.rpm"))
    elf.executable(root / "opt/app/bin/app", needs=[library])
    write(root / "etc/os-release", "ID=almalinux\n")
    return root


def test_a_library_is_attributed_to_its_package(root):
    objects = linkclash("graph", root).json["objects"]

    assert {each["path"].rpartition("/")[2]: each["package"] for each in objects}["libwidget.so.1"] == "widget-libs"


def test_a_damaged_database_is_named(root):
    write(root / "var/lib/rpm/rpmdb.sqlite", b"not a database" * 100)
    result = linkclash("scan", root)

    assert result.status != 0 and "rpmdb.sqlite" in result.stdout
