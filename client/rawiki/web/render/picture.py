"""How articles and sources link, as two columns of labelled rows.

Labels in rows never overlap, however large the wiki is. What does not fit is summed up by topic
and folder, or left for the next page.
"""

import math
import posixpath
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

import msgspec

from rawiki.protocol.wiki import LinkGraph, Node

LEFT_ROWS = 24
RIGHT_ROWS = 32
ROW_HEIGHT = 28
WIDTH = 1000
# Arcs lie left of ARC_X, the left labels between it and LEFT_X, and the right ones after RIGHT_X.
ARC_X, LEFT_X, RIGHT_X = 130, 440, 690
LABEL_COLUMNS = 36


class Item(msgspec.Struct, frozen=True, order=True):
    """`kind` is article or source; or topic or folder, which stand for many of those."""

    kind: str
    key: str
    title: str


class Spot(msgspec.Struct, frozen=True):
    item: Item
    label: str
    y: float
    size: int


class Curve(msgspec.Struct, frozen=True):
    """`ends` are places in the picture's `left + right`."""

    path: str
    width: float
    ends: tuple[int, int]
    cites: bool


class Picture(msgspec.Struct, frozen=True):
    left: list[Spot]
    right: list[Spot]
    curves: list[Curve]
    height: int
    total: int  # rows of the left column, on all pages
    left_out: int  # rows of the right column that did not fit


def draw(graph: LinkGraph, topic: str | None = None, focus: str = "", offset: int = 0) -> Picture:
    """The whole wiki, one topic, or the neighbours of the article or source `focus`."""
    nodes = graph.nodes
    chosen = {i for i, node in enumerate(nodes) if node.kind == "article"}
    if focus:
        near = (edge for edge in graph.edges if focus in (nodes[edge[0]].path, nodes[edge[1]].path))
        chosen &= {i for edge in near for i in edge} | {i for i in chosen if nodes[i].path == focus}
    elif topic is not None:
        chosen = {i for i in chosen if nodes[i].topic == topic}
    topics = {nodes[i].topic for i in chosen}
    summed = not focus and len(chosen) > LEFT_ROWS and len(topics) > 1
    items = [_summed(node) if summed else Item(node.kind, node.path, node.title) for node in nodes]
    sizes = Counter(items)
    links = Counter((items[a], items[b]) for a, b in graph.edges if a in chosen)
    weights: Counter[Item] = Counter()
    for ends, count in links.items():
        weights.update(dict.fromkeys(ends, count))

    ranked = sorted(
        {items[i] for i in chosen}, key=lambda it: (it.key != focus, -sizes[it], -weights[it], it)
    )
    left = _linked_together(ranked[offset : offset + LEFT_ROWS], links)
    right, left_out = _cited(left, links, focus)
    height = ROW_HEIGHT * max(len(left), len(right), 3)
    spots = _spots(left, sizes, height), _spots(right, sizes, height)
    return Picture(*spots, _curves(*spots, links), height, len(ranked), left_out)


def _summed(node: Node) -> Item:
    if node.kind == "article":
        return Item("topic", node.topic, node.topic or "wiki")
    folder = posixpath.dirname(node.path)
    return Item("folder", folder, folder.removeprefix("raw/") + "/")


def _linked_together(items: list[Item], links: Counter[tuple[Item, Item]]) -> list[Item]:
    """Follow each row by the one that it links with most, which keeps the arcs short."""
    order, rest = items[:1], items[1:]
    while rest:
        order.append(max(rest, key=lambda it: links[order[-1], it] + links[it, order[-1]]))
        rest.remove(order[-1])
    return order


def _cited(
    left: list[Item], links: Counter[tuple[Item, Item]], focus: str
) -> tuple[list[Item], int]:
    """The sources that fit, each as near as can be to the rows that cite it."""
    rows = {item: row for row, item in enumerate(left)}
    citing: dict[Item, list[int]] = {}
    turns: Counter[Item] = Counter()
    turn: dict[Item, int] = {}
    for (a, b), count in links.most_common():
        if a in rows and b.kind in ("source", "folder"):
            citing.setdefault(b, []).extend([rows[a]] * count)
            # Each row gets its first source before any gets its second.
            turn.setdefault(b, -1 if focus in (a.key, b.key) else turns[a])
            turns[a] += 1
    kept = sorted(citing, key=lambda it: (turn[it], -len(citing[it]), it))[:RIGHT_ROWS]
    kept.sort(key=lambda it: (sum(citing[it]) / len(citing[it]), it))
    return kept, len(citing) - len(kept)


def _spots(items: list[Item], sizes: Counter[Item], height: int) -> list[Spot]:
    return [
        Spot(item, _label(item.title), round((row + 0.5) * height / len(items), 1), sizes[item])
        for row, item in enumerate(items)
    ]


def _label(title: str) -> str:
    widths: Iterable[float] = (
        2 if unicodedata.east_asian_width(c) in "WF" else 1.3 if c.isupper() else 1 for c in title
    )
    fitting = sum(width <= LABEL_COLUMNS for width in accumulate(widths))
    return title if fitting == len(title) else title[: fitting - 1] + "…"


def _curves(left: list[Spot], right: list[Spot], links: Counter[tuple[Item, Item]]) -> list[Curve]:
    spots = left + right
    curves = []
    for a, start in enumerate(left):
        for b, end in enumerate(spots[a + 1 :], a + 1):
            count = max(links[start.item, end.item], links[end.item, start.item])
            if not count:
                continue
            cites = b >= len(left)
            bulge = min(ARC_X * 1.25, 14 + abs(end.y - start.y) * 0.3)
            x0, x1 = (LEFT_X, RIGHT_X) if cites else (ARC_X, ARC_X)
            bend = (x0 + x1) / 2 if cites else ARC_X - bulge
            path = f"M{x0} {start.y}C{bend:.0f} {start.y} {bend:.0f} {end.y} {x1} {end.y}"
            curves.append(Curve(path, round(1 + math.log(count), 1), (a, b), cites))
    return curves
