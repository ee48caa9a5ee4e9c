import random
from itertools import pairwise

import pytest

from rawiki.protocol.wiki import LinkGraph, Node
from rawiki.web.render import picture


def draw(graph, *args, **view):
    return picture.draw(graph, [node.path for node in reversed(graph.nodes)], *args, **view)


def wiki(articles, topics):
    chance = random.Random(1)
    nodes = [
        Node(f"wiki/t{n % topics}/{n}.md", f"很长的标题 {n} " * 9, "article", f"t{n % topics}")
        for n in range(articles)
    ]
    nodes += [Node(f"raw/f{n % 50}/{n}.md", f"s{n}", "source") for n in range(3 * articles)]
    edges = [(n, articles + 3 * n + k) for n in range(articles) for k in range(3)]
    edges += [(n, chance.randrange(articles)) for n in range(articles) for _ in range(2)]
    return LinkGraph(nodes, edges)


@pytest.mark.parametrize("view", [{}, {"topic": "t3"}, {"focus": "wiki/t3/3.md"}])
def test_a_large_wiki_stays_legible_in_each_view(view):
    drawn = draw(wiki(2000, 40), **view)
    assert 0 < len(drawn.left) <= picture.LEFT_ROWS
    assert 0 < len(drawn.right) <= picture.RIGHT_ROWS
    for column in (drawn.left, drawn.right):
        assert all(b.y - a.y > (a.height + b.height) / 2 - 1 for a, b in pairwise(column))
        assert all(len(line) <= picture.LABEL_COLUMNS for spot in column for line in spot.lines)
        assert all("".join(spot.lines) == spot.item.title for spot in column)


def test_a_large_wiki_opens_on_the_articles_that_come_first():
    graph = wiki(200, 10)
    first = graph.nodes[200 - picture.LEFT_ROWS : 200]
    assert {spot.item.key for spot in draw(graph).left} == {node.path for node in first}


def test_the_pages_of_a_topic_hold_each_of_its_articles_once():
    graph = wiki(200, 2)
    pages = [draw(graph, "t1", offset=n) for n in range(0, 100, picture.LEFT_ROWS)]
    shown = [spot.item.key for page in pages for spot in page.left]
    assert sorted(shown) == sorted(node.path for node in graph.nodes if node.topic == "t1")


def test_a_small_wiki_is_drawn_link_for_link():
    graph = wiki(8, 3)
    drawn = draw(graph)
    keys = [spot.item.key for spot in drawn.left + drawn.right]
    assert {frozenset(keys[end] for end in curve.ends) for curve in drawn.curves} == {
        frozenset((graph.nodes[a].path, graph.nodes[b].path)) for a, b in graph.edges if a != b
    }


def test_a_source_is_shown_with_the_articles_that_cite_it():
    drawn = draw(wiki(100, 5), focus="raw/f22/22.md")
    assert [spot.item.key for spot in drawn.left] == ["wiki/t2/7.md"]
    assert "raw/f22/22.md" in [spot.item.key for spot in drawn.right]
