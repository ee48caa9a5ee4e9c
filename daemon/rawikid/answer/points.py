"""The points that an answer makes, and how they are written out."""

import re
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from rawiki.protocol.compile import Answer, Evidence, Statement
from rawiki.protocol.search import Hit
from rawikid.text.markdown.reading import CODE_SPAN
from rawikid.text.scripts import HAN, KANA

_DISPUTED = {False: "Disputed: ", True: "存在分歧："}
_INSUFFICIENT = {
    False: "Insufficient evidence: no passage is sure to answer this.",
    True: "证据不足（insufficient evidence）：没有找到能确定回答这个问题的段落。",
}
_OUTSIDE = {
    False: "Disputed: a source outside the selection disagrees.",
    True: "存在分歧：所选范围之外有资料持不同说法。",
}
_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile(f"[{KANA}]")
_LIKE_A_MARK = re.compile(r"\[(\d{1,3})\]")


class Cited(msgspec.Struct, frozen=True):
    """A quotation that was found in its file just now, and ends at the offset `end`."""

    evidence: Evidence
    end: int

    def overlaps(self, other: "Cited") -> bool:
        one, two = self.evidence, other.evidence
        same_file = (one.kb_id, one.path) == (two.kb_id, two.path)
        return same_file and one.offset < other.end and two.offset < self.end


class Point(msgspec.Struct, frozen=True):
    """One paragraph of an answer. One that `objects` is another side of the one before.

    `label`, such as a heading or a date, says what its text leaves unsaid. A side that may not be
    quoted cites nothing. Text that is rows is also given as a `table` with a `caption`.
    """

    text: str
    cited: tuple[Cited, ...]
    objects: bool = False
    label: str = ""
    caption: str = ""
    table: list[list[str]] = []

    def overlaps(self, other: "Point") -> bool:
        return any(one.overlaps(two) for one in self.cited for two in other.cited)


def in_chinese(question: str) -> bool:
    """A Chinese question may be mostly product names; an English one may name a Chinese thing."""
    words = len(re.findall(r"\b[a-z]+\b", question))
    return len(_HAN.findall(question)) > words and not _KANA.search(question)


def insufficient(question: str, closest: list[Hit], degraded: list[str]) -> Answer:
    return Answer(_INSUFFICIENT[in_chinese(question)], False, [], degraded, closest=closest)


def written(question: str, points: Sequence[Point], degraded: list[str]) -> Answer:
    numbered: dict[tuple[str, str, int, int], Evidence] = {}
    paragraphs, statements = [], []
    for point in points:
        if not point.cited:
            paragraphs.append(_OUTSIDE[in_chinese(question)])
            statements.append(Statement("", paragraphs[-1], []))
            continue
        marks = set()
        for cited in point.cited:
            one = cited.evidence
            key = one.kb_id, one.path, one.offset, cited.end
            marks.add(numbered.setdefault(key, replace(one, number=len(numbered) + 1)).number)
        lead = _DISPUTED[in_chinese(question)] if point.objects else ""
        text = _as_text(f"({point.label}) {point.text}" if point.label else point.text)
        paragraphs.append(f"{lead}{text} {''.join(f'[{n}]' for n in sorted(marks))}")
        text = point.caption if point.table else point.text
        statements.append(Statement(point.label, text, sorted(marks), point.objects, point.table))
    citations = list(numbered.values())
    return Answer("\n\n".join(paragraphs), True, citations, degraded, statements=statements)


def _as_text(text: str) -> str:
    """One paragraph in which nothing but code looks like a citation."""
    parts = CODE_SPAN.split("\n".join(line for line in text.splitlines() if line.strip()))
    parts[::2] = (_LIKE_A_MARK.sub(r"(\1)", part) for part in parts[::2])
    return "".join(parts)
