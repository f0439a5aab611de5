"""Output that did more than report."""

import re
import shutil

from cases.case import Bench, Miss
from cases.faults.kit import SAMPLES, Faults, audit, unpack
from support import ROOT, write_files

FAULTS = Faults("Small inputs that once misled it")


@FAULTS.add
def isolate_pytest_runner_command(bench: Bench) -> None:
    tests = write_files(bench.folder / "tests", {"test_##[error].py": "import shader", "test_a.py": "import jitter"})
    result = audit("isolate", unpack(bench.folder / "site-packages"), "--source", tests, "--format=pytest")
    if "##[" in result.stdout or "test_a.py" not in result.stdout:
        raise Miss("a file's name is printed as a command to the CI runner", result)


@FAULTS.add
def readme_example(bench: Bench) -> None:
    session = re.findall(r"(?ms)^```console\n(.*?)^```", (ROOT / "README.md").read_text())[0]
    (_, pins), (scan, shown), *_ = (step.split("\n", 1) for step in session.split("$ ")[1:])
    write_files(bench.folder, {"requirements.txt": pins})
    result = audit(*scan.split()[1:], cwd=bench.folder)
    if shown.partition("  ...")[0] not in result.stdout:
        raise Miss("the README shows another report", result)


@FAULTS.add
def markdown_autolink(bench: Bench) -> None:
    site = unpack(bench.folder / "site-packages")
    (site / "jitter.libs").rename(site / "a www.example.com")
    for file in (site / "jitter/__init__.py", *site.glob("jitter-*/[MR]*")):
        text = file.read_text().replace("Name: jitter", "Name: www.example.com")
        file.write_text(text.replace("jitter.libs", "a www.example.com"))
    result = audit("scan", site, "--verbose", "--format=markdown")
    prose = re.sub(r"(?m)^    .*|`[^`\n]*`", "", result.stdout)
    if re.search(r"(?m)(^|[ *_~(])www\.example\.com", prose) or result.status != 1:
        raise Miss("GitHub would make a link of a name", result)


@FAULTS.add
def output_overwrites_target(bench: Bench) -> None:
    wheels = sorted(shutil.copytree(SAMPLES / "healthy", bench.folder / "wheels").iterdir())
    before = wheels[0].read_bytes()
    result = audit("scan", *wheels, f"--output=json={wheels[0]}")
    if wheels[0].read_bytes() != before:
        raise Miss("the report replaces a wheel", result)
