"""One thing written two ways matches, and two things written alike do not."""

import pytest

from tests.projection.harness import Harness

FILES = {
    "law-47.md": "第四十七条　经济补偿按劳动者在本单位工作的年限支付。",
    "law-48.md": "第四十八条　违法解除的，依照本法第八十七条支付赔偿金。",
    "treaty.md": "Art. 12 protects correspondence.",
    "daily/2024-03-09.md": "Walked to the quarry.",
    "daily/2024-09-03.md": "Swam in the lake.",
    "letter.txt": "The lease was signed on 17 May\n2023, and ends in June.",
    "通知.md": "会议定于2023年5月19日举行。",
    "a.md": "Release 3.10.2 repairs the export dialog.",
    "b.md": "Release 3.2.10 adds a dark theme.",
    "v.md": "Release v4.7.1 speeds up printing.",
    "d.md": "Release 4.1.7 slows down the animations.",
    "moves.md": "Decision ADR-0054 moves the backups to Friday.",
    "drops.md": "Decision ADR-0540 drops the fax line.",
    "ticket.md": "Ticket OPS-0054 asks for an ADR about printers.",
    "bip.md": "BIP431 limits the size of a package.",
    "widget.md": "Call `refreshInvoiceCache()` after each import.",
    "prose.md": "To purge stale sessions, run the nightly job.",
    "KitchenRenovation.md": "The tiles arrive on Monday.",
    "登录.md": "請先註冊帳號。",
    "sharp.md": "C# is used for the billing service.",
    "plus.md": "C++ is used for the rendering engine.",
    "fruit.md": "Oranges are rich in vitamin C.",
    "parts.csv": "Part,Weight\n" + "".join(f"PM-{3000 + n},{n}\n" for n in range(5)),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spellings")
    made = Harness(folder / "kb", folder / "index")
    made.write(FILES)
    yield made
    made.close()


@pytest.mark.parametrize(
    ("name", "queries"),
    [
        ("law-47.md", ["第47条", "第四十七條", "article 47", "Art. 47"]),
        ("treaty.md", ["第十二条", "article 12"]),
        ("daily/2024-03-09.md", ["March 9, 2024", "9 Mar 2024", "2024年3月9日", "20240309"]),
        ("daily/2024-09-03.md", ["2024/9/3", "September 2024", "9月3日"]),
        ("letter.txt", ["2023-05-17", "May 17th, 2023", "二〇二三年五月十七日"]),
        ("通知.md", ["19 May 2023", "19.05.2023"]),
        ("a.md", ["3.10.2", "v3.10.2", '"3.10.2"', "3.10"]),
        ("v.md", ["4.7.1", "v4.7.1", "V4.7"]),
        ("moves.md", ["ADR-0054", '"ADR-0054"', "adr 54", "ADR54", "decision 0054"]),
        ("bip.md", ["BIP 431", "bip-431", "BIP431", "431"]),
        ("widget.md", ["invoice cache", "refreshInvoiceCache", "refreshinvoicecache"]),
        ("prose.md", ["purgeStaleSessions", "purge_stale_sessions"]),
        ("KitchenRenovation.md", ["kitchen renovation"]),
        ("登录.md", ["账号", "帐号"]),
        ("parts.csv", ["PM3002"]),
    ],
)
def test_each_spelling_puts_the_file_first_and_marks_the_match(library, name, queries):
    for query in queries:
        hits = library.search(query).hits
        assert [hit.path for hit in hits[:1]] == [f"raw/{name}"], query
        assert hits[0].highlights or "daily" in name or "Kitchen" in name


@pytest.mark.parametrize(
    ("query", "name"), [("C#", "sharp.md"), ("c++", "plus.md"), ("vitamin C", "fruit.md")]
)
def test_a_sign_is_part_of_a_languages_name(library, query, name):
    (hit,) = library.search(query).hits
    ((start, end),) = hit.highlights
    assert (hit.path, hit.snippet[start:end].lower()) == (f"raw/{name}", query.lower())
