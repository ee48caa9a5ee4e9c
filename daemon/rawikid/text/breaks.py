"""Where to cut a text that is too long, without reading all of it."""

from rawikid.text.sentences import CLAUSE_ENDS, SENTENCE_ENDS


def _spaced(marks: str) -> tuple[str, ...]:
    # In "3.5" or "a.txt" an ASCII mark ends nothing.
    return tuple(f"{mark} " if mark.isascii() else mark for mark in marks)


# The best kind first.
_BREAKS = (("\n\n",), ("\n",), _spaced(SENTENCE_ENDS), _spaced(CLAUSE_ENDS), (" ",))


def last_break(text: str, start: int, end: int) -> int:
    """The offset after the last break of the best kind in a range, or else its end."""
    for marks in _BREAKS:
        if ends := [at + len(mark) for mark in marks if (at := text.rfind(mark, start, end)) >= 0]:
            return max(ends)
    return end
