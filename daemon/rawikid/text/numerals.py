"""The values of numbers that are written out, in English words or in Chinese numerals."""

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_DIGITS = (
    {word: value for value, word in enumerate(_UNITS.split())}
    | {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
    | {digit: value for value, digit in enumerate("零一二三四五六七八九")}
    | {"〇": 0, "两": 2, "兩": 2}
)
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"trillion": 10**12, "十": 10, "百": 100, "千": 10**3}
_SCALES |= {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}

# The inside of a character class, and the alternatives of a group.
HAN_NUMERALS = "".join(word for word in (*_DIGITS, *_SCALES) if len(word) == 1)
NUMBER_WORDS = "|".join(word for word in (*_DIGITS, *_SCALES) if len(word) > 1)


def value_of(words: list[str]) -> int:
    """Each scale multiplies the smaller amounts before it, in English and in Chinese alike."""
    amounts: list[int] = []
    for word in words:
        if (scale := _SCALES.get(word)) is None:
            amounts.append(_DIGITS.get(word, 0))
            continue
        smaller = 0
        while amounts and amounts[-1] < scale:
            smaller += amounts.pop()
        amounts.append((smaller or 1) * scale)
    return sum(amounts)


def whole_number(written: str) -> int:
    """The value of 47, of 四十七 and of 四七."""
    if written.isdecimal():
        return int(written)
    if all(digit in _DIGITS for digit in written):
        return int("".join(str(_DIGITS[digit]) for digit in written))
    return value_of(list(written))
