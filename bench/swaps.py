"""Put claims to the checker with the right name, and with another from the same passage.

python -m bench.swaps DATA [--half tuning] [--keep FOLDER]
"""

import argparse
import hashlib
import json
import re
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.claims import HALVES
from rawiki.paths import Paths
from rawikid.models.service import Models
from rawikid.passages import Passage
from rawikid.settings import ModelSettings, Settings
from rawikid.sources.document import Document, Source
from rawikid.wiki.check.checker import Checker
from rawikid.wiki.check.grounds import Grounds, passages_of
from rawikid.wiki.check.meaning import Judge
from rawikid.wiki.errors import Refusal

CORPORA = ("history", "novel", "sanguo", "optech-en", "news-zh", "fairytales", "meetings")
FIRMS = {
    "optech-en": "Bitcoin Core|Core Lightning|Eclair|LND|LDK|BDK|BTCPay Server",
    "news-zh": "苹果|谷歌|微软|特斯拉|三星|华为|小米|英特尔|高通|亚马逊|百度|腾讯|比亚迪",
}
EACH = 20
_PRONOUN = re.compile("He|She|It|They|他|她")
_SAID = re.compile(r'"([A-Z][^"]{25,}),"(?: said| replied| continued) ([A-Z][\w. ]+?)\.$')
# The kind, the source, the passage that is quoted, the true claim and the false one.
Item = tuple[str, Source, Passage, str, str]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def items_of(corpus: str, root: Path) -> Iterator[Item]:
    lines = Path(__file__).with_name("pronouns.tsv").read_text("utf-8").splitlines()[1:]
    labels = {key: names for _, key, *names in (line.split("\t") for line in lines)}
    listed = root / "subjects.jsonl"
    subjects = map(json.loads, listed.read_text("utf-8").splitlines() if listed.exists() else ())
    people = (one for one in subjects if one.get("kind") == "person")
    who = {name: one["title"] for one in people for name in (one["title"], *one["aliases"])}
    who |= {name: name for name in FIRMS.get(corpus, "").split("|") if name}
    names = re.compile("|".join(map(re.escape, sorted(who, key=len, reverse=True))) or "(?!)")
    for file in sorted(one for one in root.rglob("*") if one.suffix in (".md", ".txt")):
        document = Document(file.read_text("utf-8"), markdown=file.suffix == ".md")
        source = Source(f"raw/{file.name}", "", document)
        passages = passages_of(source)
        for at, one in enumerate(passages):
            text, earlier = one.text, passages[max(0, at - 2) : at][::-1]
            if (pair := labels.pop(digest(text), None)) and (pronoun := _PRONOUN.match(text)):
                yield "pronouns", source, one, *(name + text[pronoun.end() :] for name in pair)
            if not 50 < len(text.encode()) < 200:
                continue
            named, near = names.findall(text), names.findall(" ".join(p.text for p in earlier))
            others = [name for name in near if who[name] not in map(who.get, named)]
            speakers = [p.context.speaker for p in earlier if p.context.speaker]
            speakers = [name for name in speakers if name != one.context.speaker]
            if others and (said := _SAID.match(text)):
                pair = said[2], others[0]
                yield "dialogue", source, one, *(f"{n} said: {said[1]}." for n in pair)
            elif others and named and not re.search('["“”「」]', text):
                yield f"names, {corpus}", source, one, text, text.replace(named[0], others[0])
            elif corpus == "meetings" and speakers and one.context.speaker:
                pair = one.context.speaker, speakers[0]
                yield "turns", source, one, *(f"{name} said that {text}" for name in pair)


def stands(judge: Judge, source: Source, passage: Passage, claim: str) -> bool:
    # Each is judged as a paraphrase is, though a true one may be its source's own sentence.
    ground = Grounds(source).of(passage.start + 1, passage.end, passage.written)
    try:
        return judge.support(claim, [ground]).stands
    except Refusal:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=HALVES, default="report")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the model's findings")
    options = parser.parse_args()
    models = Models(
        Settings(models=ModelSettings(threads=1)), Paths.resolve().models, lambda progress: None
    )
    with closing(models), tempfile.TemporaryDirectory() as folder:
        kinds: dict[str, dict[str, Item]] = defaultdict(dict)
        for corpus in CORPORA:
            with tarfile.open(next(options.data.glob(f"*/{corpus}.tar.xz"))) as archive:
                archive.extractall(folder, filter="data")
            for item in items_of(corpus, Path(folder, corpus)):
                if HALVES[int(key := digest(item[2].text), 16) % 2] == options.half:
                    kinds[item[0]][key] = item
        judge = Judge(Checker(models, options.keep or Path(folder)))
        for kind, found in sorted(kinds.items()):
            items = [found[key] for key in sorted(found)[:EACH]]
            true = sum(stands(judge, *one[1:3], one[3]) for one in items)
            false = sum(not stands(judge, *one[1:3], one[4]) for one in items)
            print(f"{kind:18} of {len(items)}: true stand {true}, swapped stopped {false}")


if __name__ == "__main__":
    main()
