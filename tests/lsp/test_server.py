"""`rawiki lsp`, spoken to as an editor does. Columns are in UTF-16, where 🎉 counts twice."""

import json
import subprocess
import sys
from itertools import count
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.daemons import write_files


class Editor:
    def __init__(self, process, root):
        self._process, self._root = process, root
        self._numbers = count(1)
        self.request("initialize", processId=None, rootUri=None, capabilities={})
        self.send("initialized")

    def send(self, method, number=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        body = json.dumps(message | ({"id": number} if number else {})).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def messages(self):
        while header := self._process.stdout.readline():
            while self._process.stdout.readline().strip():
                pass
            yield json.loads(self._process.stdout.read(int(header.split(b":")[1])))

    def request(self, method, **params):
        self.send(method, number := next(self._numbers), **params)
        reply = next(message for message in self.messages() if message.get("id") == number)
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, path, text=None):
        file = self._root / path
        self.document = {"uri": file.as_uri()}
        content = {"languageId": "markdown", "version": 1, "text": text or file.read_text()}
        self.send("textDocument/didOpen", textDocument=self.document | content)

    def at(self, feature, line, character, **params):
        place = {"textDocument": self.document, "position": {"line": line, "character": character}}
        return self.request(f"textDocument/{feature}", **place, **params)

    def await_rule(self, rule):
        for message in self.messages():
            if message.get("method") == "textDocument/publishDiagnostics":
                for diagnostic in message["params"]["diagnostics"]:
                    if diagnostic["code"] == rule:
                        return diagnostic
        raise AssertionError("the server has gone")


@pytest.fixture(scope="module")
def editor(module_daemon, root):
    command = [sys.executable, "-m", "rawiki", "lsp", "--stdio"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=module_daemon.env, **pipes) as process:
        yield Editor(process, root)
        process.stdin.close()
        process.wait(30)


def pointed(location):
    """The file's name, the line, and the text of the range."""
    file = Path(unquote(location["uri"].removeprefix("file://")))
    start, end = location["range"]["start"], location["range"]["end"]
    units = file.read_text().split("\n")[start["line"]].encode("utf-16-le")
    words = units[2 * start["character"] : 2 * end["character"]].decode("utf-16-le")
    return file.name, start["line"] + 1, words


def test_hover_shows_the_quotation_in_its_passage(editor):
    editor.open("wiki/违约责任.md")
    hover = editor.at("hover", 2, 15)
    assert "第五条：**逾期交货的，每日支付违约金。**" in hover["contents"]["value"]
    assert [end["character"] for end in (hover["range"]["start"], hover["range"]["end"])] == [
        14,
        18,
    ]
    assert "By air." in editor.at("hover", 2, 25)["contents"]["value"]


def test_definition_leads_to_a_quotation_an_article_or_the_text_of_a_pdf(editor):
    editor.open("wiki/违约责任.md")
    assert [pointed(editor.at("definition", *place)) for place in ((2, 15), (2, 25), (4, 0))] == [
        ("合同.md", 3, "逾期交货的，每日支付违约金。"),
        ("shipping.md", 1, ""),
        ("terms.pdf.md", 3, "Postage is refunded in full."),
    ]
    assert [editor.at("definition", *place) for place in ((6, 8), (0, 0), (99, 99))] == [None] * 3


def test_references_are_the_claims_that_cite_a_source(editor):
    editor.open("raw/合同.md")
    found = editor.at("references", 2, 0, context={"includeDeclaration": False})
    assert list(map(pointed, found)) == [("违约责任.md", 3, "")]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("[a](", "违约责任.md"), ("[a](../raw/", "../raw/合同.md"), ("[[", "违约责任")],
)
def test_links_complete_in_an_unsaved_article(editor, typed, offered):
    editor.open("wiki/new.md", f"🎉 {typed}")
    items = editor.at("completion", 0, 3 + len(typed))["items"]
    assert offered in [item["textEdit"]["newText"] for item in items]


def test_a_finding_comes_with_its_fix(editor):
    editor.open("wiki/违约责任.md")
    moved = editor.await_rule("moved")
    place = {"textDocument": editor.document, "range": moved["range"]}
    [fix] = editor.request("textDocument/codeAction", **place, context={"diagnostics": [moved]})
    [edit] = fix["edit"]["changes"][editor.document["uri"]]
    assert (edit["range"]["start"]["line"], "#L3)" in edit["newText"]) == (8, True)


def test_the_fix_that_is_a_command_mends_the_base(editor, module_daemon):
    base = module_daemon.make_base(name="unlisted", compile="manual")
    write_files(base.wiki, {"mine.md": "# Mine\n\nText.\n"})
    editor.request("workspace/executeCommand", command="rawiki.lintFix", arguments=[base.id])
    assert "mine.md" in Path(base.wiki, "index.md").read_text()


def test_search_gives_workspace_symbols(editor):
    symbols = editor.request("workspace/symbol", query="第五条")
    assert pointed(symbols[0]["location"]) == ("合同.md", 3, "第五条")


def test_a_file_in_no_base_is_left_alone(editor):
    editor.open("notes.md", "[a](b.md)")
    assert editor.at("hover", 0, 1) is None


def test_a_change_to_a_source_shows_in_an_open_article(editor, root):
    (root / "raw/hours.md").write_text("We open at nine.\n")
    editor.open("wiki/hours.md", 'Nine.[^1]\n\n[^1]: [h](../raw/hours.md#L2): "open at nine"\n')
    editor.await_rule("moved")
    (root / "raw/hours.md").write_text("We open at ten.\n")
    assert editor.await_rule("quotation")["range"]["start"]["line"] == 2
