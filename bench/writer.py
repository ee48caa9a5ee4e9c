"""Have a language model plan and write a wiki of a textbook's chapters. See docs/benchmarks.md.

python -m bench.writer DATA OUT URL [--sources N]
"""

import argparse
import random
import re
import tempfile
from pathlib import Path

from bench.compiling import compile_all, false_quotations, open_models, unpack
from rawikid.models.chat import Chat
from rawikid.settings import ChatSettings
from rawikid.text.sentences import sentences
from rawikid.wiki.editor.composition import author_of

SAMPLE = 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder with wikis/")
    parser.add_argument("out", type=Path, help="a new folder for the base")
    parser.add_argument("url", help="of an OpenAI-compatible server")
    parser.add_argument("--model", default="local")
    parser.add_argument("--window", type=int, default=32_000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--sources", type=int, default=10)
    options = parser.parse_args()
    (raw := options.out.resolve() / "raw").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder:
        files = unpack(options.data / "wikis/history.tar.xz", Path(folder))
        for file in files[options.first :][: options.sources]:
            (raw / file.name).write_bytes(file.read_bytes())
    settings = ChatSettings(
        model=options.model, url=options.url, context_tokens=options.window, timeout_seconds=1800
    )
    with open_models() as models:
        wiki = compile_all(raw.parent, models, chat=Chat(settings, raw.parent))
    articles = [wiki.article(one.path) for one in wiki.list_articles()]
    worded = list(filter(author_of, articles))
    said = [(one, claim) for a in worded for claim in a.claims for one in sentences(claim.text)]
    log = (raw.parent / "wiki/log.md").read_text("utf-8")
    print(f"{len(wiki.compiled())} of {options.sources} sources, {log.count('tokens in,')} calls")
    print(f"{len(articles)} articles, {len(worded)} in the model's words, {len(said)} sentences")
    print(f"{len(false_quotations(raw.parent)[1])} quotations not in their source")
    print(*re.findall("Left out: .*", log), sep="\n")
    for number, (text, claim) in enumerate(random.Random(1).sample(said, min(SAMPLE, len(said)))):
        print(f"\n{number + 1}. {text}", *(one.quote for one in claim.citations), sep="\n   > ")


if __name__ == "__main__":
    main()
