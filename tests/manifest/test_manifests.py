"""Manifests as targets. alpha before 1.2 breaks beta 2.0."""

import os
import socket
import sys

import pytest

from support import call, write, write_files

CLASH = "alpha==1.0\nbeta==2.0\n"
PROJECT = (
    '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["alpha==1.0", "beta==2.0"]\n'
)
POETRY = """
    [[package]]
    name = "alpha"
    version = "1.0"

    [[package]]
    name = "beta"
    version = "2.0"

    [metadata]
    lock-version = "2.1"
    content-hash = "0"
    """


def errors(result):
    return [finding for finding in result.json["findings"] if finding["severity"] == "error"]


def test_a_finding_points_at_the_pin_in_an_included_file(index, tmp_path):
    files = {
        "requirements.txt": "-r more/base.txt\n-c limits.txt\nbeta>=2  # for plots\nabsent ; python_version < '3'\n",
        "more/base.txt": "# The base.\nalpha \\\n  --hash=sha256:00\n",
        "limits.txt": "alpha<1.1\n",
    }
    result = index.run("scan", "requirements.txt", "--format=json", cwd=write_files(tmp_path, files))
    [finding] = errors(result)

    assert (result.status, finding["rule"]) == (1, "soname-collision")
    assert finding["versions"] == {"alpha": "1.0", "beta": "2.0"}
    assert finding["location"] == {"file": "more/base.txt", "line": 2}


