"""Wording that the checker would let pass, and that the writer must not take."""

import pytest

from rawikid.wiki.check.quotations import Statement
from rawikid.wiki.compilers.writer.backing import backing, defined_in

NOTE = Statement("The potter Okafor designed a new kettle for the spring fair.", ())


@pytest.mark.parametrize(
    "sentence",
    [
        "Okafor is a new kettle designed for the spring fair.",
        "This note says that Okafor designed a new kettle for the spring fair.",
        "It designed a new kettle for the spring fair.",
    ],
)
def test_a_made_up_definition_or_a_sentence_that_cannot_stand_alone_is_dropped(harness, sentence):
    with harness.wiki.editing("edit", "test") as editor:
        assert backing(editor, sentence, [NOTE], alone=True, translated=False) == ()


def test_a_definition_is_of_the_thing_just_before_it():
    assert defined_in("Iron Goddess (铁观音) is an oolong.") == defined_in("The Goddess is a tea.")
    assert defined_in("Till 2.1 is a release.") == {"2.1"}
