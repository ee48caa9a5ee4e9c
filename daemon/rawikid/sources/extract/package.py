"""The zip archive of XML parts that Office and OpenDocument files and EPUBs are."""

import io
import posixpath
import zipfile
from itertools import chain
from urllib.parse import unquote

from lxml import etree

from rawikid.settings import Limits
from rawikid.sources.document import SourceError
from rawikid.sources.extract.refusals import (
    check_nesting,
    check_size,
    cut_off,
    misnamed,
    password_protected,
    too_deep,
)

Element = etree._Element

# Office keeps an encrypted file, and those of before 2007, in this other kind of container.
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_ZIP_ENCRYPTED_FLAG = 1


def name_of(element: Element) -> str:
    """Without the namespace, which differs between the two editions of the Office standard."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str) -> str | None:
    """An attribute in any namespace."""
    items = element.items() if element is not None else []
    return next((str(value) for key, value in items if str(key).endswith("}" + name)), None)


class Package:
    def __init__(self, data: bytes, limits: Limits) -> None:
        self._limits = limits
        self._archive = _open(data)
        members = self._archive.infolist()
        if any(member.flag_bits & _ZIP_ENCRYPTED_FLAG for member in members):
            raise password_protected()
        # zipfile never unpacks more than a member declares.
        unpacked = sum(member.file_size for member in members)
        check_size("Unpacked, the file", unpacked, "unpacked_mb", limits)
        self._members = {member.filename.replace("\\", "/").lower(): member for member in members}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._members

    def read(self, part: str) -> bytes:
        if part not in self:
            raise SourceError("damaged", f"The file is damaged: it lacks its part {part}.")
        return self._archive.read(self._members[part.lower()])

    def xml(self, part: str) -> Element:
        return parse_xml(self.read(part), self._limits)

    def relations(self, part: str) -> dict[str, tuple[str, str]]:
        """Each relation's id with its kind and the part that it names. The package's own is ""."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        found = {}
        for relation in self.xml(listing) if listing in self else ():
            target = resolve(part, relation.get("Target", ""))
            if relation.get("TargetMode") != "External" and target in self:
                kind = relation.get("Type", "").rpartition("/")[2]
                found[relation.get("Id", "")] = (kind, target)
        return found

    def related(self, part: str, *kinds: str) -> list[str]:
        relations = self.relations(part).values()
        return list(chain(*(sorted(t for k, t in relations if k == kind) for kind in kinds)))

    def main_part(self, usual: str) -> str:
        return next(iter(self.related("", "officeDocument")), usual)

    def title(self) -> str:
        parts = self.related("", "core-properties")
        return (self.xml(parts[0]).findtext("{*}title") or "") if parts else ""


def parse_xml(data: bytes, limits: Limits) -> Element:
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in str(error):
            raise too_deep(limits) from None
        raise
    events = etree.iterwalk(root, events=("start", "end"))
    check_nesting((1 if event == "start" else -1 for event, _ in events), limits)
    return root


def resolve(part: str, reference: str) -> str:
    target = posixpath.join(posixpath.dirname(part), unquote(reference))
    return posixpath.normpath(target).lstrip("/")


def _open(data: bytes) -> zipfile.ZipFile:
    if data.startswith(COMPOUND_FILE):
        if _ENCRYPTED_STREAM in data:
            raise password_protected()
        raise SourceError("damaged", "This is an old Office file under a new name. Save it again.")
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        if data.startswith(b"PK"):
            raise cut_off() from None
        raise misnamed() from None
