"""`rawiki compile`, `write`, `lint` and `log`."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Annotated

import typer

from rawiki.cli.commands.curation import article_of
from rawiki.cli.invocation import AnyBase, Invocation, OneBase
from rawiki.cli.layout import paragraph
from rawiki.cli.phrases import NO_BASES, count, place
from rawiki.cli.places import any_base, base_and_path, one_base
from rawiki.cli.problems import file_lines
from rawiki.cli.terminal import Line, bold, cyan, dim, green, yellow
from rawiki.protocol.bases import CompilerName
from rawiki.protocol.compile import Compiled, CompileResult, Cost
from rawiki.protocol.curation import History
from rawiki.protocol.wiki import Finding, LogPage

_SOURCES_NAMED = 40  # `rawiki log` has the rest
_TRIAGED = ("added", "revised", "redo")


def compile_command(
    ctx: Invocation,
    path: Annotated[
        str | None, typer.Argument(metavar="PATH", help="Only this source or folder.")
    ] = None,
    kb: AnyBase = None,
    redo: Annotated[
        bool, typer.Option("--redo", help="Compile afresh what is compiled already.")
    ] = False,
    compiler: Annotated[
        CompilerName | None, typer.Option(help="Use this compiler, not the base's own.")
    ] = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Accept that many sources have vanished at once.")
    ] = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only tell what compiler=writer would cost.")
    ] = False,
) -> None:
    """Write what is pending into the wiki, now."""
    if estimate:
        if path or redo or compiler not in (None, "writer"):
            ctx.fail("--estimate is of all that is due, with the writer compiler.")
        costs = ctx.client.estimate(any_base(ctx, kb))
        ctx.report(costs, map(_cost_line, costs.bases))
        return
    kb, path = base_and_path(ctx, path, kb) if path else (any_base(ctx, kb), None)
    result = ctx.client.compile(kb, path or None, redo=redo, compiler=compiler, confirm=confirm)
    unfinished = any(base.pending or base.held for base in result.bases)
    ctx.report(result, _compile_lines(result), failed=unfinished)


def _cost_line(cost: Cost) -> Line:
    work = f": {count(cost.articles, 'article')} in {count(cost.calls, 'call')}"
    tokens = f", about {cost.input_tokens:,} tokens in and at most {cost.output_tokens:,} out."
    return [bold(cost.kb), work, tokens, dim(" A short call for mends may follow each.")]


def _compile_lines(result: CompileResult) -> Iterator[Line]:
    if not result.bases:
        yield NO_BASES
    for base in result.bases:
        triaged = [source for source in base.compiled if source.change in _TRIAGED]
        verdicts = Counter(v for source in triaged for v in source.verdicts)
        tally = ", ".join(f"{number:,} {verdict}" for verdict, number in verdicts.items())
        followed = Counter(one.change for one in base.compiled if one.change not in _TRIAGED)
        parts = [f"{count(len(triaged), 'source')} compiled"] if triaged or not followed else []
        parts += (f"{count(number, 'source')} {change}" for change, number in followed.items())
        summary = ", ".join(parts)
        if not (base.compiled or base.pending or base.held):
            summary = "nothing is pending"
        yield [bold(base.kb), ": ", summary, dim(f"  ({tally})" if tally else "")]
        yield from map(_compiled_line, base.compiled[:_SOURCES_NAMED])
        if (more := len(base.compiled) - _SOURCES_NAMED) > 0:
            yield dim(f"  … and {more:,} more. `rawiki log` has them all.")
        yield from file_lines(yellow("pending"), base.pending)
        if base.held:
            yield from paragraph(base.held, yellow("  held "))


def _compiled_line(source: Compiled) -> Line:
    colour = yellow if "disputed" in source.verdicts else green if source.articles else dim
    verdicts = ", ".join(source.verdicts) if source.change in _TRIAGED else ""
    label = colour((verdicts or source.change).ljust(17))
    articles = ", ".join(source.articles)
    return ["  ", label, source.path, dim(" → " if articles else ""), cyan(articles)]


def write_command(
    ctx: Invocation,
    subject: Annotated[list[str], typer.Argument(metavar="SUBJECT", help="Its name or an alias.")],
    kb: OneBase = None,
) -> None:
    """Make or refresh a subject's article, now. Exits with 1 if the sources hold too little."""
    result = ctx.client.write(name := " ".join(subject), one_base(ctx, kb))
    lines: list[Line] = [f"The compiled sources hold too little on “{name}” for an article."]
    if result.absolute_path:
        cited = dim(f"cites {count(result.sources, 'source')}")
        lines = [[bold(result.title), "  ", cited], cyan(result.absolute_path)]
    ctx.report(result, lines, failed=result.path is None)


