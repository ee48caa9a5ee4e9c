"""`rawiki ask`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from rawiki.cli.filters import Excluded, Only, Paths, Phrases, Since, Tags, Until, scope
from rawiki.cli.invocation import AnyBase, Invocation
from rawiki.cli.layout import paragraph
from rawiki.cli.phrases import place
from rawiki.cli.places import one_base
from rawiki.cli.terminal import Line, bold, cyan, dim, green, yellow
from rawiki.protocol.compile import Answer


def ask_command(
    ctx: Invocation,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", show_default=False)],
    kb: AnyBase = None,
    save: Annotated[bool, typer.Option("--save", help="File the answer as an article.")] = False,
    only: Only = None,
    path: Paths = None,
    tag: Tags = None,
    since: Since = None,
    until: Until = None,
    phrase: Phrases = None,
    exclude: Excluded = None,
) -> None:
    """Answer a question, with checked quotations."""
    base, paths = scope(ctx, kb, path or [])
    answer = ctx.client.ask(
        " ".join(question),
        kb=one_base(ctx, base) if save else base,
        save=save,
        only=only,
        paths=paths,
        tags=tag or [],
        since=since,
        until=until,
        phrases=phrase or [],
        exclude=exclude or [],
    )
    ctx.note_degraded(answer.degraded)
    ctx.report(answer, _lines(answer))


def _lines(answer: Answer) -> Iterator[Line]:
    for line in answer.answer.splitlines():
        yield from paragraph(line.removeprefix("- "), "- " if line.startswith("- ") else "")
    if answer.citations:
        yield ""
    for cited in answer.citations:
        label = f"[{cited.number}] "
        where = cyan(place(cited.absolute_path, cited.line, cited.page))
        yield [bold(label), where, yellow(" disputed" if cited.disputed else "")]
        yield from paragraph(dim(f'"{cited.quote}"'), " " * len(label))
    if answer.closest:
        yield from ("", bold("The closest passages, which do not answer it:"))
    for hit in answer.closest:
        yield ["- ", cyan(place(hit.absolute_path, hit.line, hit.page))]
        yield from paragraph(dim(hit.excerpt), "  ")
    if answer.saved:
        yield ""
        yield [green("Saved "), answer.saved]
