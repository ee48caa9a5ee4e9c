"""A section's extracts as tasks that a small model can do."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec

from rawikid.text.wording import is_unspaced
from rawikid.wiki.check.quotations import Statement

NOTES_PER_TASK = 3


class Task(msgspec.Struct, frozen=True):
    """What is `dated` keeps one sentence to a note, so that each keeps its date."""

    title: str
    extracts: tuple[Statement, ...]
    dated: bool
    language: str

    @property
    def notes(self) -> list[str]:
        return [one.text for one in self.extracts]

    @property
    def instruction(self) -> str:
        heading, count = self.extracts[0].heading, len(self.extracts)
        amount = "one clear sentence" if count == 1 else f"up to {count} clear sentences"
        if not heading:
            aim = f'Write {amount} to open the article "{self.title}". Say first what it is.'
        elif self.dated:
            aim = f'For each note, write one short sentence on what it reports of "{self.title}".'
        else:
            aim = f'Write {amount} for the section "{heading}" of the article "{self.title}".'
        usual = "Chinese" if is_unspaced(self.notes[0]) else "the language of the notes"
        return f"{aim} Use only the notes. Write in {self.language or usual}."


def tasks_of(title: str, extracts: Sequence[Statement], language: str) -> Iterator[Task]:
    for is_dated, group in groupby(extracts, lambda one: bool(one.label)):
        run = tuple(group)
        for start in range(0, len(run), NOTES_PER_TASK):
            yield Task(title, run[start : start + NOTES_PER_TASK], is_dated, language)
