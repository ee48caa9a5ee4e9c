"""Files that people really made, through a running daemon."""

import csv

from rawikid.sources.extract import ocr


def test_each_document_gives_what_its_manifest_expects(public_data, start_daemon):
    folder = public_data / "documents"
    with (folder / "manifest.tsv").open(encoding="utf-8") as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    daemon = start_daemon()
    files = {row["file"]: (folder / row["file"]).read_bytes() for row in rows}
    daemon.make_base(files, compile="manual")
    failed = {problem.path: problem.code for problem in daemon.client.learn().bases[0].failed}

    def outcome(row):
        path = f"raw/{row['file']}"
        hits = daemon.client.search(row["phrase"], only="raw", with_text=True).hits
        phrase = "".join(row["phrase"].split())
        pages = [h.page for h in hits if h.path == path and phrase in "".join(h.text.split())]
        return failed.get(path) or (pages[0] if pages else "not found")

    def expected(row):
        if row["expect"] == "password":
            return "password_protected"
        if row["expect"] == "ocr" and not ocr.is_installed():
            return "dependency_missing"
        number = "".join(filter(str.isdigit, row["found_in"]))
        return int(number) if row["file"].endswith((".pdf", ".pptx")) else None

    assert {row["file"]: outcome(row) for row in rows} == {r["file"]: expected(r) for r in rows}
