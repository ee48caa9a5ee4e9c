"""The public retrieval sets, and which set's questions are off topic for which."""

SETS = ("scifact", "stard", "cmrc2018", "xquad-en-zh")
CROSS_LANGUAGE = "xquad-en-zh"


def strangers(name: str) -> list[str]:
    return [other for other in SETS if other != name]
