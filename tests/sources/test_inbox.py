"""Saved notes."""

import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawiki.errors import Forbidden, InvalidRequest, LimitExceeded, NotFound
from rawiki.protocol.sources import Add
from rawikid.sources.inbox import forget_note, note_bytes, save_note
from rawikid.text.plain import unix_lines
from tests.daemons import write_files
from tests.sources.samples import read


def test_a_note_is_a_simple_note_named_by_its_title_and_content(layout):
    content = " 正文\r\n\n"
    path, created = save_note(layout, Add("采购 合同/2026", content, pin_id="p1", tags=["a", " a"]))
    digest = hashlib.sha256(content.encode()).hexdigest()[:8]
    assert (path, created) == (f"raw/metabot-inbox/采购-合同-2026-{digest}.json", True)
    note = json.loads(layout.absolute(path).read_bytes())
    assert isinstance(note.pop("createTime"), int)
    assert note == {
        "title": "采购 合同/2026",
        "contentType": "text/markdown",
        "content": content,
        "tags": ["a"],
        "x-kb-source": {"type": "metaweb", "pinId": "p1", "tags": ["a"]},
    }


@pytest.mark.parametrize(
    ("origin", "kind"),
    [
        ({}, "manual"),
        ({"url": "u"}, "web"),
        ({"url": "u", "pin_id": "p"}, "metaweb"),
        ({"url": "u", "source_type": "mail"}, "mail"),
    ],
)
def test_the_type_follows_from_the_origin(origin, kind):
    assert read(note_bytes(Add("a", "b", **origin), 0), ".json").origin.type == kind


def test_a_repeat_adds_nothing_and_an_edited_note_is_not_overwritten(layout):
    path, _ = save_note(layout, Add("🎉", "Tea"))
    assert save_note(layout, Add("🎉", "Tea", tags=["new"])) == (path, False)
    layout.absolute(path).write_text("edited")
    assert save_note(layout, Add("🎉", "Tea")) == (path.replace(".json", "-2.json"), True)
    assert layout.absolute(path).read_text() == "edited"


@pytest.mark.parametrize(("field", "most"), [("url", 500), ("pin_id", 128), ("tags", 20)])
def test_a_value_past_its_limit_is_refused(layout, field, most):
    unit = ["x"] if field == "tags" else "x"
    with pytest.raises(LimitExceeded, match=f"limit is {most}"):
        save_note(layout, Add("a", "b", **{field: unit * (most + 1)}))
    assert save_note(layout, Add("a", "b", **{field: unit * most}))[1]


@pytest.mark.parametrize("request_", [Add(" ", "b"), Add("a", "\n")])
def test_an_empty_note_is_refused(layout, request_):
    with pytest.raises(InvalidRequest, match="is empty"):
        save_note(layout, request_)


@given(st.text(), st.text())
def test_any_content_is_kept_exactly_and_read_back(title, content):
    data = note_bytes(Add(title, content), 0)
    assert json.loads(data)["content"] == content
    assert read(data, ".json").text == unix_lines(content)


def test_no_source_but_a_note_can_be_forgotten(layout):
    write_files(layout.raw, {"a.json": "{}", "metabot-inbox/b.md": "x"})
    (layout.raw / "metabot-inbox/link.json").symlink_to(layout.raw / "a.json")
    for path in ("raw/a.json", "raw/metabot-inbox/b.md", "raw/metabot-inbox/link.json"):
        with pytest.raises(Forbidden):
            forget_note(layout, path)
    with pytest.raises(NotFound):
        forget_note(layout, "raw/metabot-inbox/gone.json")
