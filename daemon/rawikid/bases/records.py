"""What is stored of a base and of a bot, and the rules for their values."""

import re
import unicodedata
from typing import get_args

import msgspec

from rawiki.errors import InvalidRequest, LimitExceeded
from rawiki.protocol.bases import CompileMode, CompilerName, SettingValues
from rawiki.protocol.envelope import USER

MAX_NAME_CHARS = 100
MAX_DESCRIPTION_CHARS = 2000
SETTABLE = ("name", "description", "auto_learn", "compile", "compiler", "language")
WITH_MODEL = ("writer", "agent")
_SWITCHES = {"true": True, "on": True, "yes": True, "1": True}
_SWITCHES |= {"false": False, "off": False, "no": False, "0": False}
_LANGUAGE = re.compile(r"(?:[^\W\d_]|[ ()-]){0,40}")
# A small model does not know the codes.
_LANGUAGE_CODES = {"en": "English", "zh": "Chinese"}
# It names a folder too.
_BOT_NAME = re.compile(r"\w[\w.-]{0,63}")


class Base(msgspec.Struct, frozen=True):
    id: str
    name: str
    owner: str
    root: str
    description: str = ""
    outside: dict[str, str] = {}
    auto_learn: bool = True
    compile: CompileMode = "watch"
    compiler: CompilerName = "builtin"
    compile_chosen: bool = False  # set outright, so it no longer follows the compiler
    managed: bool = False
    default: bool = False
    language: str = ""


class Bot(msgspec.Struct, frozen=True):
    name: str
    description: str = ""
    memory: bool = True
    reads: tuple[str, ...] = ()


def same_name(one: str, other: str) -> bool:
    def folded(name: str) -> str:
        return unicodedata.normalize("NFC", name).strip().casefold()

    return folded(one) == folded(other)


def checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if len(name) > MAX_NAME_CHARS:
        raise LimitExceeded(f"A base's name has at most {MAX_NAME_CHARS} characters.")
    if not name or any(unicodedata.category(c) in ("Cc", "Zl", "Zp") for c in name):
        raise InvalidRequest("A base's name is one line of text, and not empty.")
    return name


def checked_description(description: str) -> str:
    if len(description) > MAX_DESCRIPTION_CHARS:
        raise LimitExceeded(f"A description has at most {MAX_DESCRIPTION_CHARS} characters.")
    return description.strip()


def checked_bot_name(name: str) -> str:
    if not _BOT_NAME.fullmatch(name) or same_name(name, USER):
        raise InvalidRequest(
            f"{name[:80]!r} cannot name a bot. Use up to 64 letters, digits, '_', '.' and '-', "
            f"other than {USER!r}."
        )
    return name


def with_settings(base: Base, settings: SettingValues) -> Base:
    """`base` with values as a person types them."""
    changes: dict[str, object] = {}
    for key, value in settings.items():
        typed = str(value).strip().lower()
        match key:
            case "name":
                changes[key] = checked_name(str(value))
            case "description":
                changes[key] = checked_description(str(value))
            case "auto_learn" if typed in _SWITCHES:
                changes[key] = _SWITCHES[typed]
            case "auto_learn":
                raise InvalidRequest(f"auto_learn is true or false, not {value!r}.")
            case "compile":
                changes |= {key: _choice(key, typed, CompileMode), "compile_chosen": True}
            case "compiler":
                changes[key] = _choice(key, typed, CompilerName)
            case "language":
                changes[key] = _checked_language(str(value))
            case _:
                raise InvalidRequest(f"{key!r} cannot be set. The keys: {', '.join(SETTABLE)}.")
    base = msgspec.structs.replace(base, **changes)
    if base.compile_chosen or base.compile == "manual":
        return base
    # A language model costs money or heat, so it works at night unless told otherwise.
    return msgspec.structs.replace(
        base, compile="nightly" if base.compiler in WITH_MODEL else "watch"
    )


def _checked_language(language: str) -> str:
    language = " ".join(language.split())
    if not _LANGUAGE.fullmatch(language):
        raise InvalidRequest(
            "language is a name such as English or 中文, or empty for the sources' own."
        )
    return _LANGUAGE_CODES.get(language.lower(), language)


def _choice(key: str, value: str, choices: object) -> str:
    if value not in get_args(choices):
        raise InvalidRequest(f"{key} is one of {', '.join(get_args(choices))}, not {value!r}.")
    return value
