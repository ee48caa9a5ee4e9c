"""Small files of each binary format, built from their parts."""

import io
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from rawikid.settings import Limits
from rawikid.sources.document import SourceError
from rawikid.sources.parsers import parse

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    f'xmlns:r="{RELATIONS}"'
)


# Files that programs wrote: see its README.
FILES = Path(__file__).with_name("files")


def saved(name):
    return (FILES / name).read_bytes()


def read_saved(name, **limits):
    return read(saved(name), Path(name).suffix, **limits)


def read(data, suffix, **limits):
    """What a worker makes of a file, without the process."""
    data = data.encode() if isinstance(data, str) else data
    return parse(data, suffix, Limits(**limits))


def refusal(data, suffix, **limits):
    try:
        document = read(data, suffix, **limits)
    except SourceError as error:
        return error
    raise AssertionError(f"it was read as {document.text[:200]!r}")


def archive(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as members:
        for name, content in parts.items():
            members.writestr(name, content)
    return stream.getvalue()


def xml(tag, content):
    return f"<{tag} {NAMESPACES}>{content}</{tag}>"


def relations(*kinds_and_targets):
    items = (
        f'<Relationship Id="rId{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(kinds_and_targets, 1)
    )
    return f"<Relationships>{''.join(items)}</Relationships>"


def word_paragraph(text, properties="", more=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{escape(text)}</w:t></w:r>{more}</w:p>"


def docx(body, **parts):
    """`parts` are named by their relation: footnotes, comments, header, numbering…"""
    return archive(
        {
            "word/document.xml": xml("w:document", f"<w:body>{body}</w:body>"),
            "word/_rels/document.xml.rels": relations(*((kind, f"{kind}.xml") for kind in parts)),
            **{f"word/{kind}.xml": xml(f"w:{kind}", content) for kind, content in parts.items()},
        }
    )


def shape(text, role=None):
    placeholder = f'<p:ph type="{role}"/>' if role else ""
    return (
        f"<p:sp><p:nvSpPr><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
        f"<p:txBody><a:p><a:r><a:t>{escape(text)}</a:t></a:r></a:p></p:txBody></p:sp>"
    )


def pptx(slides, notes=""):
    """The slides' files are numbered backwards, as after reordering. The first has the notes."""
    names = [f"slide{len(slides) - place}.xml" for place in range(len(slides))]
    ids = "".join(f'<p:sldId id="{256 + n}" r:id="rId{n + 1}"/>' for n in range(len(slides)))
    return archive(
        {
            "ppt/presentation.xml": xml("p:presentation", f"<p:sldIdLst>{ids}</p:sldIdLst>"),
            "ppt/_rels/presentation.xml.rels": relations(*(("slide", name) for name in names)),
            f"ppt/_rels/{names[0]}.rels": relations(("notesSlide", "notes.xml")),
            "ppt/notes.xml": xml("p:notes", notes),
            **{f"ppt/{n}": xml("p:sld", slide) for n, slide in zip(names, slides, strict=True)},
        }
    )


def epub(title, chapters, more=None):
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="part%20{n}.xhtml"/>' for n in reversed(numbers))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'
    return archive(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": f"<package><title>{title}</title>{items}<spine>{spine}</spine></package>",
            **{f"b/part {n}.xhtml": page.format(chapters[n]) for n in numbers},
            **(more or {}),
        }
    )


_FONTS = (
    "/Latin << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> "
    "/Slanted << /Type /Font /Subtype /Type1 /BaseFont /Times-Italic >> "
    "/Han << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H "
    "/DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light "
    "/CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >>"
)


def pdf_line(text, row, size=11, left=72):
    font, codec = ("Latin", "ascii") if text.isascii() else ("Han", "utf-16-be")
    return f"BT /{font} {size} Tf {left} {720 - 14 * row} Td <{text.encode(codec).hex()}> Tj ET\n"


def pdf_lines(*texts, row=0):
    return "".join(pdf_line(text, place) for place, text in enumerate(texts, row))


def pdf(*pages, trailer="", widgets=()):
    """Each page is a content stream. `widgets` are the fields of a form of one page."""
    fields = " ".join(f"{5 + number} 0 R" for number in range(len(widgets)))
    form = f"/AcroForm << /Fields [{fields}] >>" if widgets else ""
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {form} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
    ]
    for content in pages:
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Annots [{fields}] "
            f"/Contents {len(objects) + 2} 0 R /Resources << /Font << {_FONTS} >> >> >>"
        )
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    objects += [f"<< /Type /Annot /Subtype /Widget /P 3 0 R {one} >>" for one in widgets]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{text}xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\n"
        f"startxref\n{len(text)}\n%%EOF\n"
    ).encode()


# A page that is one picture, of one grey pixel.
SCANNED_PAGE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"
