"""The C or C++ source of a plan: the library, its users and the main program."""

import hashlib
import re
import textwrap
from pathlib import Path
from string import Template

from generated.part import Part
from generated.plan import Plan, User
from support.sources import extension_source

VISIBLE = '__attribute__((visibility("default")))'
PADDING = 60


def spelling(plan: Plan, word: str) -> str:
    if plan.variant == "renamed":
        return "n" + hashlib.sha256(word.encode()).hexdigest()[:9]
    return word if plan.is_cxx else f"{plan.library}_{word}"


def is_of_part(plan: Plan, part: Part, symbol: str) -> bool:
    names = {spelling(plan, word) for word in re.findall(r"@(\w+)", part.header + part.source)}
    return any(f"{len(name)}{name}" in symbol for name in names) if plan.is_cxx else symbol in names


def _fill(plan: Plan, user: User, part: Part, text: str) -> str:
    values = {"changed": int(plan.has_change(user, part)), "tidied": int(user.is_later), "user": user.name}
    text = Template(textwrap.dedent(text)).substitute(values)
    return re.sub(r"@(\w+)", lambda match: spelling(plan, match[1]), text).strip("\n")


def _in_namespace(plan: Plan, lines: list[str]) -> str:
    return "\n".join([f"namespace {plan.library} {{", *lines, "}\n"] if plan.is_cxx else [*lines, ""])


def _padding(plan: Plan, prefix: str) -> list[str]:
    count = PADDING if plan.variant == "padded" else 0
    return [
        f"int {prefix}_spare{n} = {n};\n{VISIBLE} int {prefix}_extra{n}(int x) {{ return x + {prefix}_spare{n}; }}"
        for n in range(count)
    ]


def release(plan: Plan, user: User) -> str:
    if not user.is_later:
        return "1.4.0"
    return "2.0.0" if plan.bumps_soname else "1.4.1" if plan.difference == "harmless" else "1.5.0"


def library_header(plan: Plan, user: User) -> str:
    start = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "string"))
    start += f"#define API {'' if user.exports == 'hidden' else VISIBLE}\n"
    lines = [f"API const char* {spelling(plan, 'version')}(void);"]
    return start + _in_namespace(plan, lines + [_fill(plan, user, part, part.header) for part in plan.parts])


def library_source(plan: Plan, user: User) -> str:
    lines = [f'const char* {spelling(plan, "version")}(void) {{ return "{release(plan, user)}"; }}']
    lines += [_fill(plan, user, part, part.source) for part in plan.parts]
    return f'#include "{plan.library}.h"\n' + _in_namespace(plan, lines + _padding(plan, plan.library))


def entry_point(user: User, when: str) -> str:
    """The function that makes the user's calls at the "start", or on "use"."""
    return f"{'plugin' if user.form == 'plug-in' else user.name}_{when}"


def user_source(plan: Plan, user: User, output: Path) -> str:
    lines = [f'#include "{plan.library}.h"', f"using namespace {plan.library};" if plan.is_cxx else ""]
    checks: dict[str, list[str]] = {"initialiser": [], "start": [], "use": [], "dead": []}
    for index, (part, call) in enumerate(zip(plan.parts, user.calls, strict=True)):
        lines.append(_fill(plan, user, part, part.user_globals))
        if call != "never":
            lines.append(f"static int task{index}(void) {{\n{_fill(plan, user, part, part.use)}\n}}")
            checks[call].append(f"task{index}()")
    failed = {call: " || ".join(tasks) or "0" for call, tasks in checks.items()}

    is_exported = user.form not in ("extension", "program")
    linkage = (f'extern "C" {VISIBLE}' if plan.is_cxx else VISIBLE) if is_exported else "static"
    lines += [
        f"{linkage} int {entry_point(user, when)}(void) {{ return {failed[when]}; }}" for when in ("start", "use")
    ]
    if checks["dead"]:
        lines.append(f"int {user.name}_legacy(void) {{ return {failed['dead']}; }}")
    initialise = ""
    if checks["initialiser"]:
        initialise = f'if ({failed["initialiser"]}) {{ fputs("{user.name}: self-test failed\\n", stderr); abort(); }}'
    if initialise and user.form != "extension":
        lines.append(f"__attribute__((constructor)) static void self_test(void) {{ {initialise} }}")
    text = "\n".join([*lines, *_padding(plan, user.name), ""])
    if user.form == "extension":
        return extension_source(output, text, initialise, [entry_point(user, "start"), entry_point(user, "use")])
    return text


PLUGIN_HOST = """
#include <dlfcn.h>
static void* plugins[8];
static int plugin_count;
static int call(void* plugin, const char* name) { return ((int (*)(void))dlsym(plugin, name))(); }
static int load(const char* path) {
  void* plugin = plugins[plugin_count++] = dlopen(path, $flags);
  if (!plugin) fprintf(stderr, "%s\\n", dlerror());
  return !plugin || call(plugin, "plugin_start");
}
"""


def main_source(plan: Plan, plugins: list[str]) -> str:
    """`app run [PLUG-IN...]` starts every user and then uses each. `plugins` are the names that it may list."""
    direct = [user for user in plan.users if user.form != "plug-in"]
    lines = ["#include <stdio.h>", "#include <string.h>"]
    for user in direct:
        if user.form == "library":
            linkage = 'extern "C" ' if plan.is_cxx else ""
            lines += [f"{linkage}int {entry_point(user, when)}(void);" for when in ("start", "use")]
    start = [f"if ({entry_point(user, 'start')}()) return 1;" for user in direct]
    use = [f"if ({entry_point(user, 'use')}()) return 1;" for user in direct]
    if plan.shape == "plug-ins":
        lines.append(Template(PLUGIN_HOST).substitute(flags=plan.plugin_flags))
        if plan.lists_plugins:
            start += [f'if (load("{name}")) return 1;' for name in plugins]
        else:
            start.append("for (int at = 2; at < argc && at < 10; at++) if (load(argv[at])) return 1;")
        use.append('for (int at = 0; at < plugin_count; at++) if (call(plugins[at], "plugin_use")) return 1;')
    body = [*start, 'if (argc < 2 || strcmp(argv[1], "run")) return 0;', *use, "return 0;"]
    return "\n".join([*lines, "int main(int argc, char** argv) {", *(f"  {line}" for line in body), "}\n"])
