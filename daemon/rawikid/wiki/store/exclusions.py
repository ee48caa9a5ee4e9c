"""Which sources are kept out of the wiki. An exclusion follows its files to any later name."""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace
from pathspec import GitIgnoreSpec

from rawikid.bases.layout import RAW, Layout
from rawikid.sources.document import Document
from rawikid.text.markdown.front_matter import body_start, split_front_matter
from rawikid.text.plain import folded
from rawikid.wiki.article.log_entry import HASH_CHARS
from rawikid.wiki.store.decisions import StoredDecision

_PRIVATE_KEYS = ("publish", "rawiki")
_PRIVATE = re.compile(rf"^[\"']?(?:{'|'.join(_PRIVATE_KEYS)})\b", re.MULTILINE)
_SAMPLED_BYTES = 2**16
_SAMPLED_LINES = 8
_DISTINCT_BYTES = 16


class KeptOut(msgspec.Struct, frozen=True, array_like=True):
    """A file that a decision covers, as last seen.

    `sample` has hashes of some of its lines, by which it is known if it is renamed and changed
    at once. A file that has vanished has none.
    """

    decision: str
    path: str
    sha256: str
    sample: tuple[str, ...]


class Exclusions:
    def __init__(self, decisions: Sequence[StoredDecision], files: Sequence[KeptOut]) -> None:
        self._patterns = [(spec_of(one.pattern), one) for one in decisions]
        by_id = {one.id: one for one in decisions}
        self.files = [one for one in files if one.decision in by_id]
        self._by_path = {one.path: by_id[one.decision] for one in self.files}

    def covering(self, path: str, sha256: str = "") -> StoredDecision | None:
        return self._by_path.get(path) or next(self._matching(path, sha256), None)

    def followed(
        self, layout: Layout, hashes: Mapping[str, str], compiled: Collection[str]
    ) -> list[KeptOut]:
        """`files`, brought up to date with the sources as they are now."""
        if not self._patterns:
            return []
        now = {path: sha256[:HASH_CHARS] for path, sha256 in hashes.items()}
        files = {(one.decision, one.path): one for one in self.files}
        for path, sha256 in now.items():
            for one in self._matching(path, sha256):
                files.setdefault((one.id, path), KeptOut(one.id, path, "", ()))
        seen = {one.path: one.sha256 for one in self.files}
        new = {p: h for p, h in now.items() if h and p not in compiled and seen.get(p) != h}
        by_hash = {sha256: path for path, sha256 in new.items()}
        lines: dict[str, set[str]] = {}

        def heir(old: KeptOut) -> str | None:
            if old.sha256 in by_hash or old.path in now or not old.sample:
                return by_hash.get(old.sha256)
            lines.update((path, _lines(layout, path)) for path in new.keys() - lines.keys())
            alike = (p for p in new if 2 * len(lines[p].intersection(old.sample)) > len(old.sample))
            return next(alike, None)

        result = []
        for old in files.values():
            path = old.path
            if now.get(path) not in (old.sha256, "") and (moved := heir(old)):
                path = moved
            if now.get(path) and (path, now[path]) != (old.path, old.sha256):
                sample = tuple(sorted(_lines(layout, path))[:_SAMPLED_LINES])
                result.append(KeptOut(old.decision, path, now[path], sample))
            else:
                result.append(old if path in now else replace(old, sample=()))
        return sorted({one for one in result if one.sha256}, key=msgspec.structs.astuple)

    def _matching(self, path: str, sha256: str) -> Iterator[StoredDecision]:
        for spec, one in self._patterns:
            if matches(spec, path) or (sha256 and sha256[:HASH_CHARS] in one.hashes):
                yield one


def _lines(layout: Layout, path: str) -> set[str]:
    with suppress(OSError), layout.absolute(path).open("rb") as stream:
        lines = map(bytes.strip, stream.read(_SAMPLED_BYTES).splitlines())
        telling = (line for line in lines if len(line) >= _DISTINCT_BYTES)
        return {hashlib.blake2b(line, digest_size=3).hexdigest() for line in telling}
    return set()


def spec_of(pattern: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines([folded(pattern)])


def matches(spec: GitIgnoreSpec, path: str) -> bool:
    """A pattern may be written with or without the leading raw/."""
    return any(spec.match_file(folded(one)) for one in (path, path.removeprefix(f"{RAW}/")))


def opts_out(document: Document) -> bool:
    """Whether a source's front matter keeps it out of the wiki."""
    if not document.markdown or not _PRIVATE.search(document.text, 0, body_start(document.text)):
        return False
    values = split_front_matter(document.text)[0]
    return any(str(values.get(key)).lower() in ("false", "no", "off") for key in _PRIVATE_KEYS)
