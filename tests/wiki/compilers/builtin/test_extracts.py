from rawikid.sources.document import Document, Source
from rawikid.wiki.compilers.builtin.extracts import extracts_of


def extracts(text):
    return extracts_of(Source("raw/tale.txt", "", Document(text)))


def test_a_sentence_from_the_middle_of_a_speech_does_not_stand_alone():
    text = 'Ada sighed at the door. "Rain is coming. Bring the goats in. Be quick," she said.\n'
    assert [one.text for one in extracts(text) if not one.leans] == ["Ada sighed at the door."]


def test_speech_that_breaks_off_is_no_heading():
    text = 'The gate creaked.\n\n"But I only--"\n\nAda had gone to the river with the goats.\n'
    assert {one.context.headings for one in extracts(text)} == {()}
