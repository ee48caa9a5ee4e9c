"""Plant contradictions among the newsletters. docs/compiler.md gives the figures and the method.

python -m bench.disputes DATA OUT [--seed N]
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

from bench.compiling import compile_all, open_models, unpack_newsletters
from rawikid.bases.layout import Layout
from rawikid.settings import Limits
from rawikid.sources.reader import Reader
from rawikid.text.terms import overlap, terms
from rawikid.wiki.compilers.builtin.extracts import extracts_of

PLANTED = 40
FIGURE = re.compile(r"(?<![\w.#,/-])\d{1,3}(?=%| [a-z]{3})")
NAME = re.compile(r"\b[A-Z][a-z]+ [A-Z][a-z]+(?= (?:posted|proposed|announced|published|wrote))")
OTHER_WORDS = 0.4, 0.7


def sentences_of(root: Path, files: list[Path]) -> list[str]:
    reader = Reader(Limits())
    paths = (file.relative_to(root).as_posix() for file in files)
    each = [extracts_of(reader.read(Layout(root), path)) for path in paths]
    reader.close()
    return [one.text for own in each for one in own if not one.form and one.text.endswith(".")]


def swapped(sentence: str, original: str, names: list[str], draw: random.Random) -> str | None:
    """With another figure or name in the place of one that the original has too."""
    found = [*FIGURE.finditer(sentence), *NAME.finditer(sentence)]
    if not (found := [one for one in found if re.search(rf"\b{one[0]}\b", original)]):
        return None
    one = draw.choice(found)
    others = [name for name in names if name not in sentence + original]
    new = str(2 * int(one[0]) + 3) if one[0].isdigit() else draw.choice(others)
    return sentence[: one.start()] + new + sentence[one.end() :]


def plants(weekly: list[str], yearly: list[str], seed: int) -> dict[str, str]:
    """The yearly reviews retell the weekly issues, so they give the other words."""
    draw, names = random.Random(seed), sorted(set(NAME.findall(" ".join(weekly))))
    known = {one: frozenset(terms(one)) for one in weekly}
    retold = []
    for sentence in filter(lambda one: FIGURE.search(one) or NAME.search(one), yearly):
        own = frozenset(terms(sentence))
        shared, original = max((overlap(own, theirs), one) for one, theirs in known.items())
        retold += [(sentence, original)] * (OTHER_WORDS[0] <= shared < OTHER_WORDS[1])
    notes = {}
    for kind, pairs in (("same", [(one, one) for one in known]), ("other", retold)):
        false = list(filter(None, (swapped(*pair, names, draw) for pair in pairs)))
        for number, text in enumerate(draw.sample(false, min(PLANTED, len(false)))):
            notes[f"raw/planted/{kind}-{number}.txt"] = text
    return notes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder with subjects/")
    parser.add_argument("out", type=Path, help="a new folder for the base")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    root = options.out.resolve()
    files = unpack_newsletters(options.data, "en", root / "raw")
    reviews = [file for file in files if "Year-in-Review" in file.read_text("utf-8")[:200]]
    weekly = sentences_of(root, [file for file in files if file not in reviews])
    notes = plants(weekly, sentences_of(root, reviews), options.seed)
    for file in reviews:
        file.unlink()
    (root / "raw/planted").mkdir()
    for path, text in notes.items():
        (root / path).write_text(text, "utf-8")
    with open_models(embedder=False) as models:
        wiki = compile_all(root, models)
    articles = (wiki.article(one.path) for one in wiki.list_articles() if one.disputed)
    disputes = {
        tuple(sorted((min(side.sources), side.text) for side in (claim, one.claim(claim.against))))
        for one in articles
        for claim in one.claims
        if claim.against
    }
    found = {path for sides in disputes for path, _ in sides if path in notes}
    totals, hits = (Counter(Path(one).stem.split("-")[0] for one in x) for x in (notes, found))
    for kind, total in totals.items():
        print(f"In {kind} words: {hits[kind]} of {total} found")
    for sides in sorted(one for one in disputes if not any(path in notes for path, _ in one)):
        print("Not planted:", *sides, sep="\n  ")


if __name__ == "__main__":
    main()
