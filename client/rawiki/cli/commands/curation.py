"""The commands by which a person decides about claims, subjects, articles and sources."""

import os
from collections.abc import Iterator
from typing import Annotated

import typer

from rawiki.cli.invocation import Invocation, OneBase
from rawiki.cli.layout import paragraph
from rawiki.cli.places import base_and_path, find, one_base
from rawiki.cli.terminal import Line, cyan, dim, yellow
from rawiki.protocol.curation import Decided, DecisionList, Revisions

_MOST_CHANGES = 8

Article = Annotated[str, typer.Argument(metavar="ARTICLE", help="Its path or its title.")]
Claim = Annotated[
    str, typer.Argument(metavar="CLAIM", help="Its line in the article, or some of its words.")
]
Pattern = Annotated[
    str, typer.Argument(metavar="PATTERN", help="A source, a folder, or a gitignore pattern.")
]


def article_of(ctx: Invocation, typed: str, kb: str | None) -> tuple[str | None, str]:
    is_path = typed.lower().endswith(".md")
    return base_and_path(ctx, typed, kb) if is_path else (one_base(ctx, kb), typed)


def _sources(ctx: Invocation, typed: str, kb: str | None) -> tuple[str | None, str]:
    found = find(ctx, typed, kb) if os.path.lexists(typed) else None
    return found if found and found[1] else (one_base(ctx, kb), typed)


def _report(ctx: Invocation, decided: Decided) -> None:
    lines: list[Line] = [*paragraph(decided.message, "")]
    lines += (line for note in decided.notes for line in paragraph(note, yellow("note: ")))
    lines += (dim(f"`rawiki undo {one.id}` takes it back.") for one in decided.decisions)
    ctx.report(decided, lines)


def settle_command(
    ctx: Invocation,
    article: Article,
    claim: Claim,
    kb: OneBase = None,
    both: Annotated[bool, typer.Option("--both", help="All its sides are true.")] = False,
) -> None:
    """End a dispute in favour of one side."""
    kb, path = article_of(ctx, article, kb)
    _report(ctx, ctx.client.settle(path, claim, kb, both))


def reject_command(ctx: Invocation, article: Article, claim: Claim, kb: OneBase = None) -> None:
    """Take a claim out of the wiki and out of answers."""
    kb, path = article_of(ctx, article, kb)
    _report(ctx, ctx.client.reject(path, claim, kb))


def confirm_command(ctx: Invocation, article: Article, claim: Claim, kb: OneBase = None) -> None:
    """Vouch for an unverified claim."""
    kb, path = article_of(ctx, article, kb)
    _report(ctx, ctx.client.confirm(path, claim, kb))


def dismiss_command(
    ctx: Invocation,
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="What is no subject.")],
    kb: OneBase = None,
) -> None:
    """Say of each name that it is no subject, and gets no article."""
    kb = one_base(ctx, kb)
    listed = ctx.client.list_articles(kb).articles if len(name) > 1 else []
    known = {one.casefold() for article in listed for one in (article.title, *article.aliases)}
    # Words that were typed without quotes, and together name an article, are one name.
    names = [whole] if (whole := " ".join(name)).casefold() in known else name
    done = [ctx.client.dismiss(one, kb) for one in names]
    _report(
        ctx,
        Decided(
            done[0].kb,
            " ".join(one.message for one in done),
            [decision for one in done for decision in one.decisions],
            [path for one in done for path in one.articles],
            notes=[note for one in done for note in one.notes],
        ),
    )


def alias_command(
    ctx: Invocation,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The name to keep.")],
    other: Annotated[str, typer.Argument(metavar="OTHER", help="Another name for the same.")],
    kb: OneBase = None,
) -> None:
    """Say that two names are one subject."""
    _report(ctx, ctx.client.alias(name, other, one_base(ctx, kb)))


