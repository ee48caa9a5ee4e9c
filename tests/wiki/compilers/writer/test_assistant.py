"""The two tasks for an assistant. With no checker, what is not an extract is marked."""

import re

import pytest

from rawikid.wiki.compilers.writer.assistant import Assistant
from rawikid.wiki.errors import Refusal
from tests.wiki.compilers.writer.tea import FILES, LATER, cite

SENCHA, ASSAM = "wiki/general/Sencha.md", "wiki/general/Assam.md"
LEAD, HEAT = "Sencha is a green tea from Japan.", "Sencha is brewed at 70 °C."


def never():
    return False


@pytest.fixture
def assistant(harness):
    for path, text in FILES.items():
        harness.write(f"raw/{path}", text)
    harness.compile()
    return Assistant(harness.compiler, harness.wiki)


def body(harness, path=SENCHA):
    text = harness.text(path).split("\n\n[^")[0].partition("\n> Updated")[2].split("\n\n", 1)[1]
    return re.sub(r"(\[\^\w+\])+", "^", text)


def test_an_article_is_replaced_whole_but_for_a_persons_words(harness, assistant):
    harness.replace(SENCHA, "Add the", "Do add the")
    task = assistant.gather("user", ["sencha", "Oolong"], "", never)
    assert "Do add the" in task.partition("Do not repeat them")[2] and "nothing on “Oolong”" in task
    heat = cite(task, "70")
    table = f"| Tea | Heat |\n|---|---|\n| **Sencha** | 70 °C {heat} |\n| Sencha | 80 °C | {heat}"
    told = assistant.rewrite("user", f"# Sencha\n{LEAD} {HEAT}\n## Brewing\n{table}", never)
    assert "3 of 4 sentences stand" in told and "S4: | Sencha | 80 °C" in told
    text = body(harness)
    assert text.startswith(f"{LEAD} {HEAT}^") and "Do add the" in text
    assert "| Sencha | 70 °C^ |" in text and "80" not in text and text.count(HEAT) == 1
    assert "Left out: “| Sencha | 80 °C" in harness.text("wiki/log.md")

    assert "4 of 4" in assistant.rewrite("user", "# Sencha\nS4: | Sencha | 70 degrees |", never)
    assert body(harness).count("| Tea | Heat |") == 1
    with pytest.raises(Refusal, match="No passages were given"):
        assistant.rewrite("bot", f"# Sencha\n{LEAD}", never)


def test_code_leaves_the_words_alone_and_marks_them_as_due(harness, assistant):
    harness.curator.merge(ASSAM, SENCHA)
    harness.compile()
    task = assistant.gather("user", [SENCHA], "", never)
    black = "Assam is a black tea from India."
    assistant.rewrite("user", f"# Sencha\n{LEAD} {black} {cite(task, 'black')}", never)
    assert list(harness.claims(SENCHA)) == [f"{LEAD} {black}"]
    assert assistant.gather("user", [], "", never) == "No article is due."

    before = harness.text(SENCHA)
    harness.add("raw/later.md", LATER)
    assert harness.text(SENCHA) == before and harness.compiler.advice().due == ["sencha"]
    task = assistant.gather("user", [], "", never)
    assert "first harvest" in task and f"so far:\n{LEAD} {black} [" in task
    assistant.rewrite("user", f"# Sencha\n{LEAD}\n\n{LATER.splitlines()[2]}", never)
    assert len(harness.claims(SENCHA)) == 2 and harness.compiler.advice().due == []


def test_a_plan_is_followed_and_asked_for_once(harness, assistant):
    assert "Assam (" in assistant.plan("user", "", never)
    reply = (
        "| Name | Title | folder |\n- Assam | Sencha | teas\nSencha | Sencha | ../x\nYeti | Yeti"
    )
    told = assistant.plan("user", reply, never)
    assert "No source uses the name “Yeti”" in told and "No new candidates" in told
    harness.compile()
    assert harness.articles() == [path := "wiki/teas/Sencha.md"]
    assert "Assam is brewed at 95 °C." in harness.claims(path)
    (joined,) = harness.curator.decisions()
    harness.curator.undo(joined.id)
    harness.compile()
    assert len(harness.articles()) == 2 and "No new" in assistant.plan("user", "", never)


def test_a_plan_gives_an_article_its_title(harness, assistant):
    assistant.plan("user", "Assam | Assam tea", never)
    harness.compile()
    assert harness.articles() == ["wiki/general/Assam tea.md", SENCHA]


def test_a_persons_decision_outranks_a_plan(harness, assistant):
    harness.curator.rename(ASSAM, "Assam tea", "mine")
    assistant.plan("user", "Assam | drop\nAssam tea | Assam | teas\nSencha | drop", never)
    harness.compile()
    assert harness.articles() == ["wiki/mine/Assam tea.md"]
    assert harness.compiler.write_subject(harness.wiki, "Sencha", never)


def test_a_table_is_cited_by_row_for_lint_and_moves_whole(harness, assistant):
    assistant.gather("user", ["Sencha"], "", never)
    assistant.rewrite("user", f"# Sencha\n{LEAD}\n\n| Tea | Heat |\n| Sencha | 70 °C |", never)
    with harness.wiki.editing("edit", "split") as editor:
        path = editor.split(SENCHA, [editor.read(SENCHA).claims[1].id], "Water")
    assert "| Sencha | 70 °C^ |" in body(harness, path) and "70" not in harness.text(SENCHA)
    assert ("uncited", False) not in harness.rules()
    harness.write(path, re.sub(r"70 °C\[\^\w+\]", "70 °C[^lost]", harness.text(path)))
    assert ("uncited", False) in harness.rules()
