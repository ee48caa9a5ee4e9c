"""`rawiki eval`."""

from typing import Annotated

import typer
from msgspec.structs import asdict

from rawiki.cli.installation import needs_full_install
from rawiki.cli.invocation import Invocation
from rawiki.cli.layout import table
from rawiki.cli.terminal import dim
from rawiki.protocol.search import Mode


def eval_command(
    ctx: Invocation,
    folder: Annotated[
        str, typer.Argument(metavar="DIR", help="Holds corpus.jsonl, queries.jsonl and qrels/.")
    ],
    split: Annotated[str, typer.Option(metavar="NAME", help="The file in qrels/.")] = "test",
    mode: Annotated[Mode, typer.Option(help="As in `rawiki search`.")] = "hybrid",
    deep: Annotated[bool, typer.Option("--deep", help="As in `rawiki search`.")] = False,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Use only N queries.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Try this embedder instead of yours.")
    ] = None,
) -> None:
    """Measure ranking quality on a data set in BEIR layout."""
    ctx.require_person()
    with needs_full_install(ctx.command_path):
        from rawiki.evaluation import evaluate

        result = evaluate(
            folder,
            split=split,
            mode=mode,
            deep=deep,
            limit=limit,
            model=model,
            on_progress=ctx.progress.show,
        )
    rows = [
        (dim(name), f"{value:.4f}" if isinstance(value, float) else str(value))
        for name, value in asdict(result).items()
    ]
    ctx.report(result, table(rows))
