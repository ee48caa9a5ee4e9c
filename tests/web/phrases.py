"""Finds the English phrases that the page's templates and code ask to have translated."""

import ast
from pathlib import Path

import jinja2
from jinja2 import nodes

import rawiki.web

PACKAGE = Path(rawiki.web.__file__).parent
# The place of the translated argument, by the name of the function.
TRANSLATING = {"_": 0, "text": 0, "count": 1}


def phrases():
    found = []
    for file in sorted(PACKAGE.rglob("*.html")):
        for call in jinja2.Environment().parse(file.read_text()).find_all(nodes.Call):
            if (place := TRANSLATING.get(getattr(call.node, "name", None))) is not None:
                found.append(call.args[place].value)
    for file in sorted(PACKAGE.rglob("*.py")):
        for call in ast.walk(ast.parse(file.read_text())):
            if isinstance(call, ast.Call) and call.args and isinstance(call.args[0], ast.Constant):
                name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
                if name in ("_", "text"):
                    found.append(call.args[0].value)
    return list(dict.fromkeys(found))
