import pytest

from rawikid.wiki.plan import planner, scoring

MINUTES = {
    "2026-01-05.md": (
        "Iron Goddess (铁观音) is a lightly roasted oolong from the hills of Anxi. "
        "The Leafline scale weighs each tin before it is sealed. "
        "Marta Okonkwo mended the awning, and she said that it will last."
    ),
    "2026-02-02.md": (
        "The shop sold 40 kilograms of Iron Goddess during the winter fair. "
        "The Leafline scale drifted by 2 grams while it weighed Iron Goddess. "
        "Marta Okonkwo thinks that the damp is to blame. Okonkwo said that she would ask."
    ),
    "2026-03-02.md": (
        "铁观音 now comes in sealed tins instead of paper bags. "
        "A technician calibrated the Leafline scale and replaced its battery. "
        "We thanked Marta Okonkwo for her work. Okonkwo's report is due in May."
    ),
    "2026-04-06.md": "A late frost has halved the spring harvest of Iron Goddess.",
}


@pytest.fixture
def shop(notes):
    return notes.add(MINUTES)


def test_nothing_gives_no_subject(notes):
    assert notes.plan().subjects == []
    assert notes.add({"1.txt": "?"}).plan().subjects == []
    assert notes.planner.sources_with(["tea", ""]) == notes.planner.sources_with([]) == {}


def test_a_few_notes_give_subjects(shop):
    subjects = shop.subjects()
    assert subjects.keys() == {"Iron Goddess", "Leafline scale", "Marta Okonkwo"}
    assert subjects["Iron Goddess"].aliases == ("铁观音",)
    marta = subjects["Marta Okonkwo"]
    assert (marta.aliases, marta.kind, marta.uses) == (("Okonkwo",), "person", 5)


def test_a_speaker_is_a_person(notes):
    turns = "Marketing: It must be yellow.\n\nQuill: It cannot be.\n\n" * 4
    assert notes.add({"talk.txt": turns}).planner.subject("Marketing").kind == "person"


def test_sources_with_counts_each_mention_once(shop):
    found = shop.planner.sources_with(["Marta Okonkwo", "Okonkwo", "awnings"])
    assert found == {"2026-01-05.md": 2, "2026-02-02.md": 2, "2026-03-02.md": 2}


def test_any_used_name_can_be_asked_for(shop):
    assert shop.planner.subject("Awning").uses == 1
    assert shop.planner.subject("Iron Goddess").aliases == ("铁观音",)
    assert shop.planner.subject("Zeppelin") is None


def test_candidates_go_below_the_cut(shop):
    shop.add({f"{n}.txt": f"On {n} April the Shop was shut." for n in (1, 2, 3)})
    chances = [one.probability for one in shop.planner.candidates(50)]
    assert chances == sorted(chances, reverse=True) and chances[-1] < planner.CUT < chances[0]


def test_decisions_win(shop):
    assert "Iron Goddess" not in shop.subjects(dismissed=["iron goddess"])
    subjects = shop.subjects(same=[("Leafline scale", "Weights"), ("Weights", "Tools")])
    assert "Leafline scale" not in subjects
    assert set(subjects["Tools"].aliases) == {"Leafline scale", "Weights"}


def test_an_article_keeps_its_title(shop):
    assert shop.subjects(established=["Okonkwo"])["Okonkwo"].aliases == ("Marta Okonkwo",)


def test_two_articles_are_joined_only_by_a_person(shop):
    both = "Marta Okonkwo", "Okonkwo"
    plan = shop.plan(established=both)
    assert {one.title for one in plan.subjects} > set(both) and plan.maybe_same == [both]


def test_an_article_outlasts_a_small_fall_but_not_its_sources(shop, monkeypatch):
    monkeypatch.setattr(planner, "CUT", 0.999)
    assert shop.subjects(established=["Iron Goddess"]).keys() == {"Iron Goddess"}
    for path in MINUTES:
        shop.planner.drop(path)
    assert shop.subjects(established=["Iron Goddess"]) == {}


def test_one_more_note_scores_only_its_own_names(shop, monkeypatch):
    shop.add(
        {f"{n}.txt": f"Crate {n} held sugar, and crate {n + 1} held salt. " * 9 for n in range(9)}
    )
    shop.plan()
    scored, traits_of = [], scoring.traits_of
    monkeypatch.setattr(scoring, "traits_of", lambda text: scored.append(text) or traits_of(text))
    shop.planner.close()
    after = shop.add({"2026-05-04.md": "We ran out of Iron Goddess."}).subjects()
    assert "Iron Goddess" in scored and set(scored) <= {"Iron Goddess", "Iron", "Goddess"}
    assert after["Iron Goddess"].uses == 5 and "Marta Okonkwo" in after
    shop.planner.drop("2026-05-04.md")
    assert shop.subjects()["Iron Goddess"].uses == 4


def test_a_dropped_source_leaves_no_trace(shop):
    shop.plan()
    for path in MINUTES:
        shop.planner.drop(path)
    shop.plan()
    shop.planner.close()
    assert all(b"Okonkwo" not in file.read_bytes() for file in shop.folder.iterdir())


def test_the_store_is_kept_unless_it_is_damaged(shop):
    shop.planner.close()
    assert shop.planner.versions() == {path: str(len(text)) for path, text in MINUTES.items()}
    shop.planner.close()
    [file] = shop.folder.iterdir()
    file.write_bytes(b"not a database" * 100)
    assert shop.planner.versions() == {}
    assert "Iron Goddess" in shop.add(MINUTES).subjects()


def test_a_source_in_another_language_has_its_own_small_words(notes):
    steps = ("Wenn Sie die Datei öffnen, liest der Wolkenkessel sie ein.", "Drücken Sie dann die")
    text = "{} {} Taste {}, und warten Sie auf den Wolkenkessel, bis die Datei leer ist."
    notes.add({f"2026-01-0{day}.md": text.format(*steps, day) for day in range(1, 5)})
    assert notes.subjects().keys() == {"Wolkenkessel"}
