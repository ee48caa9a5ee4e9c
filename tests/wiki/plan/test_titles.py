import pytest

BODY = "It was mended on Friday. Nothing else happened."
LONG = "The ships sailed at dawn, and the town watched them go. " * 100


@pytest.mark.parametrize(
    ("path", "text", "title"),
    [
        ("soup.md", "# Leek soup\n\n- 4 leeks\n- 2 potatoes", "Leek soup"),
        ("birthdays.txt", "Ann: 3 May\nBo: 9 June", "Birthdays"),
        ("a.md", f"# Symphony No. 9\n\n{BODY}", "Symphony No. 9"),
        ("a.md", f"# Re: Fwd: Boiler\n\n{BODY}", "Boiler"),
        ("a.md", f"# Incident #4471\n\n{BODY}", "Incident #4471"),
        ("Worktop options.md", "## Oak\n\nOak needs oil.", "Worktop options"),
        ("2026-03-02 soup.md", f"# Leek soup\n\n{BODY}", "Leek soup"),
        ("红烧肉.md", "小火炖一个小时。", "红烧肉"),
        ("a.md", f"# Ships\n\n{LONG}", "Ships"),
    ],
)
def test_a_source_about_one_thing_is_its_home(notes, path, text, title):
    assert notes.add({path: text}).main_sources() == {title: (path,)}


@pytest.mark.parametrize(
    "files",
    [
        {"2026-03-02.md": BODY},
        {"a.md": f"# Minutes of 2 March 2026\n\n{BODY}"},
        {"a.md": f"# Chapter 3: The awning\n\n{BODY}"},
        {"a.md": "# 第五回 三英战吕布\n\n却说陈宫临欲下手。"},
        {"a.md": f"# A new beginning\n\n{LONG}"},
        {"scan_0042.txt": BODY},
        {"a.md": "# Only a title"},
        {"talk.txt": "Ann: Shall we start?\n\nBo: Yes.\n\nAnn: It is late.\n\nBo: It is."},
        {f"2026-03-0{n}.md": f"# Harbour News #{n}\n\n{BODY}" for n in (1, 2, 3)},
        {f"2026-03-0{n}.md": f"# Weekly sync\n\n{BODY}" for n in (1, 2, 3)},
    ],
)
def test_a_day_chapter_issue_or_meeting_is_no_home(notes, files):
    assert notes.add(files).main_sources() == {}


def test_two_sources_of_one_title_are_homes_of_one_subject(notes):
    titles = {"terms.md": "Returns", "faq.md": "Returns", "new.md": "Returns: terms for 2026"}
    notes.add({path: f"# {title}\n\n{BODY}" for path, title in titles.items()})
    assert notes.main_sources() == {"Returns": ("faq.md", "new.md", "terms.md")}


def test_a_company_is_one_whatever_its_legal_form(notes):
    notes.add({"a.md": f"# MRF Ltd.\n\n{BODY}", "b.md": f"# MRF Limited\n\n{BODY}"})
    assert list(notes.main_sources().values()) == [("a.md", "b.md")]


def test_each_project_has_its_own_setup(notes):
    notes.add({f"raw/{name}/README.md": f"# Setup\n\n{BODY}" for name in ("north", "east")})
    north, east = ("raw/north/README.md",), ("raw/east/README.md",)
    assert notes.main_sources() == {"Setup (north)": north, "Setup (east)": east}
    assert notes.plan().maybe_same == []
    assert notes.main_sources(established=["Setup"]) == {"Setup": north, "Setup (east)": east}


def test_a_facet_joins_its_subject_and_a_longer_name_is_only_suggested(notes):
    notes.add({f"Green tea{rest}.md": BODY for rest in ("", " at home", " cake")})
    assert notes.main_sources() == {
        "Green tea": ("Green tea at home.md", "Green tea.md"),
        "Green tea cake": ("Green tea cake.md",),
    }
    assert notes.plan().maybe_same == [("Green tea", "Green tea cake")]


def test_declared_aliases_are_kept(notes):
    notes.add({"a.md": f"---\naliases: [Tieguanyin, /teas/old/]\n---\n# Iron Goddess\n\n{BODY}"})
    assert notes.subjects()["Iron Goddess"].aliases == ("Tieguanyin",)


def test_what_only_one_note_speaks_of_stays_in_its_article(notes):
    text = "We buy from Marta Okonkwo. Marta Okonkwo said that she is away. Ask Marta Okonkwo."
    assert notes.add({"Leek soup.md": text}).subjects().keys() == {"Leek soup"}
    assert "Marta Okonkwo" in notes.add({"2026-03-02.md": "We met Marta Okonkwo."}).subjects()