def merge_command(
    ctx: Invocation,
    article: Article,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The article that stays.")],
    kb: OneBase = None,
) -> None:
    """Move all of an article into another."""
    kb, path = article_of(ctx, article, kb)
    _report(ctx, ctx.client.merge(path, article_of(ctx, into, kb)[1], kb))


def rename_command(
    ctx: Invocation,
    article: Article,
    title: Annotated[str, typer.Argument(metavar="TITLE", help="Its new title.")] = "",
    kb: OneBase = None,
    topic: Annotated[str, typer.Option(metavar="NAME", help="Move it to this folder.")] = "",
) -> None:
    """Give an article another title or folder. Links follow it."""
    kb, path = article_of(ctx, article, kb)
    _report(ctx, ctx.client.rename(path, title, kb, topic))


def delete_command(
    ctx: Invocation,
    article: Article,
    kb: OneBase = None,
    force: Annotated[
        bool, typer.Option("--force", help="Trash it even if a person has written in it.")
    ] = False,
) -> None:
    """Delete an article, so that it is not written again."""
    kb, path = article_of(ctx, article, kb)
    _report(ctx, ctx.client.delete(path, kb, force))


def tidy_command(ctx: Invocation, kb: OneBase = None) -> None:
    """Remove the articles that lint calls unplanned."""
    _report(ctx, ctx.client.tidy(one_base(ctx, kb)))


def exclude_command(ctx: Invocation, pattern: Pattern, kb: OneBase = None) -> None:
    """Keep sources searchable, but out of the wiki."""
    kb, pattern = _sources(ctx, pattern, kb)
    _report(ctx, ctx.client.exclude(pattern, kb))


def purge_command(ctx: Invocation, pattern: Pattern, kb: OneBase = None) -> None:
    """Exclude sources, and erase their words from the wiki and its log."""
    kb, pattern = _sources(ctx, pattern, kb)
    _report(ctx, ctx.client.purge(pattern, kb))


def decisions_command(ctx: Invocation, kb: OneBase = None) -> None:
    """List what has been decided."""
    result = ctx.client.list_decisions(one_base(ctx, kb))
    ctx.report(result, _decision_lines(result))


def _decision_lines(result: DecisionList) -> Iterator[Line]:
    if not result.decisions:
        yield f"Nothing has been decided in {result.kb}."
    for one in result.decisions:
        yield [cyan(one.id), " ", dim(f"{one.date} {one.article or ''}".strip())]
        yield from paragraph(one.text, "  ")
        if one.guessed:
            yield yellow("  Guessed from a save that lacked it. Undo it if you did not mean that.")


def history_command(ctx: Invocation, article: Article, kb: OneBase = None) -> None:
    """List an article's revisions, with what changed in each."""
    kb, path = article_of(ctx, article, kb)
    result = ctx.client.history(path, kb)
    ctx.report(result, _revision_lines(result))


def _revision_lines(result: Revisions) -> Iterator[Line]:
    for one in result.revisions:
        yield [cyan(one.id), " ", dim(one.time[:16].replace("T", " ")), " ", one.why]
        for change in one.changes[:_MOST_CHANGES]:
            yield from paragraph(change.text or result.path, f"  {change.kind}: ")
        if (more := len(one.changes) - _MOST_CHANGES) > 0:
            yield dim(f"  and {more} more")


def restore_command(
    ctx: Invocation,
    article: Article,
    revision: Annotated[
        str, typer.Argument(metavar="ID", help="As `rawiki history` lists it. Default: the last.")
    ] = "",
    kb: OneBase = None,
) -> None:
    """Bring back an earlier revision of an article, also of a deleted one."""
    kb, path = article_of(ctx, article, kb)
    _report(ctx, ctx.client.restore(path, revision, kb))


def undo_command(
    ctx: Invocation,
    id: Annotated[str, typer.Argument(metavar="ID", help="As `rawiki decisions` lists it.")],
    kb: OneBase = None,
) -> None:
    """Take a decision back."""
    _report(ctx, ctx.client.undo(id, one_base(ctx, kb)))
