"""An Obsidian vault gives a wiki that its owner would keep."""

import re
from pathlib import Path

import pytest

from tests.daemons import write_files
from tests.wiki.harness import STORING
from tests.wiki.vault import FILES


@pytest.fixture
def vault(harness):
    write_files(harness.root / "raw", FILES)
    notes = [f"raw/{path}" for path in FILES if path.endswith(".md") and path[0] != "."]
    harness.hashes = lambda: {path: harness.read(path).sha256 for path in notes}
    harness.notes = notes
    harness.compile()
    return harness


def stems(harness):
    return {Path(path).stem.casefold() for path in harness.articles()}


def test_only_what_the_notes_say_becomes_claims(vault):
    claims = {text for path in vault.articles() for text in vault.claims(path)}
    assert "A frost of -4 °C cracked a pane of the Greenhouse." in claims
    assert "Neem Oil scorches young leaves in full sun." in claims
    marks = r"\[\[|\{\{|<%|==|::|#garden|\^|Describe the|LIST FROM|argued|arrears|gate key|EXCAL"
    assert [text for text in claims if re.search(marks, text)] == []
    assert vault.lint() == vault.pending() == []


def test_no_link_of_the_owners_leads_to_an_article(vault):
    assert vault.compiler.write_subject(vault.wiki, "Neem Oil", lambda: False)
    linked = re.findall(r"\[\[([^\]|#\\]+)", " ".join(FILES.values()))
    assert {"compost (wiki)", "neem oil (wiki)"} <= stems(vault)
    assert stems(vault).isdisjoint(name.casefold() for name in linked)


def test_an_article_makes_way_for_a_later_note_of_its_name(vault):
    for path, text in (("raw/Notes/Caddy.md", STORING), ("raw/Notes/Storing tea.md", "Ask again.")):
        assert ("storing tea" in stems(vault)) == ("Storing" in path)
        vault.notes.append(path)
        vault.add(path, text)
    assert "storing tea" not in stems(vault) and "storing tea (wiki)" in stems(vault)
    assert vault.lint() == []
