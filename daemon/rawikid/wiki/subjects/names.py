"""The articles of a wiki by the keys of their names, and those names in a text."""

from collections.abc import Callable, Iterable, Iterator

from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.naming import without_suffix
from rawikid.wiki.format import places
from rawikid.wiki.format.article import DIGEST
from rawikid.wiki.store.listing import Listing
from rawikid.wiki.subjects.titles import subject_key
from rawikid.wiki.subjects.words import Role, phrases, words_in


def title_keys(entry: Listing) -> list[str]:
    """A person who changes a title leaves the file's name, and the other way round."""
    names = (
        [entry.title] if entry.own else [entry.title, without_suffix(places.stem_of(entry.path))]
    )
    return list(dict.fromkeys(map(subject_key, names)))


def keys_of(entry: Listing) -> list[str]:
    return list(dict.fromkeys((*title_keys(entry), *map(subject_key, entry.aliases))))


class ArticleNames:
    """Follows the catalog, at the cost of what has changed."""

    def __init__(self) -> None:
        self._revision = 0
        self._entries: dict[str, Listing] = {}
        self._paths: dict[str, set[str]] = {}

    def catch_up(self, editor: Editor) -> None:
        self._revision, changed = editor.changed_since(self._revision)
        for path in changed:
            for key in keys_of(self._entries.pop(path)) if path in self._entries else ():
                self._paths[key].remove(path)
                if not self._paths[key]:
                    del self._paths[key]
            if (entry := editor.entry(path)) and not entry.problem:
                self._entries[path] = entry
                for key in keys_of(entry):
                    self._paths.setdefault(key, set()).add(path)

    def keys(self) -> Iterable[str]:
        return self._paths.keys()

    def named(self, keys: Iterable[str], digests: bool = False) -> list[Listing]:
        """Those with such a title come before those with such an alias."""
        keys = set(keys)
        entries = (
            self._entries[path] for path in {p for k in keys for p in self._paths.get(k, ())}
        )
        return sorted(
            (entry for entry in entries if digests or entry.kind != DIGEST),
            key=lambda entry: (keys.isdisjoint(title_keys(entry)), entry.path),
        )

    def mentions(self, text: str, telling: Callable[[str], bool]) -> Iterator[tuple[int, int, str]]:
        """Where the longest names stand, with their articles. Only `telling` keys count."""
        words = words_in(text)
        longest = {
            first: (last, key)
            for first, last, key in phrases(words)
            if key in self._paths and telling(key)
        }
        done = -1
        for first, (last, key) in longest.items():
            start, end = words[first].start, words[last].end
            after = words[last + 1] if last + 1 < len(words) else None
            # "Earl" is no mention of an earl in "Earl Grey", nor "tea" of tea in "tea-coloured".
            goes_on = after and after.joined and after.role is Role.CONTENT and not after.tag
            inside = (
                goes_on and not words[last].tag and (text[end] == "-" or text[end + 1].isupper())
            )
            if first > done and not inside and text[start - 1 : start] != "-":
                for entry in self.named([key])[:1]:
                    done = last
                    yield start, end, entry.path
