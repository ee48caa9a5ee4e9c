"""The page's languages. English is written in place, and a locale file translates it."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from starlette.requests import HTTPConnection

from rawiki.web.notes import Notes

LOCALES = Path(__file__).with_name("locales")
TAGS = {"en": "en", "zh": "zh-Hans"}
_HAN = re.compile("[\u4e00-\u9fff]")
_SAMPLE_CHARS = 2000


class Language(msgspec.Struct, frozen=True):
    """The translations for one locale.

    `terms` name the daemon's codes, by group: states, verdicts, lint rules and so on.
    """

    code: str
    texts: dict[str, str] = {}
    terms: dict[str, dict[str, str]] = {}

    @property
    def tag(self) -> str:
        return TAGS[self.code]

    def text(self, english: str, /, **values: object) -> str:
        shown = {name: f"{v:,}" if isinstance(v, int) else v for name, v in values.items()}
        return self.texts.get(english, english).format_map(shown)

    def count(self, one: str, many: str, n: int, /) -> str:
        """Only `many` needs a translation: Chinese has no singular."""
        return self.text(one if n == 1 and many not in self.texts else many, n=n)

    def term(self, group: str, code: str) -> str:
        """A code from a newer daemon, or another tool's log, is shown as it is."""
        plain = code.replace("_", " ").replace("-", " ")
        return self.terms.get(group, {}).get(code, plain[:1].upper() + plain[1:])

    def plain(self, message: str) -> str:
        """A message of the daemon, for a place that shows no markup."""
        return notes_in(self.code).plain(message).replace("`", "")


@cache
def load_language(code: str) -> Language:
    return msgspec.convert({"code": code, **locale_file(code)}, Language)


@cache
def notes_in(code: str) -> Notes:
    notes = locale_file("notes-en") | locale_file(f"notes-{code}")
    return Notes(notes, space="" if code == "zh" else " ")


def locale_file(name: str) -> dict[str, Any]:
    return tomllib.loads((LOCALES / f"{name}.toml").read_text("utf-8"))


def language_of(connection: HTTPConnection) -> Language:
    """The language that the person chose, else the first of the browser's that we have."""
    accepted = connection.headers.get("accept-language", "").lower().split(",")
    wishes = [connection.cookies.get("rawiki-language"), *(tag.strip()[:2] for tag in accepted)]
    return load_language(next((code for code in wishes if code and code in TAGS), "en"))


def language_tag(text: str) -> str:
    """By it a browser chooses between wide and narrow quotation marks."""
    return TAGS["zh" if _HAN.search(text, 0, _SAMPLE_CHARS) else "en"]
