import random

import pytest

from rawikid.passages import blocks_of, cut, joined
from rawikid.sources.document import Document, Source
from rawikid.text.sentences import sentences


def source(text, path="raw/note.md", **fields):
    fields.setdefault("tabular", path.endswith((".csv", ".yaml")))
    return Source(path, "", Document(text, markdown=path.endswith((".md", ".eml")), **fields))


def passages(*arguments, **fields):
    return [one for one in cut(source(*arguments, **fields)) if one.kind != "heading"]


def test_a_sentence_knows_whose_it_is_and_its_headings():
    text = (
        "# Eastvale\n\n## Fourth quarter\n\nWe sold **96**.\n\n## Full year\n\nWe sold 412. Good.\n"
    )
    first, second, _ = passages(text, "raw/firms/eastvale.md", title="Eastvale")
    assert (first.text, text[first.start : first.end]) == ("We sold 96.", "We sold **96**.")
    assert second.context.headings == ("Eastvale", "Full year")
    assert (second.context.name, second.context.label) == ("firms/eastvale", "Eastvale · Full year")


@pytest.mark.parametrize("path", ["raw/a.md", "raw/a.txt"])
def test_a_list_is_one_block_with_its_lead_in_and_ticks(path):
    found = passages("Still to do:\n\n- [x] Oil it\n- [ ] Saw it. Then sand it.\n  - Oak\n", path)
    _, items = blocks_of(found)
    assert joined(items) == "- [x] Oil it\n- [ ] Saw it. Then sand it.\n  - Oak"
    assert [one.ticked for one in items] == [True, False, None, None]
    assert [one.context.lead_in for one in items[::3]] == ["Still to do:", "Still to do: Saw it."]


def test_steps_keep_their_numbers():
    assert joined(passages("1. Boil.\n2. Pour.\n")) == "1. Boil.\n2. Pour."


def test_a_row_has_its_columns_caption_and_group_on_later_pages_too():
    header = "| | Year | |\n|---|---|---|\n| | 2025 | 2024 |\n"
    text = (
        f"Results\n\n(in millions)\n\n{header}| Sales: | | |\n| Tea | 5 | 4 |\n\n"
        f"{header}| Cups | 7 | 6 |\n"
    )
    tea, cups = passages(text)[-2:]
    assert (tea.text, tea.context.headings) == ("Tea; Year 2025: 5; Year 2024: 4", ("Sales:",))
    assert cups.text == "Cups; Year 2025: 7; Year 2024: 6"
    assert tea.context.lead_in == cups.context.lead_in == "Results (in millions)"


def test_rows_of_csv_and_of_spaced_text():
    assert passages('id,name\n7,"Ash, white"\n', "raw/a.csv")[0].text == "id: 7; name: Ash, white"
    spaced = "Item     2025   2024\nTea        50     40\nCups       70     60\n"
    assert passages(spaced, "raw/a.txt")[-1].text == "Item: Cups; 2025: 70; 2024: 60"


@pytest.mark.parametrize(
    ("form", "time"),
    [
        ("{name}: {words}", ""),
        ("**{name}:** {words}\n", ""),
        ("[00:01:23] {name}: {words}\n", "00:01:23"),
        ("25/03/2026, 10:15 - {name}: {words}", "10:15"),
        ("[10:15] <{name}> {words}", "10:15"),
        ("{name} (10:15): {words}", "10:15"),
        ("{name}  0:12\n{words}\n", "0:12"),
        ("{name}:\n{words}\n", ""),
    ],
)
@pytest.mark.parametrize("path", ["raw/a.md", "raw/a.txt"])
def test_a_turn_knows_its_speaker(form, time, path):
    turns = [("Chair", "Is it dear?"), ("Clerk", "It costs 900."), ("Chair", "Then we wait.")]
    turns.append(("Clerk", "So be it."))
    found = passages("\n".join(form.format(name=n, words=w) for n, w in turns), path)
    assert [(one.context.speaker, one.text) for one in found] == turns
    assert {one.context.time for one in found} == {time}
    assert joined(found[:2]) == "Is it dear?\nClerk: It costs 900."


def test_a_speaker_may_have_a_long_office():
    office = "Minister (of Small Workshops, Export Promotion, Harbours, Kilns and Coastal Trade)"
    turns = ["Chair: Is it dear?", "Clerk: It is.", f"{office}: It costs 900.", "Chair: We wait."]
    found = passages("\n".join([*turns, "Clerk: So be it."]), "raw/a.txt")
    assert (found[2].context.speaker, found[2].text) == ("Minister", "It costs 900.")


