"""Finds the English phrases that the page's templates and code ask to have translated."""

import ast
import re
from pathlib import Path

import jinja2
from jinja2 import nodes

import rawiki.web
import rawikid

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


ROOT = Path(rawikid.__file__).parent
# These parts tell a person of files, searches, findings and decisions.
SHOWN = (
    *(
        "bases",
        "jobs/runners",
        "models/loader.py",
        "models/chat/failures.py",
        "projection/damage.py",
    ),
    *("search", "sources/extract", "sources/fetch.py", "sources/ingest.py", "sources/scan.py"),
    *("wiki/curation", "wiki/lint", "answer/asking.py", "answer/saving.py"),
)
_SENTENCE = re.compile(r"[A-Z{`“][^\\]*[a-z]{2} [^\\]*\.")


def daemon_sentences():
    """The sentences in their code, with {} for each value."""
    files = [f for f in ROOT.rglob("*.py") if f.relative_to(ROOT).as_posix().startswith(SHOWN)]
    texts = (re.sub(r"^\{\} (?=[A-Z])", "", one.strip()) for f in files for one in texts_in(f))
    sentences = (one for text in texts for one in re.split(r"(?<=\.)(?: |(?=\{\}$))", text))
    return sorted(set(filter(_SENTENCE.fullmatch, sentences)))


def texts_in(file):
    tree = ast.parse(file.read_text())
    inner = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            inner.update(map(id, node.values))
            yield "".join(v.value if isinstance(v, ast.Constant) else "{}" for v in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from [node.value] * (id(node) not in inner)
