"""The task plan: which names are subjects, which are one thing, their titles and their folders."""

import re
from collections.abc import Iterator, Sequence
from heapq import nlargest

from rawikid.models.chat.size import head, tokens_in
from rawikid.models.chat.tools import as_data
from rawikid.text.markdown.escapes import one_line
from rawikid.text.plain import shortened, well_formed
from rawikid.text.secrets import has_secret
from rawikid.text.terms import share, terms
from rawikid.wiki.compilers.builtin.gathering import Gathering
from rawikid.wiki.compilers.writer.prompts import Size, prompt, rules
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.plan import Matcher, Subject, key_of
from rawikid.wiki.store.decisions import StoredDecision

# Beside code's own subjects, so many more for each of them are asked about, if they have a chance.
_MORE = 0.5
_FEWEST_MORE = 10
_LEAST_PROBABILITY = 0.1
_PASSAGES = 2
_AROUND_CHARS = 75
LINE_TOKENS = 20
_LONGEST_NAME = 100
_FOLDER = re.compile(r"\w[\w &-]{0,39}")


def unasked(editor: Editor, gathering: Gathering) -> list[Subject]:
    """The main ones first. What a person has decided on is no question."""
    if not gathering.store.marked("ask"):
        return []
    planned, rulings = gathering.planned(editor).subjects, editor.rulings
    with editor.session.store.lock:  # one that was taken back counts too
        asked = [one for one in editor.session.store.decisions.file.lines if one.kind == "plan"]
    settled = (*rulings.dismissed, *(n for each in rulings.aliases for n in each))
    known = set(map(key_of, (*settled, *(name for one in asked for name in one.names))))
    new = [one for key, one in planned.items() if key not in known]
    known.update(key_of(name) for one in planned.values() for name in one.names)
    likely = gathering.planner.candidates(int(len(planned) * (1 + _MORE)) + _FEWEST_MORE)
    likely = [one for one in likely if one.probability >= _LEAST_PROBABILITY]
    new += (one for one in likely if key_of(one.title) not in known)
    gathering.store.mark_only("ask", [""] * bool(new))
    return new


def plan_task(
    editor: Editor, gathering: Gathering, names: Sequence[Subject], size: Size
) -> tuple[str, int]:
    """The prompt for the first of the names, and how many those are."""
    room, asked = size.room, {key_of(one.title) for one in names}
    titles = (
        one.title for key, one in gathering.planned(editor).subjects.items() if key not in asked
    )
    known = head("; ".join(titles), room // 8)
    parts = [f"Titles so far: {known}"] * bool(known)
    left, count = room - tokens_in(prompt("plan", rules=rules(editor, room), candidates=known)), 0
    for subject in names[: max(1, size.reply // LINE_TOKENS)]:
        if (left := left - tokens_in(entry := _entry(editor, gathering, subject))) < 0 and count:
            break
        parts, count = [*parts, entry], count + 1
    return prompt("plan", rules=rules(editor, room), candidates=as_data("\n".join(parts))), count


def _entry(editor: Editor, gathering: Gathering, subject: Subject) -> str:
    uses = gathering.planner.sources_with(subject.names)
    facts = [f"{sum(uses.values())} uses in {len(uses)} sources"]
    facts += [f"also {', '.join(subject.aliases[:4])}"] * bool(subject.aliases)
    facts += ["a document is about it"] * bool(subject.main_sources)
    pool = sorted(gathering.store.pool(key_of(subject.title)).evidence, key=lambda e: -e.tells)
    paths = (*subject.main_sources[:1], *nlargest(_PASSAGES, sorted(uses), uses.__getitem__))
    extracts = [one.extract for one in pool] or (
        e for p in paths for e in gathering.extracts(editor, p)
    )
    matcher, shown = Matcher(dict.fromkeys(subject.names, "")), []
    for text in (one.text for one in extracts if not has_secret(one.text)):
        for start, end, _ in matcher.find(text)[:1] or [(0, 0, "")] * bool(subject.main_sources):
            shown.append(one_line(text[max(0, start - _AROUND_CHARS) : end + _AROUND_CHARS]))
        if len(shown) == _PASSAGES:
            break
    return "\n  > ".join([f"{one_line(subject.title)} ({'; '.join(facts)})", *shown])


def accept_plan(
    editor: Editor, gathering: Gathering, batch: Sequence[Subject], reply: str
) -> list[str]:
    """Gives why lines were not followed. A name that has no line stays as code has it."""
    subjects = gathering.planned(editor).subjects | {key_of(one.title): one for one in batch}
    decisions = {key_of(one.title): StoredDecision("plan", names=(one.title,)) for one in batch}
    notes = []

    def is_used(name: str) -> bool:
        return key_of(name) in subjects or bool(gathering.planner.sources_with([name.lower()]))

    for name, title, folder in _lines(reply):
        if not is_used(name):
            notes.append(f"No source uses the name “{shortened(name)}”.")
        elif title.casefold() == "drop":
            decisions[key_of(name)] = StoredDecision("plan", names=(name, ""))
        elif is_used(title) or share(terms(name), terms(title)):
            folder = folder if _FOLDER.fullmatch(folder) else ""
            decisions[key_of(name)] = StoredDecision("plan", names=(name, title), heading=folder)
        else:
            notes.append(f"No source calls “{name}” “{shortened(title)}”.")
    editor.session.decide(decisions.values())
    return notes


def _lines(reply: str) -> Iterator[tuple[str, str, str]]:
    for line in well_formed(reply).splitlines():
        cells = re.split("[|｜]", re.sub(r"^\s*(?:[-*+]|\d+[.)])\s+", "", line).strip().strip("|"))
        name, title, folder, *_ = (one_line(one).strip(" *`") for one in (*cells, "", ""))
        name = re.sub(r" \(\d+ uses.*", "", name)
        is_header = (name, title) in (("Name", "Title"), ("Name", "drop"))
        if (
            all(any(map(str.isalnum, one)) and len(one) <= _LONGEST_NAME for one in (name, title))
            and not is_header
        ):
            yield name, title, folder.removeprefix("wiki/").strip("/")
