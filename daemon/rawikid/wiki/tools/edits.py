"""Turning a model's editing calls into the editor's edits."""

import re
from collections.abc import Callable, Sequence

from rawikid.text.lexicon import UNSPACED
from rawikid.text.numbers import numbers_in
from rawikid.text.wording import is_unspaced
from rawikid.wiki.editor.checks import cited
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.quotations import Quote, Statement
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format.article import Claim
from rawikid.wiki.tools import calls

# Enough to mend in one go. Reasons for more would crowd the prompt.
_MOST_REASONS = 6
_REASON_CHARS = 700
_UNSPACED = re.compile(f"[{UNSPACED}]")


def statement(text: str, quotes: calls.Quotations, heading: str = "") -> Statement:
    given = (Quote(one) if isinstance(one, str) else Quote(one.text, one.source) for one in quotes)
    return Statement(text, tuple(given), heading.lstrip("# "), links=True)


def edit(compilation: Compilation, call: calls.Edit) -> str:
    """What was done. Raises `Refusal` if any of it was not."""
    editor = compilation.editor
    match call:
        case calls.CreateArticle():
            return _create(compilation, call)
        case calls.AddClaims():
            editor.read(call.path)

            def add(statements: list[Statement]) -> str:
                return f"Added as {', '.join(editor.add(call.path, statements))}."

            return _write_sound(editor, call.claims, add)
        case calls.ReviseClaim():
            old = editor.read(call.path).claim(call.id)
            new = _keeping_others(compilation, old, statement(call.text, call.quotes))
            return f"Revised. Its id is now {editor.revise(call.path, call.id, new)}."
        case calls.DisputeClaim():
            side = editor.dispute(call.path, call.id, statement(call.text, call.quotes))
            return f"Both sides now stand. The new one has the id {side}."
        case calls.MarkOutdated():
            editor.mark_outdated(call.path, call.id, statement(call.text, call.quotes))
            return "Marked as outdated."
        case calls.RemoveClaim():
            editor.withdraw(call.path, call.id)
            return "Removed."
        case calls.LinkArticles():
            editor.link(call.path, call.other)
            return "Linked."
        case calls.SplitArticle():
            return f"Moved to {editor.split(call.path, call.ids, call.title)}."


def _create(compilation: Compilation, call: calls.CreateArticle) -> str:
    editor = compilation.editor
    if namesakes := editor.titled(call.title):
        path = namesakes[0].path
        raise Refusal(
            "exists",
            f"{path} has that title. Read it, and use add_claims. If your subject is another "
            "thing of the same name, say which in the title.",
            path,
        )

    def create(statements: list[Statement]) -> str:
        _check_language(statements)
        path = editor.create(call.title, call.topic or compilation.topic, statements)
        return f"Created {path}, with {', '.join(claim.id for claim in editor.read(path).claims)}."

    return _write_sound(editor, call.claims, create)


def _check_language(statements: list[Statement]) -> None:
    """Catches the usual slip: an English article from a Chinese or Japanese source."""
    quoted = " ".join(quote.text for each in statements for quote in each.quotes)
    if is_unspaced(quoted) and not any(_UNSPACED.search(each.text) for each in statements):
        raise Refusal("language", "Write a new article in the language of its source.")


def _write_sound(
    editor: Editor, claims: Sequence[calls.NewClaim], write: Callable[[list[Statement]], str]
) -> str:
    """One bad claim does not cost the model the good ones beside it."""
    if not claims:
        raise Refusal("no_citation", "Give at least one claim.")
    sound, refusals = [], []
    for number, claim in enumerate(claims, 1):
        proposed = statement(claim.text, claim.quotes, claim.heading)
        try:
            editor.check(proposed)
            sound.append(proposed)
        except Refusal as refusal:
            refusals.append((number, refusal))
    done = write(sound) if sound else "Nothing was written."
    if not refusals:
        return done
    numbers = ", ".join(str(number) for number, _ in refusals)
    reasons = [f"Claim {n}: {why.message[:_REASON_CHARS]}" for n, why in refusals[:_MOST_REASONS]]
    if sound:
        done += f" Left out: claim {numbers}. Mend and send only those, with add_claims."
    raise Refusal(refusals[0][1].code, "\n".join([done, *reasons]))


def _keeping_others(compilation: Compilation, old: Claim, new: Statement) -> Statement:
    """A revision may add to what other sources say, and never overrule them in silence."""
    others = [
        Quote(citation.quote, citation.path)
        for citation in old.citations
        if citation.path != compilation.source.path
        and _stands(compilation.editor, Quote(citation.quote, citation.path))
    ]
    theirs = {number for quote in others for number in numbers_in(quote.text)}
    if dropped := sorted((numbers_in(old.text) & theirs) - numbers_in(new.text)):
        raise Refusal(
            "overruled",
            f"{others[0].path} gives {', '.join(dropped)}, which your text drops. Keep it. If "
            "this source disagrees, use dispute_claim; if it says that this has changed, use "
            "mark_outdated.",
        )
    quotes = tuple(dict.fromkeys([*others, *new.quotes])) if new.quotes else ()
    return Statement(new.text, quotes, old.heading, links=True)


def _stands(editor: Editor, quote: Quote) -> bool:
    try:
        cited(quote, editor.sources)
    except Refusal:
        return False
    return True
