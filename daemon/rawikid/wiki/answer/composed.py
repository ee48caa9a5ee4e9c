"""An answer that a language model words from numbered pieces. It needs no tools.

Code finds the piece behind each sentence, and holds the first to the question. So a weak model
can cost an answer its wording, and never its truth.
"""

from collections.abc import Callable, Sequence

import msgspec
from msgspec.structs import replace

from rawikid.models.chat import Chat
from rawikid.models.chat.sentences import ask_for_sentences
from rawikid.models.chat.size import tokens_in
from rawikid.text.terms import share, terms
from rawikid.wiki.answer.candidates import Candidate, answers
from rawikid.wiki.answer.extractive import Extracted, point_of
from rawikid.wiki.answer.fitting import is_of_kind
from rawikid.wiki.answer.passages import Library
from rawikid.wiki.answer.points import Point

_MOST_NOTES, _MOST_SENTENCES = 8, 3
# Of the prompt's room. The rest is for the task and the question.
_NOTES_SHARE = 0.6
# Each is a call to the entailment model, and somebody is waiting.
_TRIES = 2
_NO_ANSWER = "The notes do not say."
_TASK = (
    "Answer the question from the notes, in the language of the question, in whole sentences "
    "that each rest on one note. Do not calculate. If no note answers it, write only: "
    "{no_answer}\n\nQuestion: {question}"
)
_NOT_BORNE_OUT = "The model's answer did not pass the checks. This is in its sources' words."


class _Note(msgspec.Struct, frozen=True):
    candidate: Candidate
    point: Point

    @property
    def text(self) -> str:
        """A piece of an article stands for its whole claim."""
        is_claim = self.candidate.place.passage.hit.kind == "article"
        return " ".join((self.point.text if is_claim else self.candidate.text).split())


def composed_points(
    found: Extracted, library: Library, chat: Chat, stop: Callable[[], bool]
) -> list[Point]:
    """None where the model finds the evidence insufficient. Raises `ChatError` and `Stopped`."""
    notes = _notes(found, int(chat.room * _NOTES_SHARE))
    # Editions must keep their dates.
    if not notes or len(found.points) > 1:
        return found.points
    task = _TASK.format(no_answer=_NO_ANSWER, question=found.asked.text)
    said = ask_for_sentences(chat, [note.text for note in notes], task, _MOST_SENTENCES, stop)
    if said == [_NO_ANSWER]:
        return []
    points: list[Point] = []
    for sentence in said[:_MOST_SENTENCES]:
        note = _backing(sentence, notes, library)
        if note and (points or _is_the_answer(sentence, note, found, library)):
            points.append(Point(sentence, note.point.cited))
    if found.points and not points:
        library.degrade(_NOT_BORNE_OUT)
    return points or found.points


def _notes(found: Extracted, room: int) -> list[_Note]:
    notes: list[_Note] = []
    for candidate in found.candidates:
        point = point_of(found.asked, candidate)
        if point and not any(point.overlaps(note.point) for note in notes):
            note = _Note(candidate, point)
            if (room := room - tokens_in(note.text)) < 0 or len(notes) == _MOST_NOTES:
                break
            notes.append(note)
    return notes


def _backing(sentence: str, notes: Sequence[_Note], library: Library) -> _Note | None:
    """One must do: from two, the checker would let one's subject have the other's figure."""
    wanted = terms(sentence)
    nearest = sorted(notes, key=lambda note: -share(wanted, terms(note.text)))[:_TRIES]
    return next((n for n in nearest if library.bears_out(Point(sentence, n.point.cited))), None)


def _is_the_answer(sentence: str, note: _Note, found: Extracted, library: Library) -> bool:
    """A true sentence about green tea is no answer about black tea."""
    place = note.candidate.place
    place = replace(place, piece=replace(place.piece, text=sentence, before=None, row=None))
    if any(map(note.point.overlaps, found.points)):
        return is_of_kind(found.asked, place)
    return answers(found.asked, place, library)
