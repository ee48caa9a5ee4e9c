"""The public retrieval sets, and which set's questions are off topic for which."""

from collections.abc import Iterator, Sequence

from rawiki.evaluation.dataset import GradedQuery

SETS = ("scifact", "stard", "cmrc2018", "xquad-en-zh")
CROSS_LANGUAGE = "xquad-en-zh"
SMALL_FILES, SMALL_BASES = 30, 3


def small_bases(questions: Sequence[GradedQuery]) -> Iterator[tuple[set[str], list[GradedQuery]]]:
    """A few bases of 30 documents, each with the questions that they answer."""
    for number in range(SMALL_BASES):
        wanted = dict.fromkeys(id for one in questions[number::SMALL_BASES] for id in one.grades)
        documents = set(list(wanted)[:SMALL_FILES])
        yield documents, [one for one in questions if documents & one.grades.keys()][:SMALL_FILES]


def strangers(name: str) -> list[str]:
    return [other for other in SETS if other != name]