def test_fields_keep_their_labels_and_have_no_speaker():
    found = passages("Name: Ash\nPhone: 12\n\nName: Oak\nPhone: 34\n", "raw/a.txt")
    assert [(one.kind, one.context.speaker) for one in found] == [("field", "")] * 4
    assert found[1].text == "Phone: 12"


def test_notes_and_examples_of_a_manual_have_no_speaker():
    text = "> **Note:**\n>\n> Mind it.\n\nInput:\n\n```\na\n```\n\nOutput:\n\n```\nb\n```\n\n" * 3
    assert {one.context.speaker for one in passages(text)} == {""}


def test_a_message_has_its_sender_and_day_but_for_what_it_quotes():
    text = "## Roof\n\nFrom: Roofer <r@example.org>\n\nDate: 2026-04-09\n\nI come.\n\n> When?\n"
    said, quoted, other = passages(text + "\n## Kiln\n\nIt cracked.\n", "raw/a.eml")[-3:]
    assert (said.context.speaker, said.context.date) == ("Roofer", "2026-04-09")
    assert (quoted.context.speaker, other.context.speaker, other.context.date) == ("", "", None)


def test_the_nearest_date_counts():
    text = "Old.\n\n## 3 March 2026\n\nSown.\n\n- 2026-03-05: Up.\n\n2026-03-09\nThinned.\n"
    dates = [one.context.date for one in passages(text, "raw/2026-01-01.md")]
    assert dates == ["2026-01-01", "2026-03-03", "2026-03-05", "2026-03-09"]


def test_plain_text_has_headings_and_wrapped_sentences():
    text = (
        "Care\n====\n\nThe wheels of cheese are turned on every third day by\nthe Dairy.\n\n"
        "Milk\nEggs\n"
    )
    found = passages(text, "raw/a.txt")
    assert [one.text[-13:] for one in found] == ["by the Dairy.", "Milk", "Eggs"]
    assert found[0].context.headings == ("Care",)


def test_furniture_is_told_by_structure_and_repetition_alone():
    menu = "[Home](/) | [Shop](/s) | [Help](/h)\n\nIntro ........ 3\n\n"
    facts = ["Copyright lasts for 70 years.", "Learn more below.", "See [the shop](/s) for tea."]
    pages = [f"{fact}\n\nAcme report, page {n}\n\n" for n, fact in enumerate(facts)]
    starts = (0, *(len(menu + "".join(pages[:n])) for n in (1, 2)))
    found = passages(menu + "".join(pages), pages=starts)
    assert [one.written for one in found if not one.furniture] == facts


def test_struck_text_and_comments_are_in_no_passage():
    found = passages("<!-- It is 5. -->\n\nIt is ~~6~~ 7.\n\n<div><p>It is 8.</p></div>\n")
    assert [one.text for one in found] == ["It is 7.", "It is 8."]


@pytest.mark.parametrize(
    "expected",
    [
        ["Sie kam am 13. Februar an.", "Das war im 19. Jahrhundert.", "Er zahlte 12.", "Gut."],
        ["Berlin, 3. März 2026.", "I am 13.", "Next year is better."],
        ["Il vint le 3 févr. 2020.", "Il dit : « Ça va ? »", "Oui."],
        ["今日は晴れ。", "明日は雨。"],
    ],
)
def test_sentence_ends_in_other_languages(expected):
    assert sentences(" ".join(expected)) == expected


PARTS = (
    "# ", "## ", "- ", "1. ", "> ", "[ ] ", "\n", "\n", "\n\n", "  ", "\t", "| a | b |\n|-|-|\n",
    "| 1 | 2 |", "|", "```", "Ash: ", "[0:12] ", "Tea is hot. ", "茶。", "~~", "**", "<div>", "===",
    "2026-03-02", "第三条 ", "a,b", '"', "   12", "x" * 400, "[a](b)", "\f",
)  # fmt: skip


@pytest.mark.parametrize("path", ["raw/a.md", "raw/a.txt", "raw/a.csv", "raw/a.yaml"])
def test_any_text_gives_passages_in_order_and_a_range_gives_the_same(path):
    generator = random.Random(5)
    for _ in range(400):
        text = "".join(generator.choices(PARTS, k=generator.randrange(40)))
        found, done = list(cut(one := source(text, path))), 0
        for passage in found:
            assert done <= passage.start < passage.end <= len(text), text
            assert passage.kind == "heading" or len(passage.written) == passage.end - passage.start
            done = passage.end
        joined(found)
        start, end = sorted(generator.choices(range(len(text) + 1), k=2))
        assert list(cut(one, start, end)) == [p for p in found if p.end > start and p.start < end]
