"""The measurements of subject articles that `bench.wiki` offers."""

import json
import random
import re
import unicodedata
from pathlib import Path

from bench.compiling import compile_all, false_quotations, open_models, unpack_newsletters
from rawikid.wiki.article.article import Article
from rawikid.wiki.wiki import Wiki

# A subject article cites so many sources, and a topic counts if its editors list so many.
CITED = 3
LISTED = 8
SAMPLE = 50


def subject_articles(wiki: Wiki) -> list[Article]:
    return [wiki.article(one.path) for one in wiki.list_articles() if one.sources >= CITED]


def keys(names: list[str]) -> set[str]:
    """A name with another in brackets counts as both, and as each."""
    whole = [unicodedata.normalize("NFKC", name).casefold() for name in names]
    parts = whole + [part for name in whole for part in re.findall(r"(?<=\()[^()]{2,}", name)]
    parts += [re.sub(r"\([^()]*\)", "", name) for name in whole]
    return {"".join(filter(str.isalnum, part)).removesuffix("s") for part in parts} - {""}


def coverage(data: Path, out: Path) -> None:
    lines = (data / "subjects/optech-topics.jsonl").read_text("utf-8").splitlines()
    topics = [
        keys(
            [
                one["title"],
                *(n for k in ("aliases", "names_en", "names_zh") for n in one.get(k, ())),
            ]
        )
        for one in map(json.loads, lines)
        if len(one["sources"]) >= LISTED
    ]
    for language in ("en", "zh"):
        root = out / language
        unpack_newsletters(data, language, root / "raw")
        with open_models() as models:
            wiki = compile_all(root, models)
        articles = subject_articles(wiki)
        names = [keys([one.title, *one.front_matter.get("aliases", [])[:6]]) for one in articles]
        counts = [count for one in topics if (count := sum(bool(one & own) for own in names))]
        total, false = false_quotations(root)
        print(f"{language}: {len(articles)} subject articles cover {len(counts)} of {len(topics)}")
        print(f"{sum(count > 1 for count in counts)} topics have more than one article")
        print(f"{total:,} footnotes, {len(false)} not in their source")
        print(f"{sum(one.disputed for one in wiki.list_articles())} disputes")
        for one in random.Random(1).sample(articles, SAMPLE):
            print(f"  {one.title}: {one.claims[0].text}")


def orders(data: Path, out: Path) -> None:
    """The last sources come one at a time, as they do in use."""
    titles = []
    for seed in (1, 2):
        root = out / str(seed)
        files = unpack_newsletters(data, "en", root / "raw")
        order = [file.relative_to(root).as_posix() for file in files]
        random.Random(seed).shuffle(order)
        with open_models() as models:
            wiki = compile_all(root, models, order, singly=len(order) // 5)
        titles.append({one.title for one in subject_articles(wiki)})
    print(
        f"{len(titles[0] & titles[1])} subjects in both, of {len(titles[0])} and {len(titles[1])}"
    )
