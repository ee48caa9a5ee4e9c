"""Have a language model word the subjects of some newsletters. docs/writer.md gives the figures.

python -m bench.writer DATA OUT URL
"""

import argparse
import random
import time
from pathlib import Path

from bench.compiling import compile_all, false_quotations, open_models, unpack_newsletters
from rawikid.models.chat import Chat
from rawikid.settings import ChatSettings

SAMPLE = 60
# The rules for a model's sentences were written from so many of the first newsletters.
TUNED_ON = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder with subjects/")
    parser.add_argument("out", type=Path, help="a new folder for the base")
    parser.add_argument("url", help="of an OpenAI-compatible server")
    parser.add_argument("--model", default="local")
    parser.add_argument("--sources", type=int, default=8)
    options = parser.parse_args()
    root = options.out.resolve()
    files = unpack_newsletters(options.data, "en", root / "raw")
    for file in files[:TUNED_ON] + files[TUNED_ON + options.sources :]:
        file.unlink()
    settings = ChatSettings(
        model=options.model,
        url=options.url,
        context_tokens=2048,
        reply_tokens=300,
        timeout_seconds=1800,
    )
    started = time.monotonic()
    with open_models() as models:
        wiki = compile_all(root, models, chat=Chat(settings, root))
    articles = [wiki.article(one.path) for one in wiki.list_articles()]
    claims = [claim for one in articles if one.kind == "subject" for claim in one.claims]
    worded = [claim for claim in claims if claim.text not in (one.quote for one in claim.citations)]
    print(
        f"{len(wiki.compiled())} of {options.sources} sources, {time.monotonic() - started:.0f} s"
    )
    print(f"{len({claim.article for claim in claims})} subject articles,", end=" ")
    print(f"{len({claim.article for claim in worded})} with the model's words")
    print(f"{len(claims)} claims, {1 - len(worded) / len(claims):.0%} of them extracts")
    print(f"{sum(claim.unverified for claim in claims)} unverified")
    print(f"{len(false_quotations(root)[1])} quotations not in their source")
    for number, claim in enumerate(random.Random(1).sample(worded, min(SAMPLE, len(worded))), 1):
        print(f"\n{number}. {claim.text}", *(one.quote for one in claim.citations), sep="\n   > ")


if __name__ == "__main__":
    main()
