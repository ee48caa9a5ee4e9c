"""An answer that a language model words from the best passages. It needs no tools.

The model judges whether they answer. Code finds the passages behind each sentence and checks it,
so a weak model can cost an answer its wording, and never its truth.
"""

from collections.abc import Callable, Sequence

from rawikid.answer.choosing import point_of
from rawikid.answer.library import Library
from rawikid.answer.points import Point
from rawikid.answer.stretches import Stretch
from rawikid.models.chat import Chat
from rawikid.models.chat.sentences import ask_for_sentences
from rawikid.models.chat.size import tokens_in
from rawikid.text.plain import shortened
from rawikid.text.terms import terms
from rawikid.wiki.errors import Refusal

_MOST_NOTES, _MOST_SENTENCES, _MOST_BEHIND = 8, 5, 3
# Of the prompt's room. The rest is for the task and the questions.
_NOTES_SHARE = 0.6
# A sentence that fails costs only its wording, so it must be surer than the editor demands.
_SURE = 0.7
_NO_ANSWER = "The notes do not say."
_TASK = (
    "Answer the question from the notes, in the language of the question, in whole sentences. A "
    "sentence may rest on several notes. Each note opens with its source, speaker and date; where "
    "notes differ, give the later first. Do not calculate. If the notes do not answer this very "
    f"question, write only: {_NO_ANSWER}\n\n"
)


def worded(
    question: str,
    earlier: Sequence[str],
    near: Sequence[Stretch],
    extract: list[Point],
    library: Library,
    chat: Chat,
    stop: Callable[[], bool],
) -> list[Point]:
    """The `extract`, if no sentence stands. Raises `ChatError` and `Stopped`."""
    notes = _notes(near, int(chat.room * _NOTES_SHARE))
    texts = [" ".join(f"({one.context.label}) {one.shown}".split()) for one in notes]
    asked = [*(f"Earlier question: {one}" for one in earlier), f"Question: {question}"]
    said = ask_for_sentences(chat, texts, _TASK + "\n".join(asked), _MOST_SENTENCES, stop)
    if said == [_NO_ANSWER]:
        return []
    passages = [one.over(at, at + 1) for one in notes for at in range(one.first, one.last)]
    points: list[Point] = []
    for sentence in said[:_MOST_SENTENCES]:
        if point := _checked(sentence, _behind(sentence, passages), library):
            points.append(point)
        else:
            library.degrade(
                f"The model's sentence “{shortened(sentence, 200)}” did not pass the checks."
            )
    if not said:
        library.degrade("The model's reply could not be read.")
    return points or extract


def _notes(near: Sequence[Stretch], room: int) -> list[Stretch]:
    """The best candidates, each with its neighbours."""
    notes: list[Stretch] = []
    for one in near:
        whole = (
            one.whole_list()
            or one.with_reply()
            or one.whole_section()
            or next(one.wider(), one).widest()
        )
        if len(notes) < _MOST_NOTES and not any(map(one.overlaps, notes)):
            if (room := room - tokens_in(whole.read)) < 0 and notes:
                break
            notes.append(whole)
    return notes


def _behind(sentence: str, passages: Sequence[Stretch]) -> list[Stretch]:
    """The fewest passages that have the sentence's words. With none, the best candidate."""
    left, found = set(terms(sentence)), list[Stretch]()
    while len(found) < _MOST_BEHIND:
        best = max(
            passages, key=lambda one: 2 * len(left & one.terms) + len(left & one.setting_terms)
        )
        if found and not left & best.terms:
            break
        found.append(best)
        left -= best.terms | best.setting_terms
    return found


def _checked(sentence: str, behind: Sequence[Stretch], library: Library) -> Point | None:
    """The sentence with the fewest of these passages that bear it out."""
    points = [(one, point) for one in behind if (point := point_of(one))]
    for count in range(1, len(points) + 1):
        grounds = [one.documents.ground(point.cited[0]) for one, point in points[:count]]
        try:
            support = behind[0].documents.judge.support(sentence, grounds)
        except Refusal:
            continue
        if support.kind == "unchecked":
            library.degrade(f"The answer is in its sources' words. {support.reason}")
        if support.stands and support.confidence >= _SURE:
            dates = dict.fromkeys(one.context.date for one, _ in points[:count])
            cited = tuple(point.cited[0] for _, point in points[:count])
            return Point(sentence, cited, label=", ".join(filter(None, dates)))
    return None
