"""The measures of `rawiki eval`, against values worked out from their definitions."""

from math import log2

import pytest

from rawiki.errors import InvalidRequest, NotFound
from rawiki.evaluation.dataset import GradedQuery, read_questions, read_records
from rawiki.evaluation.metrics import score
from tests.daemons import write_files

MANY = {str(n): 1 for n in range(20)}


@pytest.mark.parametrize(
    ("grades", "ranking", "expected"),
    [
        ({"a": 1}, "a", (1, 1, 1)),
        ({"a": 1}, "xyz", (0, 0, 0)),
        ({"a": 1}, "", (0, 0, 0)),
        ({"a": 1}, "xxxa", (1 / log2(3), 1, 1 / 2)),  # a document counts once
        ({"a": 1}, "qa", (1, 1, 1)),  # the query's own id is no result
        ({"a": 1}, "bcdefghijka", (0, 0, 0)),
        ({"a": 1, "b": 2}, "ax", (1 / (2 + 1 / log2(3)), 1 / 2, 1)),
        (MANY, "0123456789", (1, 1 / 2, 1)),
    ],
)
def test_a_ranking_is_scored_at_ten(grades, ranking, expected):
    found = score([GradedQuery("q", "", grades)], [list(ranking)])
    assert (found.ndcg, found.recall, found.mrr) == pytest.approx(expected)


def test_only_queries_with_a_relevant_document_are_asked(tmp_path):
    queries = '\ufeff{"_id": 1, "text": "tea"}\r\n\r\n{"_id": "2", "text": "jam"}\r\n'
    qrels = "query-id\tcorpus-id\tscore\r\n1\ta\t2\r\n1\tb\t0\r\n2\ta\t0\r\n"
    write_files(tmp_path, {"queries.jsonl": queries, "qrels/test.tsv": qrels})
    assert read_questions(tmp_path, "test") == [GradedQuery("1", "tea", {"a": 2})]
    with pytest.raises(NotFound, match="BEIR"):
        read_questions(tmp_path, "dev")


def test_a_broken_line_is_named(tmp_path):
    write_files(tmp_path, {"corpus.jsonl": '{"_id": 1, "text": "tea"}\n{"_id": 2}\n'})
    with pytest.raises(InvalidRequest, match="line 2"):
        list(read_records(tmp_path / "corpus.jsonl"))