def lint_command(
    ctx: Invocation,
    kb: AnyBase = None,
    fix: Annotated[bool, typer.Option("--fix", help="Mend what is safe to mend.")] = False,
    prune: Annotated[
        bool,
        typer.Option("--prune", help="Remove rawiki's own outdated claims, and emptied articles."),
    ] = False,
    model: Annotated[
        bool, typer.Option("--model", help="Add the language model's review.")
    ] = False,
) -> None:
    """Check quotations, links and the index. Exits with 1 if findings remain."""
    result = ctx.client.lint(any_base(ctx, kb), fix=fix, prune=prune, model=model)
    ctx.note_degraded(result.degraded)
    remain = not all(finding.fixed for finding in result.findings)
    ctx.report(result, _lint_lines(result.findings), failed=remain)


def _lint_lines(findings: list[Finding]) -> Iterator[Line]:
    for finding in findings:
        where = cyan(place(finding.absolute_path or finding.path, finding.line))
        rule = green(f"fixed {finding.rule}") if finding.fixed else yellow(finding.rule)
        yield [where, ": ", rule, ": ", " ".join(finding.message.split())]
    remaining = [finding for finding in findings if not finding.fixed]
    summary = count(len(remaining), "finding") if remaining else "No findings"
    if fixed := len(findings) - len(remaining):
        summary += f" left, {fixed:,} fixed"
    fixable = sum(bool(finding.fix) for finding in remaining)
    hint = f" `rawiki lint --fix` mends {fixable:,}." if fixable else ""
    yield [(bold if remaining else green)(summary + "."), dim(hint)]


def log_command(
    ctx: Invocation,
    kb: OneBase = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", metavar="N", min=1, max=5000, help="How many entries.")
    ] = 20,
    skip: Annotated[int, typer.Option(metavar="N", min=0, help="Skip the newest N.")] = 0,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="DAY", help="Tell by article what changed since 2026-03-02, or in 7d."
        ),
    ] = None,
    article: Annotated[
        str | None, typer.Option(metavar="PATH", help="Tell what changed in this article.")
    ] = None,
) -> None:
    """Read the wiki's log, newest first."""
    if since or article:
        kb, path = article_of(ctx, article, kb) if article else (one_base(ctx, kb), None)
        history = ctx.client.changes(since or date.min.isoformat(), kb, path)
        ctx.report(history, _history_lines(history))
        return
    page = ctx.client.log(one_base(ctx, kb), limit=limit, offset=skip)
    ctx.report(page, _log_lines(page, skip))


def _history_lines(history: History) -> Iterator[Line]:
    if not history.articles:
        yield f"Nothing has changed in {history.kb} since {history.since}."
    for article in history.articles:
        yield [bold(article.title), "  ", (cyan if article.exists else dim)(article.path)]
        for change in article.changes:
            source = f" ({change.source})" if change.source else ""
            yield from paragraph(change.text + source, dim(f"  {change.date} "))


def _log_lines(page: LogPage, skipped: int) -> Iterator[Line]:
    if not page.total:
        yield f"The log of {page.kb} is empty."
    for entry in page.entries:
        yield [dim(entry.date), " ", cyan(entry.operation), " ", bold(entry.title)]
        for detail in entry.details:
            yield from paragraph(detail.removeprefix("- "), "  ")
    if (older := page.total - skipped - len(page.entries)) > 0:
        yield dim(f"… and {older:,} older. --limit N shows more.")
