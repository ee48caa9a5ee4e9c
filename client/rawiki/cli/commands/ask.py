"""`rawiki ask`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from rawiki.cli.invocation import AnyBase, Invocation
from rawiki.cli.layout import paragraph
from rawiki.cli.phrases import place
from rawiki.cli.places import any_base, one_base
from rawiki.cli.terminal import Line, bold, cyan, dim, green, yellow
from rawiki.protocol.compile import Answer


def ask_command(
    ctx: Invocation,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", show_default=False)],
    kb: AnyBase = None,
    save: Annotated[bool, typer.Option("--save", help="File the answer as an article.")] = False,
) -> None:
    """Answer a question, with checked quotations."""
    base = one_base(ctx, kb) if save else any_base(ctx, kb)
    answer = ctx.client.ask(" ".join(question), kb=base, save=save)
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
    if answer.saved:
        yield ""
        yield [green("Saved "), answer.saved]
