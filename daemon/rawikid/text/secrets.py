"""Finding passwords, keys and tokens, so that they stay out of the wiki."""

import re
from collections.abc import Iterator

MASK = "•"
Span = tuple[int, int]

_PASSWORD_WORDS = (
    "pass(?:word|phrase|code|wd)|pwd?|pin(?: code)?|passwort|kennwort|wachtwoord"
    "|mot de passe|contraseña|senha|пароль"
)
_UNSPACED_PASSWORDS = "密码|密碼|口令|パスワード|비밀번호"
_KEY_WORDS, _UNSPACED_KEYS = "key|token|secret", "密钥|密鑰|令牌"
_PASSWORD = rf"(?<![a-z])(?:{_PASSWORD_WORDS})(?![a-z])|{_UNSPACED_PASSWORDS}"
_KEY = rf"(?:(?<![a-z])|(?<=api)|(?-i:(?=[A-Z])))(?:{_KEY_WORDS})(?![a-z])|{_UNSPACED_KEYS}"
# Most texts have none of the words, which is far quicker to see in lower case, with no bounds.
_ANY_NAME = re.compile(f"{_PASSWORD_WORDS}|{_UNSPACED_PASSWORDS}|{_KEY_WORDS}|{_UNSPACED_KEYS}")
_NAMED = re.compile(rf"(?P<password>{_PASSWORD})|{_KEY}", re.IGNORECASE)
# What leads from the name to the value: "for the router is", "**: ", " = ".
_VALUE = re.compile(
    r"(?:[\"'*_`)\]]*+[ \t]*+(?P<sign>[:=：]|\|)[*_]*+(?:[ \t]*+\r?\n)?"
    r"|[^\n.。:=：|]{0,40}?(?:[:：]|\b(?:is|was|to|ist|lautet|est|es)\b(?: now| still)?:?"
    r"|[是为為は]：?)|[ \t])[ \t]*+"
    r"(?:[\"'`“‘「](?P<quoted>[^\n\"'`”’」]{4,100})[\"'`”’」]|(?P<bare>(?:(?!\[\^|<br)[!-{}~À-ɏ])++))"
)
_LINE_END = re.compile(r"[ \t]*+(?:$|[|(,;，。；])", re.MULTILINE)
_KNOWN_FORM = re.compile(
    r"(?<![\w-])(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|gh[pousr]_\w{30,}+|github_pat_\w{30,}+"
    r"|glpat-[\w-]{20,}+|(?:hf|npm)_[A-Za-z0-9]{30,}+|xox[abprs]-[\w-]{10,}+"
    r"|[sr]k[-_](?=[\w-]{0,80}\d)[\w-]{20,}+|eyJ[\w-]{10,}+\.[\w-]{10,}+\.[\w-]++)"
    r"|(?<=PRIVATE KEY-----)[\s\w+/=:,]{40,}+"
    r"|://[^\s/:@]{1,100}+:(?P<value>[^\s/@$<{•]{3,100}+)@",
    re.ASCII,
)
_COLUMN = re.compile(rf"\W*(?:\w+[ _])?(?:{_PASSWORD}|api[ _]?key|secret)\W*", re.IGNORECASE)
_CELLS = {
    mark: re.compile(rf'(?:^|[{mark}])((?:"[^"\n]*+"|\\.|[^{mark}\r\n])*+)') for mark in "|\t;,"
}
_CLOSING = ".,;:)*"
# Below this Zipf frequency a word says nothing about a password: it is one.
_RARE = 3.3
_SHORTEST_RANDOM = 8
# "Key" and "token" have other senses, and are followed by names such as secp256k1.
_LONG_KEY = 12


def masked(text: str) -> str:
    """The text with a dot for each character of a secret, so that all offsets stay."""
    spans = sorted(_spans(text))
    if not spans:
        return text
    values = {text[start:end] for start, end in spans}
    repeated = sorted((one for one in values if _is_random(one)), key=len, reverse=True)[:200]
    chars = list(text)
    again = re.finditer("|".join(map(re.escape, repeated)), text) if repeated else ()
    for start, end in (*spans, *(found.span() for found in again)):
        chars[start:end] = re.sub(r"\S", MASK, text[start:end])
    return "".join(chars)


def has_secret(text: str) -> bool:
    return any(_spans(text))


def _spans(text: str) -> Iterator[Span]:
    for known in _KNOWN_FORM.finditer(text):
        yield known.span("value" if known["value"] else 0)
    if not _ANY_NAME.search(text.replace("İ", "i").replace("ı", "i").casefold()):
        return
    line_end = -1
    for name in _NAMED.finditer(text):
        if name.start() > line_end:
            line_end = end if (end := text.find("\n", name.start())) >= 0 else len(text)
            start = text.rfind("\n", 0, name.start()) + 1
            cells = list(_column(text, start, line_end))
            yield from (span for span in cells if MASK not in text[span[0] : span[1]])
        if not cells and (found := _VALUE.match(text, name.end())):
            yield from _value(found, is_password=bool(name["password"]))


def _value(found: re.Match[str], is_password: bool) -> Iterator[Span]:
    value = found["quoted"] or found["bare"].rstrip(_CLOSING)
    start = found.start("quoted" if found["quoted"] else "bare")
    is_reference = value.startswith(("$", "<", "{", "[", "http", "/", "--")) or "(" in value
    if len(value) < 4 or MASK in value or is_reference:
        return
    is_last = bool(_LINE_END.match(found.string, found.end())) or found[0].endswith(".")
    is_told = found.string[found.start() : start].strip(" \t\"'`“‘「")
    is_word = value.isalpha() and value[1:].islower()
    if is_password and is_told and (found["quoted"] or (is_last and found["sign"])):
        is_secret = True
    elif is_password and is_told and is_last:
        is_secret = not is_word or _is_rare(value)
    else:
        is_number = is_password and value.isdecimal() and bool(is_told)
        is_secret = is_number or (_is_random(value) and (is_password or len(value) >= _LONG_KEY))
    if is_secret:
        yield start, start + len(value)


def _is_random(value: str) -> bool:
    has_both = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    return len(value) >= _SHORTEST_RANDOM and bool(has_both) and " " not in value


def _is_rare(word: str) -> bool:
    from wordfreq import zipf_frequency

    return bool(zipf_frequency(word, "en") < _RARE)


def _column(text: str, start: int, end: int) -> Iterator[Span]:
    """The cells below a header that names a secret, if the line is a table's first."""
    for mark, cell in _CELLS.items():
        names = cell.findall(text[start:end])
        at = next((at for at, name in enumerate(names) if _COLUMN.fullmatch(name)), None)
        above = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
        if at is None or len(names) < 2 or mark in above:
            continue
        for line in re.compile(r"\n([^\n]*)").finditer(text, end):
            cells = list(cell.finditer(line[1]))
            if len(cells) != len(names):
                return
            if value := re.search(r"[^\s\"|:-].*[^\s\"]", cells[at][1]):
                offset = line.start(1) + cells[at].start(1)
                yield offset + value.start(), offset + value.end()