@pytest.mark.parametrize("name", ["pyproject.toml", "uv.lock", "pylock.toml", "poetry.lock", "."])
def test_each_format_gives_the_same_error(index, tmp_path, name):
    write_files(tmp_path, {"pyproject.toml": PROJECT, "poetry.lock": POETRY})
    call("uv", "export", "--no-emit-project", "-o", "pylock.toml", cwd=tmp_path, env=index.env)

    assert [each["rule"] for each in errors(index.run("scan", name, "--format=json", cwd=tmp_path))] == [
        "soname-collision"
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_was_saved_on_windows(index, tmp_path, encoding):
    path = write(tmp_path / "requirements.txt", CLASH.replace("\n", "\r\n").encode(encoding))

    assert len(errors(index.run("scan", path, "--format=json"))) == 1


@pytest.mark.parametrize("name", ["uv.lock", "pylock.toml", "poetry.lock", "pixi.lock"])
def test_an_empty_lock_is_no_pass(index, tmp_path, name):
    result = index.run("scan", write(tmp_path / name, "\n"))

    assert (result.status, f"{name}: it is empty" in result.stderr) == (2, True)


@pytest.mark.parametrize("options", [[], [".", "--config"]], ids=["manifest", "configuration"])
def test_an_opening_comment_in_latin_1_is_refused(index, tmp_path, options):
    path = write(tmp_path / "uv.lock", "# Locked.\n# Café\nversion = 1\n".encode("latin-1"))
    result = index.run("scan", *options, path, cwd=tmp_path)

    assert (result.status, "uv.lock:2" in result.stderr) == (2, True)


def test_diff_says_what_a_bump_adds_and_cures(index, tmp_path):
    write_files(tmp_path, {"good.txt": "alpha==1.0\nbeta==1.0\n", "bad.txt": CLASH})

    assert index.run("diff", "good.txt", "bad.txt", cwd=tmp_path).status == 1
    assert index.run("diff", "bad.txt", "good.txt", cwd=tmp_path).status == 0


def test_nothing_is_built_and_what_has_no_wheel_is_named(index, tmp_path):
    files = {
        "requirements.txt": "beta==2.0\ndelta\nunbuilt\n-e ./local\n",
        "local/setup.py": f"open('{tmp_path}/ran', 'w')",
    }
    result = index.run("scan", "requirements.txt", cwd=write_files(tmp_path, files))

    assert (result.status, (tmp_path / "ran").exists()) == (2, False)
    assert "unbuilt" in result.stdout and "./local" in result.stdout and "Audited requirements.txt" in result.stdout


@pytest.mark.parametrize("order", [("plain", "extended"), ("extended", "plain")])
def test_the_later_line_overwrites_the_earlier(index, tmp_path, venv, order):
    for name in order:
        call("uv", "pip", "install", "--python", venv.python, name, env=index.env)
    path = write(tmp_path / "requirements.txt", "\n".join(order) + "\n")
    [installed], [locked] = (index.run("scan", target, "--format=json").json["findings"] for target in (venv, path))

    assert (locked["rule"], locked["message"]) == ("overwritten-file", installed["message"])


def test_pins_that_contradict_their_packages_are_audited_but_never_pass(index, tmp_path):
    files = {
        "clashing.txt": "alpha==1.3\nbeta==1.0\ngamma==1.0\n",
        "sound.txt": "alpha==1.3\ngamma==1.0\n",
        "loose.txt": "alpha==1.3\ngamma\n",
    }
    clashing, sound, loose = (index.run("scan", name, cwd=write_files(tmp_path, files)) for name in files)

    assert (clashing.status, "soname-collision" in clashing.stdout) == (1, True)
    assert (sound.status, "without dependencies" in sound.stdout) == (2, True)
    assert (loose.status, "uv failed" in loose.stderr) == (2, True)


def test_each_platform_is_an_environment(index, tmp_path):
    path = write(tmp_path / "requirements.txt", CLASH.replace("\n", " ; sys_platform == 'linux'\n"))
    result = index.run("scan", path, "--format=json", "--python-version=3.11", "--python-version=3.13")

    assert [each["name"] for each in result.json["environments"]] == [f"{path} (Python 3.{n})" for n in (11, 13)]
    assert len(errors(result)) == 1


@pytest.mark.parametrize("state", ["refuses", "is down"])
def test_an_index_that_fails_is_no_pass_and_shows_no_password(index, tmp_path, state):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"{index.url}/refuses" if state == "refuses" else f"http://127.0.0.1:{unheard.getsockname()[1]}"
        option = f"--index-url {url.replace('://', '://user:hunter2@')}\n"
        env = dict.fromkeys(("UV_DEFAULT_INDEX", "UV_INDEX_URL"), "")
        result = index.run("scan", write(tmp_path / "requirements.txt", option + CLASH), env=env)

    assert (result.status, "uv failed" in result.stderr) == (2, True)
    assert "hunter2" not in result.stdout + result.stderr


def test_without_uv_one_line_names_the_extra(index, tmp_path):
    result = index.run("scan", write(tmp_path / "requirements.txt", CLASH), env={"LINKCLASH_UV": "", "PATH": tmp_path})

    assert (result.status, result.stderr.count("\n"), "linkclash[uv]" in result.stderr) == (2, 1, True)


def test_against_reports_what_involves_the_wheel(index):
    mine = next(index.folder.glob("simple/beta/beta-2.0-*.whl"))
    bystander = next(index.folder.glob("simple/gamma/*.whl"))

    assert index.run("scan", mine, "--against", "alpha>=1.0,<1.2").status == 1
    assert index.run("scan", mine, "--against", "alpha").status == 0
    assert index.run("scan", bystander, "--against", "beta==2.0").status == 0
    assert "@ml" in index.run("scan", mine, "--against", "@unknown").stderr


def test_an_unknown_platform_is_refused(index, tmp_path):
    write_files(tmp_path, {"requirements.txt": "alpha\n"})
    result = index.run("scan", "requirements.txt", "--python-platform=macos-arm64", cwd=tmp_path)

    assert result.status == 2 and "macos-arm64" in result.stderr


@pytest.mark.parametrize("options", [[], ["--python-version=3.19"]], ids=["installed", "absent"])
def test_a_manifest_for_this_machine_is_audited_with_its_system(index, tmp_path, options):
    write_files(tmp_path, {"requirements.txt": "alpha\n"})
    result = index.run("scan", "requirements.txt", "-fjson", *options, cwd=tmp_path, env={"UV_PYTHON": sys.executable})

    assert os.confstr("CS_GNU_LIBC_VERSION") in result.json["environments"][0]["description"]


def test_an_error_names_the_lock_and_not_its_scratch_copy(index, tmp_path):
    result = index.run(
        "scan",
        write(
            tmp_path / "pylock.toml",
            'lock-version = "1.0"\n[[packages]]\nname = "alpha"\nwheels = [{ size = "big" }]\n',
        ),
    )

    assert (result.status, "uv failed" in result.stderr, ".tmp-linkclash" in result.stderr) == (2, True, False)


@pytest.mark.parametrize("options", [[], ["--python-version=3.41"]], ids=["here", "absent"])
def test_a_wheels_data_files_go_where_its_run_path_expects_them(index, tmp_path, venv, options):
    call("uv", "pip", "install", "--python", venv.python, "epsilon", env=index.env)
    result = index.run("scan", write(tmp_path / "requirements.txt", "epsilon"), "--fail-on=warning", *options)

    assert venv.imports("epsilon").status == 0
    assert (result.status, "1 package," in result.stdout) == (0, True)
