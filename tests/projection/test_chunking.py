from hypothesis import given
from hypothesis import strategies as st

from rawikid.projection.chunking import CHUNK_CHARS, parts_of, split
from rawikid.sources.document import Document, Source
from rawikid.text.tokens import tokenize

PIECES = ["word ", "合同法", "。", ". ", "\n", "\n\n", "\n## Heading\n", "\n```\n", "x", " ", "🎉"]
texts = st.lists(st.tuples(st.sampled_from(PIECES), st.integers(1, 150)), max_size=30).map(
    lambda runs: "".join(piece * count for piece, count in runs)
)


@given(texts, st.booleans(), st.lists(st.floats(0, 1), max_size=3))
def test_chunks_are_verbatim_bounded_placed_and_leave_nothing_out(text, markdown, cuts):
    pages = (0, *sorted(int(cut * len(text)) for cut in cuts)) if cuts else ()
    document = Document(text, markdown=markdown, pages=pages)
    covered = 0
    for chunk in split(Source("raw/a.md", "", document)):
        end = chunk.start + len(chunk.text)
        assert 0 < len(chunk.text) <= CHUNK_CHARS
        assert text[chunk.start : end] == chunk.text
        assert chunk.line == document.line_at(chunk.start)
        assert chunk.page == document.page_at(chunk.start) == document.page_at(end - 1)
        assert not text[covered : chunk.start].strip()
        assert covered <= chunk.start
        covered = end
    assert not text[covered:].strip()


def test_a_chunk_starts_at_a_heading_but_not_at_a_comment_in_code():
    text = (
        f"# Tea\n\n{'Steep it. ' * 70}\n\n## Green\n\n```\n# no heading\n```\n{'Cool it. ' * 150}"
    )
    chunks = split(Source("raw/a.md", "", Document(text, markdown=True)))
    assert [chunk.heading for chunk in chunks] == ["Tea", "Tea > Green", "Tea > Green"]
    assert chunks[1].text.startswith("## Green")


def test_chunks_end_between_passages_and_repeat_a_wide_header_only_in_part():
    turns = "Ann: It rains today. Take a coat.\nBo: I have none with me.\n" * 100
    for chunk in split(Source("raw/a.txt", "", Document(turns))):
        assert chunk.text.startswith(("Ann: ", "Bo: ")) and chunk.speakers
    table = "\n".join(",".join(f"{name}{n}" for n in range(2000)) for name in "abc")
    chunks = split(Source("raw/a.csv", "", Document(table, tabular=True)))
    assert sum(len(chunk.parts) + len(chunk.lead_in) for chunk in chunks) < len(table)


LINES = [
    "# A",
    "## 2024-03-09",
    "Ann: Yes, it is.",
    "**Bo:** No, it is not.",
    "<p>Ann: So it is.</p>",
]
LINES += [
    "",
    "- item",
    "Words.",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "[10:15] <cy> hi",
    "> Di: Quoted.",
]


@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_a_note_that_is_cut_late_has_the_same_parts_and_hides_no_speaker(lines):
    text = "\n".join(["Notes", *lines]).rstrip()
    (late,), (early,) = (
        split(Source("raw/a.md", "", Document(text + padding, markdown=True, date="2020-01-01")))
        for padding in ("", "\n" * CHUNK_CHARS)
    )
    assert (parts_of(late), late.speakers) == (parts_of(early), early.speakers)


@given(st.text())
def test_tokens_lie_in_order_within_any_text(text):
    tokens = tokenize(text)
    assert sorted(tokens.starts) == list(tokens.starts)
    assert all(0 <= a < b <= len(text) for a, b in zip(tokens.starts, tokens.ends, strict=True))
