"""The processor time of the built-in compiler, in a base and in one with ten times the sources."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from bench.compiling import unpack_newsletters
from bench.usage import cpu_seconds
from rawiki.evaluation.private import full_search, private_daemon
from rawiki.protocol.search import Search

_REPORT = "# Daily report\n\nThe plant produced {} tonnes of steel.\n"
_NOTE = "# Note {0}\n\nI read about {1} on the train. Room {0} needs paint by Friday.\n"
_READ_ABOUT = ("Taproot", "Eclair", "channel jamming", "Bitcoin Core", "tea", "PSBTs", "LND")


def _costs(folder: Path, texts: Sequence[str]) -> tuple[float, float]:
    """Of the first compile, and the median of one more note. Learning counts, and no vectors."""
    with private_daemon(folder / "home", {"embedder": {"model": ""}}) as client:
        pid, raw = client.hello().pid, folder / "kb/raw"

        def compiled(files: dict[str, str]) -> float:
            before = cpu_seconds(pid)
            for name, text in files.items():
                (raw / name).write_text(text, "utf-8")
            client.compile()
            client.wait()
            return cpu_seconds(pid) - before

        client.init(str(raw.parent))
        compiled({"first.md": "# Loading\n\nLoading the models is work that is not timed.\n"})
        full_search(client, Search("loading", mode="keyword", deep=True))
        client.pause()
        days = (date(2022, 1, 1) + timedelta(number) for number in range(len(texts)))
        for day, text in zip(days, texts, strict=True):
            (raw / f"{day}.md").write_text(text, "utf-8")
        client.resume()
        first = compiled({})
        notes = (_NOTE.format(*each) for each in enumerate(_READ_ABOUT, 101))
        return first, median(compiled({f"note-{at}.md": one}) for at, one in enumerate(notes))


def ten_times(data: Path, corpora: Path, scratch: Path) -> Iterator[str]:
    letters = [one.read_text("utf-8") for one in unpack_newsletters(data, "en", scratch / "all")]
    reports = [_REPORT.format(number) for number in range(500)]
    for name, texts in (("newsletters", letters[:200]), ("reports of one title", reports)):
        costs = [_costs(scratch / f"{name} {step}", texts[::step]) for step in (10, 1)]
        for work, few, many in zip(("first compile", "one more note"), *costs, strict=True):
            yield (
                f"{work}, {len(texts) // 10} and {len(texts)} {name}: "
                f"{few:.2f} s and {many:.2f} s, {many / few:.1f}x"
            )
