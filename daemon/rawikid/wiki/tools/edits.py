"""Turning a model's editing calls into the editor's edits."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from rawikid.text.numbers import numbers_in
from rawikid.text.scripts import UNSPACED
from rawikid.text.words import is_unspaced
from rawikid.wiki.article.article import ClaimBlock
from rawikid.wiki.check.claims import cited
from rawikid.wiki.check.quotations import Proposal, Quote
from rawikid.wiki.editor import naming, waiting_links
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal
from rawikid.wiki.tools import calls

# Enough to mend in one go. Reasons for more would crowd the prompt.
_MOST_REASONS = 6
_REASON_CHARS = 700
_LAID_OUT = re.compile(r"\n[ \t]*(?:[-*+] |\d{1,3}[.)] |\|.*\|)")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def _quotes(quotes: calls.Quotations) -> tuple[Quote, ...]:
    return tuple(Quote(q) if isinstance(q, str) else Quote(q.text, q.source) for q in quotes)


def statement(text: str, quotes: calls.Quotations, heading: str = "") -> Proposal:
    if _LAID_OUT.search(text.strip()):
        raise Refusal(
            "invalid",
            "A claim is one paragraph. Give each item of a list as a claim with the form bullet "
            "or step, and a table as one claim for each row.",
        )
    return Proposal(text, _quotes(quotes), heading.lstrip("# "), links=True)


def edit(editor: Editor, call: calls.Edit) -> str:
    """What was done. Raises `Refusal` if any of it was not."""
    match call:
        case calls.CreateArticle():
            return _create(editor, call)
        case calls.AddClaims():
            path = editor.read(call.path).path

            def add(statements: list[Proposal]) -> str:
                return f"Added as {', '.join(editor.add(path, statements))}."

            return _write_sound(editor, path, call.claims, add)
        case calls.ReviseClaim():
            old = editor.read(call.path).claim(call.id)
            new = statement(call.text, call.quotes, old.heading)
            new = new if call.replace else _keeping_others(editor, old, new)
            id = editor.revise(call.path, call.id, new)
            return f"Revised. Its id is now {id}.{_doubt(editor, call.path, new)}"
        case calls.DisputeClaim():
            side = editor.dispute(call.path, call.id, new := statement(call.text, call.quotes))
            doubt = _doubt(editor, call.path, new)
            return f"Both sides now stand. The new one has the id {side}.{doubt}"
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


def _doubt(editor: Editor, path: str, written: Proposal) -> str:
    support = editor.check(written, path)
    return "" if support.stands else f" It is marked as unverified. {support.reason}"


def _create(editor: Editor, call: calls.CreateArticle) -> str:
    if namesakes := editor.titled(call.title):
        path = namesakes[0].path
        raise Refusal(
            "exists",
            f"{path} has that title. Read it, and use add_claims. If your subject is another "
            "thing of the same name, say which in the title.",
            path,
        )
    current = editor.sources.current
    topic = call.topic or (naming.topic_for(current.path) if current else naming.DEFAULT_TOPIC)

    def create(statements: list[Proposal]) -> str:
        _check_language(statements)
        path = editor.create(call.title, topic, statements)
        waiting_links.link_waiting(editor, path)
        return f"Created {path}, with {', '.join(claim.id for claim in editor.read(path).claims)}."

    return _write_sound(editor, "", call.claims, create)


def _check_language(statements: list[Proposal]) -> None:
    """Catches the usual slip: an English article from a Chinese or Japanese source."""
    quoted = " ".join(quote.text for each in statements for quote in each.quotes)
    if is_unspaced(quoted) and not any(_UNSPACED.search(each.text) for each in statements):
        raise Refusal("language", "Write a new article in the language of its source.")


def _write_sound(
    editor: Editor,
    path: str,
    claims: Sequence[calls.NewClaim],
    write: Callable[[list[Proposal]], str],
) -> str:
    """One bad claim does not cost the model the good ones beside it."""
    if not claims:
        raise Refusal("no_citation", "Give at least one claim.")
    sound, refusals = [], []
    doubts: dict[str, list[str]] = {}
    for number, claim in enumerate(claims, 1):
        try:
            proposed = statement(claim.text, claim.quotes, claim.heading)
            proposed = replace(proposed, item="" if claim.form == "paragraph" else claim.form)
            if not (support := editor.check(proposed, path)).stands:
                doubts.setdefault(support.reason, []).append(str(number))
            sound.append(proposed)
        except Refusal as refusal:
            refusals.append((number, refusal))
    done = write(sound) if sound else "Nothing was written."
    for place, (reason, doubted) in enumerate(doubts.items()):
        done += f"\nMarked as unverified: claim {', '.join(doubted)}."
        done += f" {reason}" if place < _MOST_REASONS else ""
    if not refusals:
        return done
    numbers = ", ".join(str(number) for number, _ in refusals)
    reasons = [f"Claim {n}: {why.message[:_REASON_CHARS]}" for n, why in refusals[:_MOST_REASONS]]
    if sound:
        done += f"\nLeft out: claim {numbers}. Mend and send only those, with add_claims."
    raise Refusal(refusals[0][1].code, "\n".join([done, *reasons]))


def _keeping_others(editor: Editor, old: ClaimBlock, new: Proposal) -> Proposal:
    """A revision may add to what other sources say, and never overrule them in silence."""
    current = editor.sources.current
    given = {quote.path for quote in new.quotes} | {current.path if current else ""}
    others = [
        Quote(citation.quote, citation.path)
        for citation in old.citations
        if citation.path not in given and _stands(editor, Quote(citation.quote, citation.path))
    ]
    theirs = {number for quote in others for number in numbers_in(quote.text)}
    if dropped := sorted((numbers_in(old.text) & theirs) - numbers_in(new.text)):
        raise Refusal(
            "overruled",
            f"{others[0].path} gives {', '.join(dropped)}, which your text drops. Keep it. If "
            "this source disagrees, use dispute_claim; if it says that this has changed, use "
            "mark_outdated. To write the claim anew without it, set replace.",
        )
    quotes = tuple(dict.fromkeys([*others, *new.quotes])) if new.quotes else ()
    return Proposal(new.text, quotes, old.heading, links=True)


def _stands(editor: Editor, quote: Quote) -> bool:
    try:
        cited(quote, editor.sources)
    except Refusal:
        return False
    return True
