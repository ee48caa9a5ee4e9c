"""What a file's own program shows: its sheets, points, numbers, ticks and captions."""

import io
import json

import openpyxl
import pytest

from rawikid.passages import cut
from rawikid.sources.document import Source
from tests.sources.samples import archive, docx, read


def test_a_hidden_sheet_is_left_out():
    book = openpyxl.Workbook()
    book.active.append(["Shown"])
    for state in ("hidden", "veryHidden"):
        book.create_sheet(state).append(["Secret"])
        book[state].sheet_state = state
    book.save(stream := io.BytesIO())
    assert read(stream.getvalue(), ".xlsx").text == "## Sheet\n\n| Shown |\n| --- |\n"


def test_excel_xml_has_separate_cells():
    def cell(value, kind="String", more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>'

    rows = [
        cell("Item") + cell("Qty") + cell("Due"),
        cell("Tea")
        + cell(0.5, "Number", 'ss:StyleID="p"')
        + cell("2026-03-02T00:00:00", "DateTime"),
        cell("Jam") + cell(4, "Number", 'ss:Index="3"'),
    ]
    table = "<Table>" + "".join(f"<Row>{row}</Row>" for row in rows) + "</Table>"
    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    book = (
        f'<Workbook xmlns={space} xmlns:ss={space}><Style ss:ID="p"><NumberFormat ss:Format="0%"/>'
        f'</Style><Worksheet ss:Name="A">{table}</Worksheet></Workbook>'
    )
    assert read(book, ".xls").text.endswith("| Tea | 50% | 2026-03-02 |\n| Jam |  | 4 |\n")


def test_numbers_in_a_cell_of_rich_text_stay_apart():
    row = r"\trowd\cellx1000\cellx2000\pard\intbl "
    inner = r"\pard\intbl\itap2 12\nestcell 4\nestcell\nestrow\pard\intbl"
    text = rf"{{\rtf1 {row}A\cell B\cell\row{row}7\softline 8\cell{inner}\cell\row}}"
    assert read(text, ".rtf").text.endswith("| 7 8 | 12 4 |\n")


def test_a_chart_gives_its_points_and_dates():
    def values(name, form, *numbers):
        points = "".join(f'<pt idx="{at}"><v>{n}</v></pt>' for at, n in enumerate(numbers))
        return f"<{name}><numRef><formatCode>{form}</formatCode>{points}</numRef></{name}>"

    line = values("cat", "mmm yyyy", 46023, 46054) + values("val", "0%", "#N/A", 0.25)
    dots = values("xVal", "d/m/yyyy", 46024) + values("yVal", "General", 7.5)
    chart = f"<ser><tx><v>Loss</v></tx>{line}</ser><ser><tx><v>Clay</v></tx>{dots}</ser>"
    assert read(docx("", chart=chart), ".docx").text == (
        "|  | 2026-01 | 2026-02 |\n| --- | --- | --- |\n| Loss |  | 25% |\n\n"
        "|  | x | y |\n| --- | --- | --- |\n| Clay | 2026-01-02 | 7.5 |\n"
    )


def opendocument(styles, body):
    return archive({"content.xml": f'<a xmlns:t="t">{styles}<body>{body}</body></a>'})


def test_opendocument_gives_the_numbers_and_sections_that_it_shows():
    styles = (
        '<list-style t:name="L"><l t:level="1" t:num-format="1" t:num-suffix="." '
        't:start-value="3"/>'
        '<l t:level="2" t:num-format="a" t:num-prefix="(" t:num-suffix=")"/></list-style>'
    )
    body = """<text><list t:style-name="L"><list-item><p>Wedge</p>
        <list><list-item><p>twice</p></list-item></list></list-item></list>
        <section t:display="none"><p>Secret</p></section><p>Rest.</p>
        <list t:style-name="L" t:continue-numbering="true"><list-item><p>Throw</p></list-item>
        <list-item t:start-value="9"><p>Fire</p></list-item></list></text>"""
    assert read(opendocument(styles, body), ".odt").text == (
        "3. Wedge\n\n   - (a) twice\n\nRest.\n\n4. Throw\n9. Fire\n"
    )


def test_a_hidden_sheet_of_opendocument_is_left_out():
    styles = '<style t:name="h"><table-properties t:display="false"/></style>'
    row = "<table-row><table-cell><p>Secret</p></table-cell></table-row>"
    body = f'<spreadsheet><table t:style-name="h">{row}</table></spreadsheet>'
    assert read(opendocument(styles, body), ".ods").text == ""


def test_a_notebook_gives_what_its_cells_display():
    shown = [{"text/markdown": "Yield is **high**."}, {"text/html": "<p>Dry.</p>"}]
    outputs = [{"data": {"text/plain": "<object>"} | one} for one in shown]
    notebook = json.dumps({"cells": [{"cell_type": "code", "outputs": outputs}]})
    assert read(notebook, ".ipynb").text == "Yield is **high**.\n\nDry.\n"


@pytest.mark.parametrize(
    "page",
    [
        '<ul><li style="--en-checked:true;">Oil<li style="--en-checked:false;">Sand</ul>',
        "<ul><li><input type=checkbox checked><p>Oil<li><input type=checkbox> Sand</ul>",
        "<input type=checkbox><p><input type=checkbox checked>Oil<br><input type=checkbox>Sand",
    ],
)
def test_a_checklist_keeps_its_ticks(page):
    assert read(page, ".html").text == "- [x] Oil\n- [ ] Sand\n"


def test_evernote_gives_each_note():
    def note(title, content):
        more = "<created>20260302T101500Z</created><tag>boat</tag>"
        return f"<note><title>{title}</title>{more}<content><![CDATA[{content}]]></content></note>"

    notes = note("Jobs", '<div><en-todo checked="false"/>Oil</div>')
    notes += note("Log", "<h1>May</h1>Calm.<en-crypt>U2FsdGVk</en-crypt>")
    document = read(f"<en-export>{notes}</en-export>", ".enex")
    assert document.tags == ("boat",)
    assert document.text == (
        "## Jobs\n\nDate: 2026-03-02\n\n- [ ] Oil\n\n"
        "## Log\n\nDate: 2026-03-02\n\n### May\n\nCalm.\n"
    )


def test_a_sentence_goes_on_across_cues():
    cues = "1\n00:01:01,000 --> 00:01:03,000\nThe <i>kiln</i> is\n\n"
    cues += "2\n00:01:03,000 --> 00:01:05,000\n{\\an8}fired to\n1200\n\n"
    cues += "3\n00:02:00,000 --> 00:02:01,000\n- Why?\n- It is stoneware.\n"
    assert read(cues, ".srt").text == (
        "[00:01:01] The kiln is fired to 1200\n\n[00:02:00] Why?\n\n[00:02:00] It is stoneware.\n"
    )


def test_rolling_captions_give_each_line_once():
    cues = """WEBVTT

00:01.000 --> 00:02.000 align:start
\x20
the<00:00:01.200><c> kiln</c><00:00:01.400><c> is</c>

00:02.000 --> 00:02.010
the kiln is

00:02.010 --> 00:04.000
the kiln is
fired to
1200
"""
    assert read(cues, ".vtt").text == "[00:00:01] the kiln is fired to 1200\n"


def test_each_voice_has_its_turn():
    said = ["<v Ada Vale>Salt &amp;</v>", "<v Ada Vale>soda.</v>", "<v bo>Good.</v>"]
    cues = (f"id-{n}\n00:0{n}.000 --> 00:0{n}.900\n{one}" for n, one in enumerate(said))
    assert read("WEBVTT\n\n" + "\n\nNOTE checked\n\n".join(cues), ".vtt").text == (
        "[00:00:00] Ada Vale: Salt & soda.\n\n[00:00:02] bo: Good.\n"
    )


def test_a_row_with_only_its_first_cell_heads_the_rows_below():
    page = "<table><tr><td>Crop<td>A<td>B<tr><td>North:<td><td><tr><td>Rye<td>1<td>2</table>"
    row = list(cut(Source("raw/a.html", "", read(page, ".html"))))[-1]
    assert row.context.headings == ("North:",)
