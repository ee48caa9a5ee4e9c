"""Words in their other forms."""

import pytest

from tests.projection.harness import Harness, WordVectors

FILES = {
    "valve.md": "The thermostatic valve came as parcel 5530918274.",
    "therm.md": "A therm is a unit of heat.",
    "spring.md": "I was also in the garden in spring, so the man had tea.",
    "de.md": "Die Hausratversicherung und die Wasserrechnungen sind im Schrank in Tübingen.",
    "de2.md": "Eine Wasserrechnung ist noch offen, und die Versicherung auch.",
    "fr.md": "Les chevaux sont dans le pré avec nous.",
    "es.md": "Los niños están cantando en el patio de la escuela.",
    "it.md": "Le biblioteche della città sono chiuse per tutti.",
    "pt.md": "Os professores não estão com ela na praia.",
    "nl.md": "De boeken liggen op het bed van een kind.",
    "sv.md": "Bilarna står på gatan och jag är inte där.",
    "da.md": "Hestene er ikke ude, og jeg skal af sted.",
    "no.md": "Fjellene er ikke høye, og jeg vil opp.",
    "fi.md": "Hän on talossa ja se ei ole suuri.",
    "hu.md": "Az ablakok nem nagyok, és egy sem új.",
    "ro.md": "Copacilor le trebuie apă și lumină.",
    "tr.md": "Kitapları dışarıda bıraktı.",
    "el.md": "Οι δρόμοι είναι κλειστοί.",
    "ar.md": "يفتح المتحف صباحا.",
    "ta.md": "புத்தகங்கள் இங்கே உள்ளன.",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    made = Harness(folder / "kb", folder / "index")
    made.write(FILES)
    yield made
    made.close()


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("Wasserrechnung", "de de2"),
        ("Wasserrechnungen", "de de2"),
        ("Versicherung", "de de2"),
        ("Hausrat", "de"),
        ("Tuebingen", "de"),
        ("cheval", "fr"),
        ("cantar", "es"),
        ("biblioteca", "it"),
        ("professor", "pt"),
        ("boek", "nl"),
        ("bilar", "sv"),
        ("hest", "da"),
        ("fjellet", "no"),
        ("talo", "fi"),
        ("ablak", "hu"),
        ("copaci", "ro"),
        ("kitaplar", "tr"),
        ("δρόμος", "el"),
        ("متحف", "ar"),
        ("புத்தகம்", "ta"),
    ],
)
def test_inflections_and_compounds_match_without_guessing(library, query, names):
    result = library.search(query)
    assert sorted(hit.path for hit in result.hits) == [f"raw/{name}.md" for name in names.split()]
    assert not result.respelled and all(hit.highlights for hit in result.hits)


@pytest.mark.parametrize(
    ("query", "word", "meant"),
    [
        ("thermos*", "thermos", "thermostatic"),
        ("553091", "553091", "5530918274"),
        ("Thermostatc", "Thermostatc", "thermostatic"),
        ("阀thremostatic", "thremostatic", "thermostatic"),
    ],
)
def test_a_word_in_no_file_is_guessed_at_and_the_reply_says_so(library, query, word, meant):
    result = library.search(query)
    assert [hit.path for hit in result.hits] == ["raw/valve.md"]
    assert result.respelled == {word: [meant]}


def test_known_words_and_other_numbers_are_not_guessed_at(library):
    assert library.paths("therm") == ["raw/therm.md"]
    assert library.paths("5530918275") == library.paths("pring") == []
    assert not library.search("thermostatic valve came as parcel 5530918274 gardn").respelled


def test_a_deleted_files_words_are_not_suggested(harness):
    harness.write({"a.md": "A thermostat.", "b.md": "A thermometer."})
    harness.write({"a.md": None})
    assert harness.search("thermo").respelled == {"thermo": ["thermometer"]}


def test_hybrid_search_keeps_what_keywords_find_well(harness):
    class Blind(WordVectors):
        def embed_query(self, text, wait):
            return super().embed_query(text, wait) * (-1 if wait else 1)

    harness.write({"a.md": "The zeolite filter.", "b.md": "Other things."})
    harness.embed(models := Blind())
    (hit,) = harness.search("zeolite filter", models, explain=True).hits
    assert hit.path == "raw/a.md" and hit.explain["words"] > 0


@pytest.mark.parametrize("query", ["8 june", "What did I do on June 8, 2025?", "6月8日"])
def test_the_day_asked_for_leads_what_shares_its_month_and_number(harness, query):
    note = "What I do in June 2025: June 2025 needs 8 chairs."
    harness.write({"2025-06-08.md": "Swam at the weir.", "plan.md": note})
    harness.embed(models := WordVectors())
    assert harness.paths(query, models)[0] == "raw/2025-06-08.md"
