"""Subtitles as a transcript: `[00:01:23] Name: sentences`, with each line once."""

import html
import re
from collections.abc import Iterator

import pysubs2

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks, plain
from rawikid.sources.text import decode
from rawikid.text.sentences import is_ended
from rawikid.text.wrapping import unwrap

# Past one of these, a paragraph ends: at a sentence's end, after a silence, or anywhere.
_LONG_MS, _SILENCE_MS, _LONGEST_MS = 15_000, 5_000, 45_000
# Rolling captions follow each other at once. After a gap, the same words are said again.
_ROLLING_MS = 100
# pysubs2 takes the times of single words for a new cue, and what follows a cue for its text.
_WORD_TIME = re.compile(r"<[\d:.]+>")
_CUE_END = re.compile(r"(?<!\n)\n\n+(?=(?:.+\n)?.*-->|NOTE\b)|(?<!\n)\n*\Z")
_END = "\ue000"
_VOICE = re.compile(r"<v[\w.]*+\s++([^<>]++)>")
# A voice that is marked as one, a name in capitals or title case, or a mark for a new speaker.
_TURN = re.compile(
    r"(?:>>\s*)?(?:\ue001(.+?)\ue001|((?:[A-ZÀ-ÞА-Я][\w.'-]*+ ?){1,4}):\s)|>>|-(?!\d)"
)


def extract(data: bytes, limits: Limits) -> Document:
    text = decode(data)
    paragraphs: list[tuple[int, str, list[str]]] = []
    speaker, ended = "", 0
    for cue, line in _lines(text):
        turn = _TURN.match(line)
        name = (turn[1] or turn[2] or "") if turn else speaker
        line = line[turn.end() if turn else 0 :].strip()
        begun, _, lines = paragraphs[-1] if paragraphs else (0, "", [])
        longest = _LONG_MS if lines and is_ended(lines[-1]) else _LONGEST_MS
        goes_on = lines and name == speaker and (name or not turn)
        if goes_on and cue.start - begun < longest and cue.start - ended < _SILENCE_MS:
            lines.append(line)
        else:
            paragraphs.append((cue.start, name, [line]))
        speaker, ended = name, cue.end
    if not paragraphs:
        return plain.extract(data, limits)
    return blocks.as_document(_paragraph(*one) for one in paragraphs)


def _paragraph(start: int, speaker: str, lines: list[str]) -> str:
    time = pysubs2.time.ms_to_times(start)
    words = blocks.visible_line(unwrap("\n".join(lines)))
    return f"[{time.h:02}:{time.m:02}:{time.s:02}] {speaker and speaker + ': '}{words}"


def _lines(text: str) -> Iterator[tuple[pysubs2.SSAEvent, str]]:
    text = _CUE_END.sub(f"\n{_END}\n", _WORD_TIME.sub("", text))
    text = _VOICE.sub("\n\ue001\\1\ue001", text)
    kind = "vtt" if re.search(r"\.\d+ *-->", text) else "srt"
    before: list[str] = []
    ended = 0
    for cue in pysubs2.SSAFile.from_string(text, kind):
        said = html.unescape(cue.plaintext.partition(_END)[0])
        lines = list(filter(None, map(str.strip, said.split("\n"))))
        before = before if cue.start - ended <= _ROLLING_MS else []
        repeated = max(n for n in range(len(before) + 1) if not n or before[-n:] == lines[:n])
        yield from ((cue, line) for line in lines[repeated:])
        before, ended = lines[-4:], cue.end
