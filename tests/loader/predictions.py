"""What linkclash says that the loader will do."""

from pathlib import Path

from support import linkclash


def objects_in_graph(*arguments):
    return {item["path"]: item for item in linkclash("graph", "--format", "json", *arguments).json["objects"]}


def needs_of(path, *arguments):
    """Where each of one file's needs leads, when `arguments` (by default the file itself) is the target."""
    item = objects_in_graph(*(arguments or [path]))[str(path)]
    return {need["name"]: need["path"] for need in item["needs"]}


class Simulation:
    def __init__(self, target, imports, *arguments):
        document = linkclash("simulate", "--format", "json", target, "--import", imports, *arguments).json
        self.objects = {item["path"]: item["global"] for item in document["objects"]}
        self.assumed = document["assumed"]
        self.bindings = {(item["from"], item["symbol"], item["to"]) for item in document["bindings"]}

    @property
    def names(self):
        return [Path(path).name for path in self.objects]

    def target(self, source, symbol):
        """The name of the file that a symbol of the file named `source` binds to, or None."""
        found = [to for path, name, to in self.bindings if Path(path).name == source and name == symbol]
        assert len(found) <= 1, found
        return Path(found[0]).name if found else None
