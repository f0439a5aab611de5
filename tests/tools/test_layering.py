import pytest

from support import write_files
from tools.layering import faults

STAGES = "linkclash_stage(base)\nlinkclash_stage(binary LIEF::LIEF)\nlinkclash_stage(cli)\n"


@pytest.mark.parametrize(
    ("path", "header", "allowed"),
    [
        ("src/cli/a.cpp", '"linkclash/base/text.hpp"', True),
        ("src/main.cpp", '"linkclash/cli/run.hpp"', True),
        ("src/base/a.cpp", '"linkclash/linkclash.hpp"', True),
        ("src/binary/elf/a.hpp", "<LIEF/ELF.hpp>", True),
        ("src/base/a.cpp", '"linkclash/cli/run.hpp"', False),
        ("src/base/a.cpp", '"../cli/private.hpp"', False),
        ("src/cli/a.cpp", "<capstone/capstone.h>", False),
        ("include/linkclash/binary/a.hpp", "<LIEF/ELF.hpp>", False),
        ("include/linkclash/linkclash.hpp", '"linkclash/base/text.hpp"', False),
    ],
)
def test_an_include(tmp_path, path, header, allowed):
    write_files(tmp_path, {"CMakeLists.txt": STAGES, path: f"// A file.\n#include {header}\n"})
    assert [fault.partition(": ")[0] for fault in faults(tmp_path)] == ([] if allowed else [f"{path}:2"])
