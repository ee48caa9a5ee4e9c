"""Bringing sources in and reading them, through a running daemon."""

from pathlib import Path

import pytest

from rawiki.errors import NotFound
from tests.daemons import write_files
from tests.sources.samples import docx, word_paragraph

TEXT = "# 采购合同\n\n签订合同之前，双方应当确认违约责任。\n"


def test_a_file_gives_the_same_hit_however_it_was_saved(module_daemon):
    saved = {
        "utf-8.md": TEXT.encode(),
        "gbk.md": TEXT.encode("gbk"),
        "utf-16.MD": TEXT.encode("utf-16"),
        "windows.md": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    }
    for name, data in saved.items():
        base = module_daemon.make_base({name: data}, name, compile="manual")
        [hit] = module_daemon.client.search("违约责任", base.id).hits
        assert (hit.title, hit.line, "违约责任" in hit.snippet) == ("采购合同", 3, True)


def test_an_ingested_page_is_found_by_its_text_and_shows_its_origin(module_daemon, site):
    client, base = module_daemon.client, module_daemon.make_base(name="web", compile="manual")
    url = site.page("/news", "<nav>Basket</nav><main>Oolong is back in stock.</main>")
    client.ingest([url], base.id)
    assert [hit.origin.url for hit in client.search("oolong", base.id).hits] == [url]
    assert client.search("basket", base.id).hits == []


def test_content_that_lies_anywhere_in_the_base_is_not_stored_again(module_daemon, tmp_path):
    base = module_daemon.make_base(name="copies", auto_learn=False)
    write_files(base.root, {"raw/deep/own.md": "Tea"})
    write_files(tmp_path, {"a.md": "Tea", "b.md": "Coffee", "c.md": "Coffee"})
    items = module_daemon.client.ingest(sorted(map(str, tmp_path.iterdir())), base.id, "new").items
    assert [(item.outcome, item.path) for item in items] == [
        ("duplicate", "raw/deep/own.md"),
        ("saved", "raw/new/b.md"),
        ("duplicate", "raw/new/b.md"),
    ]


def test_a_listing_comes_in_pages_with_each_files_state(module_daemon):
    files = {"z/a.md": "x", "a.md": "x", "B.pdf": "%PDF-1.4", "c.zip": "x", ".hidden.md": "x"}
    client, base = module_daemon.client, module_daemon.make_base(files, "tree", auto_learn=False)
    client.learn(base.id)
    write_files(Path(base.root, "raw"), {"d.md": "x"})
    pages = [client.tree("raw", base.id, offset, 2) for offset in (0, 2, 4)]
    assert {page.total for page in pages} == {5}
    assert [(entry.name, entry.state) for page in pages for entry in page.entries] == [
        ("z", None),
        ("a.md", "learned"),
        ("B.pdf", "failed"),
        ("c.zip", "skipped"),
        ("d.md", "pending"),
    ]
    with pytest.raises(NotFound):
        client.read_file("raw/.hidden.md", base.id)


def test_a_parser_past_its_limit_harms_no_other_file_and_is_tried_again(start_daemon):
    daemon = start_daemon("[limits]\nparse_memory_mb = 100")
    greedy = docx(word_paragraph("Oolong") + f"<w:del>{'<w:r/>' * 700_000}</w:del>")
    daemon.make_base({"greedy.docx": greedy, "good.docx": docx(word_paragraph("Tea"))})
    [report] = daemon.client.learn().bases
    assert (report.docs, [problem.code for problem in report.failed]) == (1, ["parser_memory"])
    daemon.configure("")
    daemon.client.reload()
    [report] = daemon.client.learn().bases
    assert (report.docs, report.failed) == (2, [])
