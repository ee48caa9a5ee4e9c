"""`rawiki ask`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

import typer

from rawiki.cli.filters import Excluded, Only, Paths, Phrases, Since, Speakers, Tags, Until, scope
from rawiki.cli.invocation import AnyBase, Invocation
from rawiki.cli.layout import paragraph
from rawiki.cli.phrases import place
from rawiki.cli.places import one_base
from rawiki.cli.terminal import Line, bold, cyan, dim, green, is_terminal, warn, yellow
from rawiki.protocol.compile import Answer

_REMEMBERED = 10


def ask_command(
    ctx: Invocation,
    question: Annotated[
        list[str] | None, typer.Argument(metavar="[QUESTION]", show_default=False)
    ] = None,
    kb: AnyBase = None,
    save: Annotated[bool, typer.Option("--save", help="File the answer as an article.")] = False,
    only: Only = None,
    path: Paths = None,
    tag: Tags = None,
    since: Since = None,
    until: Until = None,
    phrase: Phrases = None,
    exclude: Excluded = None,
    speaker: Speakers = None,
    earlier: Annotated[
        list[str] | None,
        typer.Option(metavar="QUESTION", help="A question before this one. May repeat."),
    ] = None,
) -> None:
    """Answer a question, with checked quotations. With none, start a conversation."""
    base, paths = scope(ctx, kb, path or [])
    before = earlier or []
    for one in [" ".join(question)] if question else _typed(ctx):
        answer = ctx.client.ask(
            one,
            kb=one_base(ctx, base) if save else base,
            save=save,
            only=only,
            paths=paths,
            tags=tag or [],
            since=since,
            until=until,
            phrases=phrase or [],
            exclude=exclude or [],
            speakers=speaker or [],
            earlier=before,
        )
        ctx.note_degraded(answer.degraded)
        ctx.report(answer, _lines(answer))
        before = [*before[-_REMEMBERED:], one]


def _typed(ctx: Invocation) -> Iterator[str]:
    """Each line of the input, until it ends or, at a terminal, until an empty one."""
    if not is_terminal(sys.stdin):
        if not (lines := [line for line in sys.stdin if line.strip()]):
            ctx.fail("Give a question.")
        yield from lines
        return
    import readline  # noqa: F401  It gives `input` its editing keys.

    warn(dim("Ask a question, and then follow it up. An empty line ends the conversation."))
    with suppress(EOFError):
        while line := input("\n> ").strip():
            yield line


def _lines(answer: Answer) -> Iterator[Line]:
    for line in answer.answer.splitlines():
        words = line.lstrip().removeprefix("- ")
        yield from paragraph(words, line[: len(line) - len(words)])
    if answer.citations:
        yield ""
    for cited in answer.citations:
        label = f"[{cited.number}] "
        where = cyan(place(cited.absolute_path, cited.line, cited.page))
        yield [bold(label), where, yellow(" disputed" if cited.disputed else "")]
        yield from paragraph(dim(f'"{cited.quote}"'), " " * len(label))
    if answer.closest:
        yield from ("", bold("The closest passages:"))
    for hit in answer.closest:
        yield ["- ", cyan(place(hit.absolute_path, hit.line, hit.page))]
        yield from paragraph(dim(hit.excerpt), "  ")
    if answer.saved:
        yield ""
        yield [green("Saved "), answer.saved]
