"""The #tags that stand in a note's text, as Obsidian reads them."""

import re

from rawikid.text.markdown.front_matter import body_start
from rawikid.text.markdown.inline import without_code
from rawikid.text.markdown.landmarks import landmarks

# Digits alone are the number of an issue.
_TAG = re.compile(r"#(?<![^\s，。；：、]#)(?=[\d/-]{0,100}+[^\W\d])([\w/-]{1,100}+)")
_MOST_TAGS = 200


def inline_tags(text: str) -> tuple[str, ...]:
    """Each once, in order. Code and hidden comments have none."""
    done = body_start(text)
    if not _TAG.search(text, done):
        return ()
    prose = []
    for found in landmarks(text, done):
        if found.kind != "heading":
            prose += text[done : found.start].split("\n")
            done = found.end
    lines = (line for line in (*prose, *text[done:].split("\n")) if "#" in line)
    tags = (tag.rstrip("/-") for line in lines for tag in _TAG.findall(without_code(line)))
    return tuple(dict.fromkeys(tags))[:_MOST_TAGS]
