"""The parser against CPython's own."""

import ast
import random
import re
import sysconfig
import warnings
from collections import Counter
from pathlib import Path

import pytest

from python.facts import facts
from support import ROOT, write

ENUM = (ROOT / "src/python/syntax/node.hpp").read_text().split("enum class Syntax")[1].split("};")[0]
KINDS = re.findall(r"^  (\w+),", ENUM, re.MULTILINE)
STATEMENTS = {
    ast.For: "for_statement",
    ast.AsyncFor: "for_statement",
    ast.While: "while_statement",
    ast.Try: "try_statement",
    ast.TryStar: "try_statement",
    ast.ExceptHandler: "handler",
    ast.withitem: "with_statement",
    ast.match_case: "match_case",
    ast.Raise: "raise",
    ast.AugAssign: "augment",
    ast.IfExp: "conditional",
    ast.NamedExpr: "walrus",
    ast.Call: "call",
    ast.Subscript: "subscript",
    ast.Slice: "slice",
    ast.Dict: "dict",
    ast.List: "list",
    ast.comprehension: "for_clause",
    ast.Lambda: "lambda",
}
OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.BitAnd: "&",
}
# What the parser reads and does not keep.
DROPPED = {"annotation", "returns", "type_params", "cause", "format_spec", "pattern"}


def expected(node, path, found):
    """Counts features together with the definitions and statements that enclose them."""
    if isinstance(node, ast.Assert | ast.TypeAlias) or (isinstance(node, ast.AnnAssign) and node.value is None):
        return
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        for decorator in node.decorator_list:
            expected(decorator, path, found)
        path += (node.name,)
        found[path, "definition"] += 1
    elif isinstance(node, ast.Import | ast.ImportFrom):
        module = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""
        found[path, node.lineno, module, *(alias.name for alias in node.names)] += 1
    elif isinstance(node, ast.Attribute):
        found[path, "attribute", node.attr] += 1
    elif isinstance(node, ast.BinOp):
        # The operators of both operands tell whether precedence is right.
        sides = [OPERATORS[type(side.op)] if isinstance(side, ast.BinOp) else "" for side in (node.left, node.right)]
        found[path, "binary", OPERATORS[type(node.op)], *sides] += 1
    elif type(node) in STATEMENTS:
        found[path, STATEMENTS[type(node)]] += 1
    if isinstance(node, ast.While | ast.ExceptHandler):
        path += (STATEMENTS[type(node)],)
    for field, value in ast.iter_fields(node):
        if field not in DROPPED and field != "decorator_list":
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    expected(child, path, found)


def actual(node, path, found):
    number, text, line, *children = node
    kind = KINDS[number]
    if kind == "definition":
        path += (text,)
        found[path, kind] += 1
    elif kind in {"import", "import_from"}:
        found[path, line, text, *(alias[1] for alias in children)] += 1
    elif kind == "attribute":
        found[path, kind, text] += 1
    elif kind == "binary":
        found[path, kind, text, *(side[1] if KINDS[side[0]] == "binary" else "" for side in children)] += 1
    elif kind in STATEMENTS.values():
        found[path, kind] += 1
    if kind in {"while_statement", "handler"}:
        path += (kind,)
    for child in children[1:] if kind == "match_case" else children:
        actual(child, path, found)


def features(walk, tree):
    found = Counter()
    walk(tree, (), found)
    return found


def disagreements(paths):
    for path, parsed in zip(paths, facts("syntax", *paths), strict=True):
        with warnings.catch_warnings(action="ignore"):
            theirs = features(expected, ast.parse(path.read_bytes()))
        ours = features(actual, parsed["tree"])
        if parsed["problem"] or ours != theirs:
            yield path, parsed["problem"], list(ours - theirs)[:3], list(theirs - ours)[:3]


