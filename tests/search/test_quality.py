"""Floors for the default models on the example, whose questions are model-labelled."""

import json
import shutil
from pathlib import Path

import pytest

from rawiki.evaluation.private import full_search
from rawiki.protocol.search import Search

pytestmark = pytest.mark.model
EXAMPLE = Path("examples/teashop")
QUESTIONS = [json.loads(line) for line in (EXAMPLE / "questions.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def shop(start_module_daemon):
    daemon = start_module_daemon(model=True)
    shutil.copytree(EXAMPLE / "raw", daemon.folder / "bases/kb/raw")
    daemon.make_base(compile="manual")
    return daemon


def answers(shop, kind, **options):
    asked = [question for question in QUESTIONS if question["kind"] == kind]
    assert asked
    return [(q, full_search(shop.client, Search(q["question"], **options)).hits) for q in asked]


@pytest.mark.parametrize(
    ("kind", "deep", "floor"),
    [("same-language", False, 0.9), ("cross-language", False, 0.8), ("cross-language", True, 0.8)],
)
def test_questions_find_their_files_at_the_default_min_score(shop, kind, deep, floor):
    ranks = [
        max((1 / n for n, hit in enumerate(hits, 1) if hit.path in question["files"]), default=0)
        for question, hits in answers(shop, kind, deep=deep)
    ]
    assert sum(ranks) / len(ranks) >= floor


@pytest.mark.parametrize("deep", [False, True])
def test_unrelated_questions_get_no_hits(shop, deep):
    assert [q["question"] for q, hits in answers(shop, "off-topic", deep=deep) if hits] == []


def test_many_passages_in_the_questions_language_hide_none_in_another(start_daemon):
    daemon = start_daemon(model=True)
    shutil.copytree(EXAMPLE / "raw", raw := daemon.folder / "bases/kb/raw")
    for number in range(30):
        text = (
            f"# Voucher {number}\n\nMembers may return voucher {number} to the shop for a refund."
        )
        (raw / f"voucher-{number}.md").write_text(text)
    daemon.make_base(compile="manual")
    hits = full_search(daemon.client, Search("When do loyalty points expire?")).hits
    assert "会员积分" in hits[0].path
