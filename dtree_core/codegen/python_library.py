"""Copy into an export the functions that it calls, so that it reads cells as the package does."""

import ast
import inspect
import re
from functools import cache
from typing import NamedTuple

from dtree_core.codegen import python_helpers, python_operators
from dtree_core.io.read.values import blanks, date_forms, numbers, spellings

#: Each imports only from the standard library and from those before it.
MODULES = (numbers, date_forms, blanks, spellings, python_helpers, python_operators)


class Definition(NamedTuple):
    """A top-level function, class or constant, with the comment above it."""

    name: str
    uses: set[str]
    source: str
    is_constant: bool


def library_for(code: str) -> str:
    """Return the export's docstring, and the imports and definitions on which this code depends."""
    needed, kept = {"math", *re.findall(r"\w+", code)}, set[str]()
    while reached := [each for each in definitions() if each.name in needed - kept]:
        kept.update(each.name for each in reached)
        needed.update(*(each.uses for each in reached))
    lines, was_constant = [f'"""{_docstring()}"""', "", *_imports(needed)], False
    for each in definitions():
        if each.name in kept:
            lines += [each.source] if each.is_constant and was_constant else ["", "", each.source]
            was_constant = each.is_constant
    return "\n".join(lines) + "\n"


@cache
def definitions() -> list[Definition]:
    found = []
    for source, module in _parsed():
        lines, start = source.split("\n"), 0
        for node in module.body:
            text, start = "\n".join(lines[start : node.end_lineno]).strip(), node.end_lineno or 0
            uses = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            match node:
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    found.append(Definition(name, uses, text, is_constant=False))
                case ast.Assign(targets=[ast.Name(id=name)]):
                    found.append(Definition(name, uses, text, is_constant=True))
                case ast.Import() | ast.ImportFrom() | ast.Expr():
                    pass
                case _:
                    raise TypeError(f"An export cannot hold this statement: {text}")
    return found


def _imports(needed: set[str]) -> list[str]:
    plain, by_module = set[str](), dict[str, set[str]]()
    for node in (node for _, module in _parsed() for node in module.body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = needed.intersection(alias.name for alias in node.names)
            if isinstance(node, ast.Import):
                plain |= names
            elif names and node.module and not node.module.startswith("dtree_core"):
                by_module.setdefault(node.module, set()).update(names)
    return [
        *(f"import {name}" for name in sorted(plain)),
        *(f"from {name} import {', '.join(sorted(by_module[name]))}" for name in sorted(by_module)),
    ]


@cache
def _parsed() -> list[tuple[str, ast.Module]]:
    return [(source, ast.parse(source)) for source in map(inspect.getsource, MODULES)]


def _docstring() -> str | None:
    return ast.get_docstring(_parsed()[MODULES.index(python_helpers)][1], clean=False)
