"""Filing an answer as an article, through the editor and its checks."""

from rawiki.errors import Conflict, Unavailable
from rawikid.answer.points import Point, in_chinese
from rawikid.bases.layout import is_article
from rawikid.wiki.check.quotations import Proposal, Quote
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.wiki import Wiki

_TOPIC = {False: "answers", True: "问答"}
_TITLE_CHARS = 120


def save_answer(wiki: Wiki, question: str, points: list[Point]) -> str:
    """The article's path. Saving the same question again adds only what is new."""
    title = " ".join(question.split())
    title = title if len(title) <= _TITLE_CHARS else title[: _TITLE_CHARS - 1] + "…"
    try:
        with wiki.editing("query", title) as editor:
            return _file(editor, title, points)
    except Refusal as refusal:
        raise Conflict(f"The answer was not saved. {refusal}") from None
    except PutOff as put_off:
        raise Unavailable(f"The answer was not saved. {put_off}") from None


def _file(editor: Editor, title: str, points: list[Point]) -> str:
    path = last = None
    for point in points:
        statement = _statement(editor, point)
        if statement is None:
            last = last if point.objects else None
        elif path and last and point.objects:
            editor.dispute(path, last, statement)
        else:
            path = path or _article(editor, title, statement)
            (last,) = editor.add(path, [statement])
    if path is None:
        raise Refusal("no_citation", "None of it rests on a source of this base.")
    return path


def _article(editor: Editor, title: str, first: Proposal) -> str:
    try:
        return editor.create(title, _TOPIC[in_chinese(title)], [first])
    except Refusal as refusal:
        if refusal.code == "exists" and refusal.path:
            return refusal.path
        raise


def _statement(editor: Editor, point: Point) -> Proposal | None:
    cited = [one.evidence for one in point.cited if not is_article(one.evidence.path)]
    quotes = tuple(Quote(one.quote, one.path, one.offset) for one in cited)
    if not quotes:
        return None
    # A row of a table is worded with its column names, whose numbers the row itself lacks.
    for text in (point.text, " ".join(one.quote for one in cited)):
        try:
            editor.check(statement := Proposal(" ".join(text.split()), quotes))
        except Refusal:
            continue
        return statement
    return None
