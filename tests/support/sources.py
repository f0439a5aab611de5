"""Source text for fixtures that need no headers."""

from collections.abc import Sequence
from pathlib import Path

# The layout of PyModuleDef and PyMethodDef is part of CPython's stable ABI.
EXTENSION = """
#ifdef __cplusplus
extern "C" {{
#endif
void* PyModule_Create2(void*, int);
void* PyLong_FromLong(long);
{wrappers}
static struct {{ const char* name; void* (*call)(void*, void*); int flags; const char* doc; }} methods_[] = {{
  {methods} {{0, 0, 0, 0}}}};
static struct {{ long head[5]; const char* name; const char* doc; long size; void* methods; void* rest[4]; }}
  module_ = {{{{1}}, "{name}", 0, -1, methods_}};
__attribute__((visibility("default"))) void* PyInit_{name}(void) {{
  {init}
  return PyModule_Create2(&module_, 3);
}}
#ifdef __cplusplus
}}
#endif
"""
METH_NOARGS = 4


def extension_source(path: Path, source: str, init: str, functions: Sequence[str]) -> str:
    """Makes `source` the extension module that `path` names."""
    wrapper = "static void* call_{0}(void* self, void* unused) {{ return PyLong_FromLong({0}()); }}"
    return source + EXTENSION.format(
        name=path.name.partition(".")[0],
        init=init,
        wrappers="\n".join(wrapper.format(function) for function in functions),
        methods="".join(f'{{"{function}", call_{function}, {METH_NOARGS}, 0}}, ' for function in functions),
    )
