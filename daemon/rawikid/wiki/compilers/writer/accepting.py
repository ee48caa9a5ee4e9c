"""Checking a draft sentence by sentence, and making an article's claims of what stands."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec
from msgspec.structs import replace

from rawikid.text import lexicon
from rawikid.text.terms import share, terms
from rawikid.text.words import is_unspaced
from rawikid.wiki.check.claims import MOST_QUOTATIONS
from rawikid.wiki.check.quotations import Proposal, ProposedRow, Quote
from rawikid.wiki.compilers.builtin.extracts import Extract
from rawikid.wiki.compilers.writer.briefs import Brief
from rawikid.wiki.compilers.writer.drafts import DraftLine, cells_of
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal

MOST_LINES = 300
_LEANING = lexicon.pattern("leaning")


class CheckedDraft(msgspec.Struct, frozen=True):
    """A model's draft after the check.

    `refused` has the reason for each line that is left out, by its number from 1.
    """

    statements: list[Proposal]
    refused: dict[int, str]
    notes: list[str]


def verdict_on(editor: Editor, path: str, brief: Brief, lines: Sequence[DraftLine]) -> CheckedDraft:
    """`path` is empty for a new article."""
    refused: dict[int, str] = {}
    statements: list[Proposal] = []
    for _, block in groupby(enumerate(lines, 1), lambda item: item[1].block):
        standing: list[DraftLine] = []
        for number, line in block:
            editor.session.check_stop()
            line = replace(line, cites=_evidence(line, brief))
            leans = line.form != "row" and _LEANING.match(line.text)
            if leans and number - 1 in refused and lines[number - 2].block == line.block:
                reason = "It leans on the sentence before it, which was left out."
            else:
                # Who "he" is stands in the sentence before, so the two are judged together.
                reason = _fault(editor, path, brief, [*standing[-1:] * bool(leans), line])
            if reason:
                refused[number] = reason
            else:
                standing.append(line)
        statements += _claims(editor, path, brief, standing)
    notes: list[str] = []
    return CheckedDraft(list(_headed(editor, path, statements, notes)), refused, notes)


def _evidence(line: DraftLine, brief: Brief) -> tuple[int, ...]:
    """A small model gives wrong numbers or none, so a passage that fits better is cited too."""
    cites = tuple(number for number in line.cites if number in brief.passages)
    wanted = terms(line.text)

    def held(*numbers: int) -> float:
        return share(wanted, terms(" ".join(_words(brief.passages[one]) for one in numbers)))

    best = max(brief.passages, key=held)
    return (*cites, best) if held(best) > held(*cites) else cites


def _words(extract: Extract) -> str:
    return " ".join(quote.text for quote in extract.quotes)


def _statement(brief: Brief, lines: Sequence[DraftLine]) -> Proposal:
    """With a label for the day and the speaker, where its passages agree and it does not say."""
    first, passages = lines[0], brief.passages

    def quotes(*some: DraftLine) -> tuple[Quote, ...]:
        numbers = dict.fromkeys(number for line in some for number in line.cites)
        return tuple(quote for number in numbers for quote in passages[number].quotes)

    if first.form == "row":
        rows = tuple(ProposedRow(tuple(cells_of(line.text)), quotes(line)) for line in lines)
        return Proposal(brief.title, (), first.heading, columns=first.columns, rows=rows)
    text = ("" if is_unspaced(first.text) else " ").join(line.text for line in lines)
    contexts = [passages[number].context for line in lines for number in line.cites]
    told = ({one.date or "" for one in contexts}, {one.speaker for one in contexts})
    lacking = (min(each) for each in told if len(each) == 1 and min(each)[:4] not in text)
    label = ", ".join(filter(None, lacking)) if first.heading and not first.form else ""
    return Proposal(text, quotes(*lines), first.heading, item=first.form, label=label)


def _fault(editor: Editor, path: str, brief: Brief, lines: Sequence[DraftLine]) -> str:
    """What the checker could not look at is written, and marked."""
    if not lines[-1].cites:
        return "It cites no passage."
    try:
        support = editor.check(replace(_statement(brief, lines), heading=""), path)
    except Refusal as refusal:
        return refusal.message
    return support.reason if support.kind == "doubted" else ""


def _claims(editor: Editor, path: str, brief: Brief, lines: list[DraftLine]) -> list[Proposal]:
    """One paragraph. Where that fails as a whole, as a very long one does, it is cut in two."""
    if not lines:
        return []
    whole = _statement(brief, lines)
    fits = len(whole.quotes) <= MOST_QUOTATIONS and not _fault(editor, path, brief, lines)
    if fits or len(lines) == 1:
        return [whole]
    half = len(lines) // 2
    return _claims(editor, path, brief, lines[:half]) + _claims(editor, path, brief, lines[half:])


def _headed(
    editor: Editor, path: str, statements: Sequence[Proposal], notes: list[str]
) -> Iterator[Proposal]:
    """A heading that is refused costs no claim: its claims join the section above."""
    above = ""
    for heading, group in groupby(statements, lambda one: one.heading):
        section = list(group)
        try:
            editor.check(section[0], path)
            above = heading
        except Refusal as refusal:
            notes.append(refusal.message)
        yield from (replace(one, heading=above) for one in section)
