"""AsciiDoc, org, reST and Logseq's Markdown, as they are shown and line for line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.passages import cut
from rawikid.settings import Limits
from rawikid.sources.document import Source
from rawikid.sources.extract import extract
from tests.sources.samples import read

ASCIIDOC = """\
= Kiln
:peak: 1200 degrees
:keywords: clay, fire
:revdate: 2026-03-02

== Firing

// Secret.
////
Secret.
////
ifdef::draft[]
Secret.
endif::[]
Heat it to {peak} with the link:gas.html[burner].

* [x] Load
** Shelves

[source,sh]
----
fire --slow
----

|===
|Cone |Heat

|6
|1220
|===
"""
ORG = """\
#+TITLE: Kiln
#+FILETAGS: :clay:
#+DATE: <2026-03-02 Mon>
* Kiln
** COMMENT Draft
*** Older
Secret.
** Firing   :fire:
   :PROPERTIES:
   :ID: Secret
   :END:
# Secret.
     Heat it to 1200 degrees with the [[file:gas.org][burner]].

   - [X] Load
     - Shelves

#+BEGIN_SRC sh
fire --slow
#+END_SRC

|------+------|
| Cone | Heat |
|------+------|
| 6    | 1220 |
"""
REST = """\
====
Kiln
====

:tags: clay, fire
:date: 2026-03-02

.. |peak| replace:: 1200 degrees

Firing
======

.. Secret.

   Secret.

.. warning::
    :class: Secret

    Heat it to |peak| with the :ref:`burner <gas>`.

- [x] Load

  - Shelves

.. code-block:: sh
   :caption: Secret

   fire --slow

==== ====
Cone Heat
==== ====
6    1220
==== ====
"""
TEXTS = {".adoc": ASCIIDOC, ".org": ORG, ".rst": REST}


@pytest.mark.parametrize("suffix", TEXTS)
def test_each_markup_gives_the_same_passages(suffix):
    document = read(TEXTS[suffix], suffix)
    assert (document.title, document.tags, document.date) == (
        "Kiln",
        ("clay", "fire"),
        "2026-03-02",
    )
    assert "Secret" not in document.text
    found = {one.text.strip(): one for one in cut(Source(f"raw/a{suffix}", "", document))}
    sentence = found["Heat it to 1200 degrees with the burner."]
    assert sentence.context.headings == ("Kiln", "Firing")
    assert "Heat it" in TEXTS[suffix].split("\n")[document.line_at(sentence.start) - 1]
    assert (found["Load"].mark, found["Shelves"].context.lead_in) == ("- [x]", "Load")
    assert (found["fire --slow"].kind, found["Cone: 6; Heat: 1220"].kind) == ("code", "row")


def test_a_grid_table_joins_the_lines_of_a_cell():
    rule = "+------+------+\n"
    text = (
        f"{rule}| Cone | Use  |\n{rule.replace('-', '=')}| 6    | Mugs |\n|      | only |\n{rule}"
    )
    assert read(text, ".rst").text.strip() == "| Cone | Use |\n| --- | --- |\n| 6 | Mugs only |"


@pytest.mark.parametrize("suffix", TEXTS)
@given(st.data())
def test_lines_in_any_order_are_read(suffix, data):
    lines = data.draw(st.lists(st.sampled_from(TEXTS[suffix].split("\n"))))
    text = "\n".join(["Opening words.", "", "", *lines])
    assert extract(text.encode(), suffix, Limits()).text.startswith("Opening words.\n")


def test_logseq_properties_are_tags_and_aliases():
    text = (
        "tags:: [[clay]], fire\nalias:: Oven, Furnace\n\n- It is hot.\n  collapsed:: true\n"
        "  id:: 00000000-1111-4222-8333-444444444444 \n  cone:: 6\n"
        "  :LOGBOOK: \n  CLOCK: [2026-03-02 Mon 10:00:00]\n  :END:\n"
    )
    document = read(text, ".md")
    assert (document.tags, document.aliases) == (("clay", "fire"), ("Oven", "Furnace"))
    assert " ".join(document.text.split()) == "- It is hot. cone:: 6"
    assert document.text.index("cone") == text.index("cone")
