from support import macho, scan, wheel


def package(tmp_path, name, class_name, **options):
    source = f"""
    __attribute__((objc_root_class, visibility("hidden"))) @interface {class_name} @end
    @implementation {class_name} @end
    """
    library = macho.dylib(tmp_path / f"lib{name}.dylib", source, language="objective-c", **options)
    core = macho.extension(tmp_path / name / "_core.so", needs=[library], rpaths=["@loader_path"])
    files = {f"{name}/__init__.py": "from . import _core", f"{name}/_core.so": core, f"{name}/{library.name}": library}
    return wheel(tmp_path, name, files, tag="cp312-abi3-macosx_11_0_arm64")


def test_one_class_in_two_packages(tmp_path):
    report = scan(package(tmp_path, "alpha", "Receiver"), package(tmp_path, "beta", "Receiver", chained=True))
    finding = report.one("duplicate-objc-class")

    assert (finding["severity"], sorted(finding["packages"])) == ("warning", ["alpha", "beta"])
    assert "Receiver" in finding["message"]
    assert finding["safe_order"] == []


def test_different_classes(tmp_path):
    assert not scan(package(tmp_path, "alpha", "Receiver"), package(tmp_path, "beta", "Sender")).problems
