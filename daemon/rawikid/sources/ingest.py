"""Saving a page or a file under `raw/<topic>/`, as it came, with its origin beside it."""

import datetime
import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from rawiki.errors import Forbidden, InvalidRequest, NotFound
from rawiki.protocol.sources import Ingested, Origin
from rawikid.bases.layout import RAW, Layout, within
from rawikid.bases.setup import free_name
from rawikid.files import is_private
from rawikid.settings import Limits
from rawikid.sources.adding import add_source
from rawikid.sources.addresses import is_public
from rawikid.sources.document import SourceError
from rawikid.sources.download_names import download_name
from rawikid.sources.extract import is_light, read_bytes, suffix_of, unsupported
from rawikid.sources.extract.refusals import check_size
from rawikid.sources.ignore import Rules, ignored_by_default
from rawikid.sources.names import source_name
from rawikid.sources.origin import origin_file
from rawikid.sources.scan import printable
from rawikid.sources.text import self_describing
from rawikid.sources.trash import trash_source
from rawikid.text.plain import folded

DEFAULT_TOPIC = "imported"
_SKIPPED_CODES = frozenset({"unsupported", "empty", "ignored"})
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]{0,30}://")
_CREDENTIALS = re.compile(r"\A([^/?#]*//)[^/?#]*@")

# Gives the path of a source for each sha256, always in the same dict: what is saved is added to it.
Stored = Callable[[], dict[str, str]]


def ingest(
    layout: Layout,
    target: str,
    *,
    topic: str | None,
    public_only: bool,
    limits: Limits,
    stored: Stored,
) -> Ingested:
    """Save a URL or a local file. What goes wrong with the target itself is in the result."""
    folder = _folder(layout, topic)
    shown = printable(_CREDENTIALS.sub(r"\1", target))
    try:
        if _URL.match(target) and not target.lower().startswith("file:"):
            from rawikid.sources.fetch import fetch

            page = fetch(target, limits, is_public if public_only else None)
            data, name = page.data, download_name(page.url, page.media_type, page.name, page.data)
            if is_light(name) or suffix_of(name) == ".html":
                data = self_describing(data, page.charset)
            origin, private = Origin("web", shown, date=_today()), bool(_CREDENTIALS.match(target))
        elif public_only:
            raise SourceError("not_public", "Only a public http(s) URL may be ingested here.")
        else:
            file = _local_file(target)
            name, data = file.name, read_bytes(file, limits)
            origin, private = Origin("file", date=_today()), is_private(file)
        path, created = _save(layout, folder, name, data, origin, limits, stored, private=private)
    except SourceError as error:
        return _refused(shown, error)
    return _saved(shown, path, created)


def upload(
    layout: Layout, name: str, data: bytes, *, topic: str | None, limits: Limits, stored: Stored
) -> Ingested:
    """Nothing tells who could read the original, so the copy is private."""
    folder, origin = _folder(layout, topic), Origin("file", date=_today())
    try:
        path, created = _save(layout, folder, name, data, origin, limits, stored, private=True)
    except SourceError as error:
        return _refused(name, error)
    return _saved(name, path, created)


def replace_source(
    layout: Layout, old: str, name: str, data: bytes, *, limits: Limits, stored: Stored
) -> Ingested:
    """The `old` file stays unless the new one is saved."""
    if any(within(old, f"{RAW}/{name}") for name in layout.outside):
        raise Forbidden(
            f"{old} lies in a folder of your own, which rawiki does not change. Replace it there."
        )
    if not old.startswith(f"{RAW}/") or not (file := layout.absolute(old)).is_file():
        raise NotFound(f"There is no file {old} to replace.")
    folder, origin = old.rpartition("/")[0], Origin("file", date=_today())
    try:
        path, created = _save(layout, folder, name, data, origin, limits, stored, private=True)
    except SourceError as error:
        return _refused(name, error)
    if created:
        trash_source(layout, old)
        if name == file.name or _path_in(folder, name) == old:
            origin_file(layout.absolute(path)).rename(origin_file(file))
            layout.absolute(path).rename(file)
            path = old
    return _saved(name, path, created)


