"""Which files are no sources: `.rawikiignore` files, over a few defaults."""

import unicodedata
from pathlib import Path

from pathspec import GitIgnoreSpec

from rawikid.sources.document import SourceError
from rawikid.sources.text import decode

IGNORE_FILE = ".rawikiignore"

# Hidden files, editors' locks and backups, unfinished downloads, and what systems leave behind.
_PREFIXES = (".", "~$")
_SUFFIXES = ("~", ".swp", ".tmp", ".bak", ".crdownload", ".part", ".partial", ".download")
_NAMES = frozenset(
    {"node_modules", "__pycache__", "__macosx", "$recycle.bin", "lost+found", "@eadir"}
    | {"system volume information", "thumbs.db", "desktop.ini", "icon\r"}
)


def ignored_by_default(name: str) -> bool:
    name = name.lower()
    return (
        name.startswith(_PREFIXES)
        or name.endswith(_SUFFIXES)
        or name in _NAMES
        or name[0] == name[-1] == "#"
    )


class Rules:
    """The ignore files that hold in one folder. As in git, the innermost that matches decides."""

    def __init__(self, specs: tuple[tuple[str, GitIgnoreSpec], ...] = ()) -> None:
        self._specs = specs

    def __bool__(self) -> bool:
        return bool(self._specs)

    def with_file(self, folder: Path | str, *prefixes: str) -> "Rules":
        """These rules and those of `folder`, whose patterns start from each of `prefixes`."""
        file = Path(folder, IGNORE_FILE)
        if not file.is_file():
            return self
        try:
            lines = unicodedata.normalize("NFC", decode(file.read_bytes())).splitlines()
            spec = GitIgnoreSpec.from_lines(lines)
        except (ValueError, SourceError) as error:
            # Going on without it could index what the user meant to keep out.
            raise OSError(0, f"its {IGNORE_FILE} is wrong ({error})") from None
        return Rules((*((prefix, spec) for prefix in prefixes), *self._specs))

    def ignores(self, path: str, name: str, folder: bool) -> bool:
        verdict = self._verdict(path, folder)
        return ignored_by_default(name) if verdict is None else verdict

    def asks_for(self, path: str) -> bool:
        """Whether a pattern that starts with `!` has the last word on a file."""
        return self._verdict(path, folder=False) is False

    def _verdict(self, path: str, folder: bool) -> bool | None:
        for prefix, spec in self._specs:
            if path.startswith(prefix):
                inner = unicodedata.normalize("NFC", path[len(prefix) :])
                verdict = spec.check_file(inner + "/" if folder else inner).include
                if verdict is not None:
                    return verdict
        return None
