"""Mail as its programs write it, and pages that were saved as a message."""

import pytest

from rawikid.passages import cut
from rawikid.sources.document import Source
from tests.sources.samples import read

HEAD = "From: Ada <ada@example.com>\nSubject: Kiln\nDate: Mon, 2 Mar 2026 10:00:00 +0000\n"


def part(kind, body, more=""):
    return f"Content-Type: {kind}\n{more}\n{body}\n"


def multipart(kind, *parts):
    body = "".join(f"--{kind}\n{one}" for one in parts)
    return part(f"multipart/{kind}; boundary={kind}", f"{body}--{kind}--")


def body_of(data):
    return read(data, ".eml").text.partition("Date: 2026-03-02\n\n")[2]


def test_a_sentence_has_its_sender_and_day():
    document = read(HEAD + part("text/plain", "The kiln is hot."), ".eml")
    context = list(cut(Source("raw/a.eml", "", document)))[-1].context
    assert (context.speaker, context.date) == ("Ada", "2026-03-02")


@pytest.mark.parametrize("charset", ["iso-2022-jp", "utf-7", "hz-gb-2312"])
def test_an_encoding_of_seven_bits_is_decoded(charset):
    text = "日本の茶"
    assert body_of(
        HEAD + part(f"text/plain; charset={charset}", text.encode(charset).decode())
    ) == (text + "\n")


def test_a_text_file_in_iso_2022_jp_is_decoded():
    text = "窯の温度は千二百度です。明日の朝に開けます。\n"
    assert read(text.encode("iso-2022-jp"), ".txt").text == text


@pytest.mark.parametrize(("more", "space"), [("", " "), ("; DelSp=Yes", "  ")])
def test_flowed_lines_are_joined(more, space):
    text = f"> It is{space}\n> cold.\nThe kiln{space}\nis hot.\nAda"
    assert body_of(HEAD + part(f"text/plain; format=flowed{more}", text)) == (
        "> It is cold.\n\nThe kiln is hot.\nAda\n"
    )


def test_text_after_an_inline_attachment_is_read():
    picture = part("image/png", "x", "Content-Disposition: inline; filename=a.png\n")
    shown = multipart("mixed", part("text/html", "Before."), picture, part("text/html", "After."))
    data = HEAD + multipart("alternative", part("text/plain", "Before. After."), shown)
    assert body_of(data) == "Attachments: a.png\n\nBefore.\n\nAfter.\n"


def test_a_message_that_is_forwarded_within_a_signed_one_is_read():
    inner = part("message/rfc822", "Subject: Glaze\n\nIt ran.")
    signature = part("application/pgp-signature; name=signature.asc", "xyz")
    data = multipart("signed", multipart("mixed", part("text/plain", "See."), inner), signature)
    assert body_of(HEAD + data) == "See.\n\n## Glaze\n\nIt ran.\n"


def test_a_mailbox_outlives_a_bad_message_and_missing_blank_lines():
    bodies = ["First.", "<div>" * 100_000, "Third."]
    opening = "From ada@example.com Mon Mar  2 10:00:00 2026\n"
    text = read("".join(opening + HEAD + part("text/html", one) for one in bodies), ".mbox").text
    first, bad, third = text.split("## ")[1:]
    assert first.endswith("First.\n\n") and third.endswith("Third.\n") and "cannot be read" in bad


@pytest.mark.parametrize(
    "page",
    [
        "<frameset><frame src='a.htm'><frame src='cid:b'></frameset>",
        "<iframe src='a.htm'></iframe><iframe src='cid:b'></iframe>",
    ],
)
def test_a_saved_page_shows_its_frames(page):
    data = multipart(
        "related",
        part("text/html", page, "Content-Location: file:///site/index.htm\n"),
        part("text/html", "<p>Second.", "Content-ID: <b>\n"),
        part("text/html", "<title>A</title><p>First.", "Content-Location: file:///site/a.htm\n"),
    )
    assert read(data, ".mht").text == "First.\n\nSecond.\n"