def upload_in_folders(
    layout: Layout, path: str, data: bytes, *, topic: str | None, limits: Limits, stored: Stored
) -> Ingested:
    """`path` is a name after its folders, which are made beneath `topic`."""
    *folders, name = [part for part in path.split("/") if part] or [""]
    if any(map(ignored_by_default, filter(None, [*folders[1:], name]))):
        return _refused(path, SourceError("ignored", "Hidden and temporary files are left out."))
    item = upload(layout, name, data, topic=_beneath(topic, folders), limits=limits, stored=stored)
    return replace(item, target=path)


def with_folders_opened(targets: list[str], topic: str | None) -> Iterator[tuple[str, str | None]]:
    """Each target with its topic. A folder gives its files, but not those that rules ignore."""
    for target in targets:
        if not os.path.isabs(target) or not os.path.isdir(target):
            yield target, topic
            continue
        above = Path(target).parent
        rules = {target: Rules()}
        for top, folders, files in os.walk(target, onerror=_unreadable):
            own = rules.pop(top).with_file(top, f"{top}/")
            folders[:] = sorted(n for n in folders if not own.ignores(f"{top}/{n}", n, True))
            rules |= {os.path.join(top, name): own for name in folders}
            inner = _beneath(topic, Path(top).relative_to(above).parts)
            for name in sorted(files):
                if not own.ignores(f"{top}/{name}", name, False):
                    yield os.path.join(top, name), inner


def _unreadable(error: OSError) -> None:
    raise InvalidRequest(f"The folder {error.filename} cannot be read: {error.strerror}.")


def _beneath(topic: str | None, folders: Iterable[str]) -> str:
    return "/".join(filter(None, [topic, *map(source_name, folders)]))


def _today() -> str:
    return datetime.date.today().isoformat()


def _folder(layout: Layout, topic: str | None) -> str:
    names = [name.strip() for name in (topic or "").split("/") if name.strip()]
    if any(name.startswith(".") for name in names) or (topic or "").startswith("/"):
        raise InvalidRequest(f"The topic {topic!r} is no name for a visible folder in raw/.")
    top, *inner = map(source_name, names or [DEFAULT_TOPIC])
    # Under the name of a `--raw` folder, the copies would land among the user's own files.
    outside = set(map(folded, layout.outside))
    return "/".join([RAW, free_name(top, outside), *inner])


def _local_file(target: str) -> Path:
    file = Path(unquote(target.partition("//")[2]) if _URL.match(target) else target)
    if not file.is_absolute() or "\0" in str(file):
        raise SourceError("missing", "This is neither an http(s) URL nor an absolute path.")
    if os.path.isdir(file):
        raise SourceError("unsupported", "This is a folder. Name it by its path, not by a URL.")
    if not os.path.exists(file):
        raise SourceError("missing", "There is no such file. A URL starts with https://.")
    if reason := unsupported(file.name):
        raise SourceError("unsupported", reason)
    return file


def _save(
    layout: Layout,
    folder: str,
    name: str,
    data: bytes,
    origin: Origin,
    limits: Limits,
    stored: Stored,
    *,
    private: bool,
) -> tuple[str, bool]:
    name = re.split(r"[/\\]", name)[-1]
    if reason := unsupported(name):
        raise SourceError("unsupported", reason)
    if not data:
        raise SourceError("empty", "There is nothing in it.")
    check_size("The file", len(data), "file_mb", limits)
    if is_light(name):
        check_size("The text", len(data), "text_mb", limits)

    def is_same(file: Path) -> bool:
        try:
            return file.stat().st_size == len(data) and read_bytes(file, limits) == data
        except (OSError, SourceError):
            return False

    paths, sha256 = stored(), hashlib.sha256(data).hexdigest()
    if sha256 in paths and is_same(layout.absolute(paths[sha256])):
        return paths[sha256], False
    wanted = _path_in(folder, name)
    paths[sha256], created = add_source(layout, wanted, data, is_same, origin, private=private)
    return paths[sha256], created


def _path_in(folder: str, name: str) -> str:
    return f"{folder}/{source_name(name.rpartition('.')[0])}{suffix_of(name)}"


def _saved(target: str, path: str, created: bool) -> Ingested:
    if created:
        return Ingested(target, "saved", path)
    return Ingested(target, "duplicate", path, message=f"The base already holds this, as {path}.")


def _refused(target: str, error: SourceError) -> Ingested:
    outcome = "skipped" if error.code in _SKIPPED_CODES else "failed"
    return Ingested(target, outcome, code=error.code, message=error.message)