def imports(tmp_path, content):
    parsed = facts("syntax", write(tmp_path / "sample.py", content))[0]
    found = features(actual, parsed["tree"])
    return [(key[1], key[3]) for key in found if isinstance(key[1], int)], parsed["problem"]


def test_the_standard_library_parses_as_in_cpython():
    stdlib = Path(sysconfig.get_path("stdlib"))
    paths = sorted([*stdlib.glob("*.py"), *stdlib.glob("asyncio/*.py"), *stdlib.glob("importlib/**/*.py")])
    assert len(paths) > 150
    assert not list(disagreements(paths))


def test_awkward_syntax_parses_as_in_cpython(tmp_path):
    source = r'''
        type Pair[T] = tuple[T, T]
        def generic[T: (int, str), *Ts](a, /, b=lambda x=1, *y: x.z, *, c: "x" = 1, **d) -> T: return a.b
        class Spaced(
        Base, metaclass=M,
        ):
            text = """
        def not_code(): import nothing
        \""" """
        # a comment to the left
            def method(self):
                return f"{self.a["#)"]!r:>{width}} {{ {f'{1 + 2:=5}'} \N{BULLET} {x.y = }" rf"\{a.b}"
        with (open(a) as b, open(c) as d,): pass
        with (a.b), (c) as d: pass
        match command.split():
            case [name, *rest] | {"k": 1, **rest} if name.ok: import one
            case Point(x=0 as zero) as point: pass
        match = match(x).y; match[1]: int = 3
        try: pass
        except* (A, B) as group: from . . a . b import (c as d, e,)
        x = 1if y.a else 0x_fF + 1e-3j ** -2 ** 3 @ m | 1 << 2
        print(*a, **b, sep=[i async for i, *j in k if i if (n := j)][::2, ...])
        @decorators[0].call()
        async def later(): await x.y ** 2; yield
        value = a \
            + b
    '''
    assert not list(disagreements([write(tmp_path / "awkward.py", source)]))


def test_syntax_of_the_oldest_and_newest_versions(tmp_path):
    source = """
        async = await = 1
        greeting = t"{name!r} and {other}"
        try:
            import one
        except ImportError, OSError:
            import two
    """
    assert imports(tmp_path, source) == ([(4, "one"), (6, "two")], "")


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf# first\nx = 1\nimport one\n",
        b"# first\r\nx = '''a'''\r\nimport one\r\n",
        b"# first\rx = 1\rimport one",
        b"# -*- coding: latin-1 -*-\nx = '\xe9'\nimport one\n",
        "# coding=shift_jis\nx = '表'\nimport one\n".encode("shift_jis"),
        "# vim: set fileencoding=big5 :\nx = '功'\nimport one\n".encode("big5"),
        b"if x:\n\tpass\n\x0cimport one\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert imports(tmp_path, content) == ([(3, "one")], "")


@pytest.mark.parametrize(
    ("bad", "line"),
    [
        ("print 'old'", 2),
        ("x = (1,", 3),
        ("x = 'open", 2),
        ("if x", 2),
        ("def (:", 2),
        ("\0\1\2 $", 2),
        ("(" * 9999, 2),
    ],
    ids=range(7),
)
def test_a_bad_line_costs_only_itself(tmp_path, bad, line):
    found = imports(tmp_path, f"import one\n{bad}\nimport two\n".encode())
    assert found == ([(1, "one"), (3, "two")], f"invalid syntax at line {line}")


def test_damaged_source_never_crashes(tmp_path):
    generator = random.Random(4)
    original = Path(ast.__file__).read_bytes()[:12000]
    paths = []
    for index in range(150):
        damaged = bytearray(original[: generator.randrange(1, len(original))])
        for _ in range(20):
            damaged[generator.randrange(len(damaged))] = generator.choice(b"\"'\\(){}[]\n#:f \0")
        paths.append(write(tmp_path / f"{index}.py", bytes(damaged)))
    assert sum(bool(parsed["problem"]) for parsed in facts("syntax", *paths)) > 100
