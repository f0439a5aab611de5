"""`pin`, whose answers are installed and run."""

from support import call, write


def install(index, venv, *requirements):
    call("uv", "pip", "install", "--python", venv.python, *requirements, env=index.env)


def test_the_nearest_release_that_is_neither_yanked_nor_early(index, venv):
    install(index, venv, "alpha==1.0", "beta==2.0")
    assert "undefined symbol" in venv.imports("alpha", "beta").stderr

    result = index.run("pin", venv, "--format=json")
    assert (result.status, result.json["changes"]) == (0, [{"package": "alpha", "from": "1.0", "to": "1.3"}])

    install(index, venv, *index.run("pin", venv).stdout.split("pip install")[1].split())
    assert venv.imports("alpha", "beta").status == 0
    assert index.run("pin", venv, "--format=json").json["changes"] == []


def test_write_keeps_the_layout_and_a_dependency_keeps_its_bound(index, tmp_path):
    text = b"# Plots.\r\nbeta==2.0  # newest\r\n\r\nalpha==1.0\r\ngamma\r\n"
    path = write(tmp_path / "requirements.txt", text)

    assert index.run("pin", path, "--write").status == 0
    assert path.read_bytes() == text.replace(b"beta==2.0", b"beta==1.0")
    assert index.run("scan", path).status == 0


def test_when_nothing_works_it_says_what_it_tried(index, tmp_path):
    path = write(tmp_path / "requirements.txt", "alpha<1.2\nbeta>=2\n")
    result = index.run("pin", path, "--write")

    assert (result.status, path.read_text()) == (1, "alpha<1.2\nbeta>=2\n")
    assert "the requirements forbid it" in result.stdout


def test_the_budget_ends_the_search(index, tmp_path):
    result = index.run("pin", write(tmp_path / "requirements.txt", "alpha==1.0\nbeta==2.0\n"), "--max-installs=1")

    assert (result.status, "budget" in result.stdout) == (1, True)


def test_warnings_count_only_when_asked(index, tmp_path):
    path = write(tmp_path / "requirements.txt", "alpha==1.0\nbeta==2.0\n")
    config = write(tmp_path / "milder.toml", '[severity]\nsoname-collision = "warning"\n')
    answers = [
        index.run("pin", path, "--format=json", "--config", config, *options).json["changes"]
        for options in ([], ["--fail-on=warning"])
    ]

    assert answers == [[], [{"package": "alpha", "from": "1.0", "to": "1.3"}]]


def changes(index, target):
    return {change["package"]: change["to"] for change in index.run("pin", target, "--format=json").json["changes"]}


def test_a_package_that_no_index_has_stays_and_its_bounds_hold(index, venv):
    install(index, venv, "alpha==1.0", "beta==2.0")
    venv.install("unbuilt", {"unbuilt.py": ""}, version="1.0")
    assert changes(index, venv) == {"alpha": "1.3"}

    venv.install("app", {"app.py": "import alpha, beta"}, requires=["alpha<1.2"])
    assert changes(index, venv) == {"beta": "1.0"}


def test_a_wheel_from_a_file_is_audited_in_each_trial_and_never_moved(index, venv):
    install(index, venv, next((index.folder / "simple/alpha").glob("alpha-1.0-*")), "beta==2.0")

    assert changes(index, venv) == {"beta": "1.0"}


def test_an_error_that_no_version_causes_moves_none(index, venv):
    install(index, venv, "--link-mode=copy", "alpha==1.0")
    (venv.site / "alpha/libshared.so.1").unlink()
    result = index.run("pin", venv)

    assert (result.status, "installing them again" in " ".join(result.stdout.split())) == (1, True)


def test_it_says_when_an_error_has_only_become_a_warning(index, tmp_path):
    answer = index.run("pin", write(tmp_path / "requirements.txt", "zeta-gpu==2.0\nzeta==1.0\n"), "-fjson").json

    assert answer["changes"] == [{"package": "zeta", "from": "1.0", "to": "2.0"}]
    assert ["install different copies" in message for message in answer["lingering"]] == [True]
