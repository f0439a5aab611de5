"""What linkclash sees in a target."""

from support import linkclash


def objects(*arguments, **options):
    """The objects of the dependency graph, by path."""
    document = linkclash("graph", "--format", "json", *arguments, **options).json
    return {entry["path"]: entry for entry in document["objects"]}


def owners(*arguments, **options):
    return {path: entry["package"] for path, entry in objects(*arguments, **options).items() if entry["package"]}


def resolved(entry):
    return {need["name"]: need["path"] for need in entry["needs"]}


def refusal(*arguments, **options):
    """The one line with which a scan refuses to run."""
    result = linkclash("scan", *arguments, **options)
    assert result.status == 2 and len(result.stderr.splitlines()) == 1, result
    return result.stderr
