"""How articles and sources link, as two columns of labelled rows.

Labels in rows never overlap, however large the wiki is. A long one takes several lines, and the
articles that do not fit are left for the next page.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import msgspec

from rawiki.protocol.wiki import LinkGraph

LEFT_ROWS = 24
RIGHT_ROWS = 32
ROW_HEIGHT = 28
LINE_HEIGHT = 16
WIDTH = 1000
# Arcs lie left of ARC_X, the left labels between it and LEFT_X, and the right ones after RIGHT_X.
ARC_X, LEFT_X, RIGHT_X = 130, 440, 690
LABEL_COLUMNS = 36
_LONGEST_TITLE = 300


class Item(msgspec.Struct, frozen=True, order=True):
    """A node of the picture. `kind` is article or source."""

    kind: str
    key: str
    title: str


class Spot(msgspec.Struct, frozen=True):
    item: Item
    lines: list[str]
    y: float

    @property
    def height(self) -> int:
        return _height(self.lines)


class Curve(msgspec.Struct, frozen=True):
    """An edge of the picture. `ends` are places in the picture's `left + right`."""

    path: str
    ends: tuple[int, int]
    cites: bool


class Picture(msgspec.Struct, frozen=True):
    left: list[Spot]
    right: list[Spot]
    curves: list[Curve]
    height: int
    total: int  # rows of the left column, on all pages
    left_out: int  # rows of the right column that did not fit


def draw(
    graph: LinkGraph,
    order: Sequence[str],
    topic: str | None = None,
    focus: str = "",
    offset: int = 0,
) -> Picture:
    """The whole wiki, one topic, or the neighbours of the article or source `focus`.

    Articles come in the `order` of their paths.
    """
    nodes = graph.nodes
    chosen = {i for i, node in enumerate(nodes) if node.kind == "article"}
    if focus:
        near = (edge for edge in graph.edges if focus in (nodes[edge[0]].path, nodes[edge[1]].path))
        chosen &= {i for edge in near for i in edge} | {i for i in chosen if nodes[i].path == focus}
    elif topic is not None:
        chosen = {i for i in chosen if nodes[i].topic == topic}
    items = [Item(node.kind, node.path, node.title[:_LONGEST_TITLE]) for node in nodes]
    links = Counter((items[a], items[b]) for a, b in graph.edges if a in chosen)
    rank = {path: place for place, path in enumerate(order)} | {focus: -1}
    ranked = sorted((items[i] for i in chosen), key=lambda it: (rank.get(it.key, len(rank)), it))
    left = _linked_together(ranked[offset : offset + LEFT_ROWS], links)
    right, left_out = _cited(left, links, focus)
    needed = (sum(_height(_lines(item.title)) for item in column) for column in (left, right))
    height = max(*needed, 3 * ROW_HEIGHT)
    spots = _spots(left, height), _spots(right, height)
    return Picture(*spots, _curves(*spots, links), height, len(ranked), left_out)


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
        if a in rows and b.kind == "source":
            citing.setdefault(b, []).extend([rows[a]] * count)
            # Each row gets its first source before any gets its second.
            turn.setdefault(b, -1 if focus in (a.key, b.key) else turns[a])
            turns[a] += 1
    kept = sorted(citing, key=lambda it: (turn[it], -len(citing[it]), it))[:RIGHT_ROWS]
    kept.sort(key=lambda it: (sum(citing[it]) / len(citing[it]), it))
    return kept, len(citing) - len(kept)


def _spots(items: list[Item], height: int) -> list[Spot]:
    labels = [_lines(item.title) for item in items]
    heights = list(map(_height, labels))
    stretch = height / (sum(heights) or 1)
    return [
        Spot(item, lines, round((end - own / 2) * stretch, 1))
        for item, lines, own, end in zip(items, labels, heights, accumulate(heights), strict=True)
    ]


def _height(lines: list[str]) -> int:
    return ROW_HEIGHT + LINE_HEIGHT * (len(lines) - 1)


def _lines(title: str) -> list[str]:
    """Broken between words where that can be done."""
    widths = (
        2 if unicodedata.east_asian_width(c) in "WF" else 1.3 if c.isupper() else 1 for c in title
    )
    fitting = sum(width <= LABEL_COLUMNS for width in accumulate(widths))
    if fitting == len(title):
        return [title]
    end = max((gap.end() for gap in re.finditer("[ _-]", title[:fitting])), default=0)
    end = end if end > fitting // 2 else fitting
    return [title[:end], *_lines(title[end:])]


def _curves(left: list[Spot], right: list[Spot], links: Counter[tuple[Item, Item]]) -> list[Curve]:
    spots = left + right
    curves = []
    for a, start in enumerate(left):
        for b, end in enumerate(spots[a + 1 :], a + 1):
            if not (links[start.item, end.item] or links[end.item, start.item]):
                continue
            cites = b >= len(left)
            bulge = min(ARC_X * 1.25, 14 + abs(end.y - start.y) * 0.3)
            x0, x1 = (LEFT_X, RIGHT_X) if cites else (ARC_X, ARC_X)
            bend = (x0 + x1) / 2 if cites else ARC_X - bulge
            path = f"M{x0} {start.y}C{bend:.0f} {start.y} {bend:.0f} {end.y} {x1} {end.y}"
            curves.append(Curve(path, (a, b), cites))
    return curves
