"""The two tasks of one author on one base: what is handed out, and what comes back."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import msgspec
from cachetools import LRUCache
from msgspec.structs import replace

from rawikid.models.chat.size import tokens_in
from rawikid.models.chat.tools import as_data
from rawikid.models.service import Models
from rawikid.text.plain import shortened, well_formed
from rawikid.text.secrets import has_secret
from rawikid.text.words import is_unspaced
from rawikid.wiki.article.article import SUBJECT
from rawikid.wiki.compilers.builtin.evidence import SubjectEvidence
from rawikid.wiki.compilers.builtin.gathering import Gathering
from rawikid.wiki.compilers.builtin.writing import Writing
from rawikid.wiki.compilers.writer import drafts
from rawikid.wiki.compilers.writer.accepting import MOST_LINES, verdict_on
from rawikid.wiki.compilers.writer.briefs import Brief, brief_of, listed
from rawikid.wiki.compilers.writer.prompts import (
    ARTICLE_ROOM,
    MAIN_SOURCE_ROOM,
    Size,
    prompt,
    rules,
)
from rawikid.wiki.editor.composition import Composition, author_of
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.journal import Step
from rawikid.wiki.plan import Subject, key_of

_TOKENS_A_WORD = 2.5
_REASON_CHARS = 320


class Draft(msgspec.Struct, eq=False):
    """A brief that was handed out, and what became of the last reply to it."""

    brief: Brief
    lines: list[drafts.DraftLine] = []
    refused: dict[int, str] = {}
    notes: list[str] = []
    path: str = ""

    @property
    def told(self) -> str:
        count = f"{len(self.lines) - len(self.refused)} of {len(self.lines)} sentences stand"
        where = f"{self.path} is written" if self.path else f"“{self.brief.title}” is not written"
        return " ".join([f"{where}: {count}.", *self.notes])


# By the key of the title.
Drafts = LRUCache[str, Draft]


class Desk:
    """Serves one piece of work. `handed_out` lasts from a task to its reply."""

    def __init__(
        self, editor: Editor, gathering: Gathering, models: Models, size: Size, handed_out: Drafts
    ) -> None:
        self.editor, self.gathering, self.size = editor, gathering, size
        self._models, self._handed_out = models, handed_out

    @cached_property
    def writing(self) -> Writing:
        return Writing(self.editor, self.gathering, self._models)

    def due(self) -> Iterator[tuple[Subject, SubjectEvidence]]:
        """What waits for this author, the main subjects first."""
        store, author = self.gathering.store, self.editor.session.origin.author
        marked = set(store.marked("word"))
        planned = self.gathering.planned(self.editor).subjects if marked else {}
        store.unmark("word", marked - planned.keys())
        for key, subject in (item for item in planned.items() if item[0] in marked):
            pool, entry = store.pool(key), self.writing.article_of(subject)
            article = self.editor.session.find(entry.path) if entry else None
            if not (entry and article and self.writing.is_due(subject, pool, article)):
                store.unmark("word", [key])
            elif author_of(article) in ("", author) and (entry.own or entry.standing_sources):
                yield from [] if self.editor.kept_off(entry.path) else [(subject, pool)]

    def hand_out(
        self, subjects: Sequence[tuple[Subject, SubjectEvidence]], language: str
    ) -> tuple[str, list[Draft]]:
        """The task write for as many of them as fit. One with no passages has no place in it."""
        size, editor = self.size, self.editor
        values = {
            "language": language or "the passages' language",
            "words": int(size.article_reply / _TOKENS_A_WORD) // 10 * 10,
            "rules": rules(editor, size.room),
        }
        left = size.room - tokens_in(prompt("write", subjects="", **values))
        found: list[Draft] = []
        for subject, pool in subjects:
            room = MAIN_SOURCE_ROOM if subject.main_sources else ARTICLE_ROOM
            if found and left < room:
                break
            first = 1 + sum(len(one.brief.passages) for one in found)
            room = min(room, left * 4 // 5)
            brief = brief_of(editor, self.gathering, self.writing, subject, pool, room, first)
            left -= tokens_in(brief.text)
            found.append(Draft(brief))
            self._handed_out[key_of(brief.title)] = found[-1]
        texts = [one.brief.text for one in found if one.brief.passages]
        return prompt("write", subjects="\n\n".join(texts), **values) if texts else "", found

    def take_in(
        self, reply: str, expected: Sequence[Draft] = (), mends_only: bool = False
    ) -> list[Draft]:
        """Write what stands of each article in a reply. Raises `Refusal` and `PutOff`."""
        articles = drafts.articles_in(well_formed(reply))
        if len(expected) == 1:  # a small model gives another title, or none
            articles = {
                expected[0].brief.title: [one for each in articles.values() for one in each]
            }
        found = []
        for title, markdown in articles.items():
            draft = self._handed_out.get(key_of(title))
            if draft and draft.brief.passages and (draft in expected or not expected):
                found.append(draft)
                lines = drafts.mended(draft.lines, markdown)
                if lines is None:
                    lines = draft.lines if mends_only else drafts.lines_of(markdown)
                self._write(draft, lines[:MOST_LINES])
                draft.notes += [f"It is cut after {MOST_LINES}."] * (len(lines) > MOST_LINES)
            elif title and not expected:
                raise Refusal(
                    "missing",
                    f"No passages were given for “{shortened(title)}”. Get them first, and "
                    "begin with the title that they have.",
                )
        return found

    def mend_task(self, drafts: Sequence[Draft], with_passages: bool) -> str:
        """Empty if nothing was refused."""
        parts = []
        for draft in (one for one in drafts if one.refused):
            lines = {number: draft.lines[number - 1] for number in draft.refused}
            parts.append(f"# {draft.brief.title}")
            for number, line in lines.items():
                said = line.text if with_passages else shortened(line.text, 50)
                reason = draft.refused[number].replace(f"“{line.text}”", "it")
                marks = "".join(f"[{one}]" for one in line.cites)
                parts += [f"S{number}: {said} {marks}", f"  {shortened(reason, _REASON_CHARS)}"]
            cited = {one for line in lines.values() for one in line.cites} if with_passages else ()
            parts.append(listed({n: one for n, one in draft.brief.passages.items() if n in cited}))
        return prompt("mend", refused=as_data("\n".join(parts).strip())) if parts else ""

    def close(self, draft: Draft) -> None:
        """It is due no more, until its evidence changes. The log gets what was left out."""
        brief, session = draft.brief, self.editor.session
        self.writing.note_worded(brief.subject, brief.pool)
        left_out = (f"“{draft.lines[n - 1].text}” {why}" for n, why in draft.refused.items())
        told = (
            "A sentence with a password or a key." if has_secret(one) else one for one in left_out
        )
        fields = [("Left out", shortened(one, 2 * _REASON_CHARS)) for one in told]
        fields += [("Note", draft.told)] * bool(draft.notes or (draft.lines and not draft.path))
        if fields:
            session.note(Step(draft.path, fields=tuple(fields)))

    def _write(self, draft: Draft, lines: list[drafts.DraftLine]) -> None:
        brief, editor = draft.brief, self.editor
        entry = self.writing.article_of(brief.subject)
        editor.judge.know(brief.subject.title, *brief.subject.aliases)
        verdict = verdict_on(editor, entry.path if entry else "", brief, lines)
        draft.lines, draft.refused, draft.notes = lines, verdict.refused, verdict.notes
        if len(verdict.refused) * 2 > len(lines) or not verdict.statements:
            draft.notes.append("That is too few to take the place of what is there.")
            return
        before = editor.read(entry.path) if entry else None
        composition = Composition(
            verdict.statements,
            brief.replacing,
            [one for one in (brief.subject.title, *brief.subject.aliases) if one != brief.title],
            before.kind if before else "" if brief.subject.main_sources else SUBJECT,
            brief.pool.mentioning,
            is_unspaced(verdict.statements[0].text),
            overrules=editor.session.origin.author == "assistant",
        )
        try:
            draft.path, refusals = self.writing.put(brief.subject, brief.pool, composition)
        except Refusal as refusal:
            refusals = [refusal]
        draft.notes += (one.message for one in refusals)
        if draft.path:
            had = {one.id for one in before.claims} if before else set()
            new = {one.id for one in editor.read(draft.path).claims} - had
            draft.brief = replace(brief, replacing=brief.replacing | new)
            self.writing.link(draft.path)
