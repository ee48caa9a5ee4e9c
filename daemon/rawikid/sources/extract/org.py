"""Emacs org files, without their comments and drawers."""

import re
from itertools import takewhile

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.markup import Lines
from rawikid.sources.text import decoded

_HEADING = re.compile(r"(\*+) +(.*)")
_TAGS = re.compile(r" (:[\w@#%:]++)(?<=:)$")
_KEYWORD = re.compile(r"(?:#\+|:)(\w+):\s*(.*)")
_BLOCK = re.compile(r"#\+begin_(src|example|comment|export)\b", re.IGNORECASE)
_UNSHOWN = re.compile(r"#(?:[ +].*)?|:[A-Za-z_]+:|CLOCK:.*|:(?:ID|CUSTOM_ID|ROAM_\w+):.*")
_RULE = re.compile(r"\|-[-+|]*")
_LINK = re.compile(r"\[\[(?:[^\[\]]++\]\[)?([^\[\]]++)\]\]")
_VERBATIM = re.compile(r"(?<![^\s(])([=~])(?=\S)([^=~]++)(?<=\S)\1(?!\w)")
_STRUCK = re.compile(r"(?<![^\s(])\+(?=\S)([^+]++)(?<=\S)\+(?![\w+])")


def extract(data: bytes, limits: Limits) -> Document:
    text, encoding = decoded(data)
    stated: dict[str, str] = {}
    tags: list[str] = []
    out, lines = Lines(), iter(text.split("\n"))
    commented, in_table = 0, False  # the level of a heading that is commented out
    for line in lines:
        bare = line.strip()
        if keyword := _KEYWORD.fullmatch(bare):
            stated.setdefault(keyword[1].lower(), keyword[2])
        if (heading := _HEADING.fullmatch(line)) and not 0 < commented < len(heading[1]):
            commented = len(heading[1]) * (heading[2].split()[:1] == ["COMMENT"])
        if commented:
            out.skip()
        elif heading:
            words, *own = _TAGS.split(heading[2].rstrip())
            tags += own
            out.block(blocks.heading(_inline(words), len(heading[1])), 1)
        elif block := _BLOCK.match(bare):
            inner = list(takewhile(lambda one: not one.strip().lower().startswith("#+end_"), lines))
            if block[1].lower() in ("src", "example"):
                out.code(inner)
            else:
                out.skip(len(inner) + 2)
        elif _RULE.fullmatch(bare):
            out.text(bare.replace("+", "|") if in_table else "")
        elif keyword and keyword[1].lower() in ("caption", "subtitle", "author"):
            out.text(keyword[2])
        elif _UNSHOWN.fullmatch(bare):
            out.skip()
        else:
            out.text(f"{keyword[1]}: {keyword[2]}" if keyword else _inline(line))
        in_table = bare.startswith("|") and not _RULE.fullmatch(bare)
    names = re.findall(r'"([^"]*)"|(\S+)', stated.get("roam_aliases", ""))
    stated["alias"] = ",".join(map("".join, names))
    stated["tags"] = re.sub(r"[:\s]", ",", ":".join([stated.get("filetags", ""), *tags]))
    return out.document({"title": ""} | stated, encoding)


def _inline(line: str) -> str:
    return _STRUCK.sub(r"~~\1~~", _VERBATIM.sub(r"`\2`", _LINK.sub(r"\1", line)))
