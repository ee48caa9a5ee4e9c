"""Moving a source to the trash, when the person asks for that."""

import os

from rawiki.errors import Forbidden, InvalidRequest, NotFound
from rawikid.bases.layout import RAW, Layout
from rawikid.sources.origin import origin_file


def trash_source(layout: Layout, path: str) -> None:
    """Of a symlink, only the link goes."""
    from send2trash import send2trash

    file = layout.absolute(path)
    if not path.startswith(f"{RAW}/"):
        raise Forbidden(f"Only a file under {RAW}/ can be trashed. {path} is none.")
    layout.resolve(path.rpartition("/")[0] if file.is_symlink() else path)
    if not os.path.lexists(file):
        raise NotFound(f"There is no file {path}.")
    if file.is_dir() and not file.is_symlink():
        raise InvalidRequest(f"{path} is a folder. Name a file in it.")
    send2trash(os.fspath(file))
    if os.path.lexists(origin := origin_file(file)):
        send2trash(os.fspath(origin))
