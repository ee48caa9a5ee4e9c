"""`rawiki status`."""

from collections.abc import Iterator

from rawiki.cli.commands.bases import full_name
from rawiki.cli.invocation import AnyBase, Invocation
from rawiki.cli.layout import paragraph
from rawiki.cli.phrases import NO_BASES, count, moment
from rawiki.cli.places import any_base
from rawiki.cli.problems import fault_lines, file_lines
from rawiki.cli.progress import describe
from rawiki.cli.terminal import Line, Styled, bold, cyan, dim, green, red, yellow
from rawiki.protocol.daemon import BaseStatus, DaemonStatus, ModelState, Problem, TokenUsage
from rawiki.protocol.envelope import Progress


def status_command(ctx: Invocation, kb: AnyBase = None) -> None:
    """Show the daemon, its queue, and the files that failed."""
    status = ctx.client.status(any_base(ctx, kb))
    ctx.report(status, _lines(status, ctx.obj.bot))


def _label(text: str) -> Styled:
    return dim(f"  {text:<10}")


def _lines(status: DaemonStatus, caller: str | None) -> Iterator[Line]:
    state = yellow("paused") if status.paused else green("running")
    since = dim(f"  pid {status.pid}, since {moment(status.started)}")
    yield [bold(f"rawiki {status.version}"), " ", state, since]
    yield from map(_model_line, status.models)
    if status.usage:
        yield [_label("tokens"), _usage(status.usage)]
    yield from _activity([p for p in status.progress if p.kb is None], status.problems)
    if not status.bases:
        yield from ("", NO_BASES)
    for base in status.bases:
        yield ""
        yield from _base_lines(base, caller)


def _model_line(model: ModelState) -> Line:
    state = {"ready": green, "failed": red, "off": dim, "unloaded": dim}.get(model.state, yellow)
    name = f"  {model.name}" if model.name else ""
    detail = (f" ({model.runtime})" if model.runtime else "") + (
        f": {' '.join(model.message.split())}" if model.message else ""
    )
    return [_label(model.role), state(model.state), name, dim(detail)]


def _usage(usage: TokenUsage) -> str:
    budget = f" of {usage.budget:,}" if usage.budget else ""
    return f"{usage.input_tokens + usage.output_tokens:,}{budget} today ({usage.model})"


def _activity(progress: list[Progress], problems: list[Problem]) -> Iterator[Line]:
    for work in progress:
        yield from paragraph(describe(work), _label("now"))
    for problem in problems:
        yield from fault_lines(red(f"  {'problem':<10}"), problem.message, problem.remedy)


def _base_lines(status: BaseStatus, caller: str | None) -> Iterator[Line]:
    base, queue, nightly = status.base, status.queue, status.nightly
    state = red(" offline") if not status.online else yellow(" paused" if status.paused else "")
    yield [bold(full_name(base, caller)), state, "  ", cyan(base.root)]
    held = (
        count(base.docs, "source"),
        count(base.chunks, "chunk"),
        count(base.articles, "article"),
    )
    yield [_label("holds"), ", ".join(held)]
    waiting = {
        "to learn": queue.learn,
        "waiting for `rawiki learn`": 0 if queue.learn else status.unlearned,
        "to compile": queue.compile,
        "to embed": queue.embed,
        "parked": queue.parked,
    }
    queued = ", ".join(f"{number:,} {what}" for what, number in waiting.items() if number)
    yield [_label("queue"), queued or "empty"]
    manual = "" if base.auto_learn else " (auto_learn is off)"
    yield [_label("learned"), moment(base.last_learn), dim(manual)]
    yield [_label("compile"), f"{base.compile}, {base.compiler} compiler"]
    nights = [f"next {moment(nightly.next_run)}"] if nightly.next_run else []
    if nightly.last_run:
        nights.append(f"last {moment(nightly.last_run)}: {nightly.last_result}")
    if nights:
        yield from paragraph("; ".join(nights), _label("nightly"))
    yield from _activity(status.progress, status.problems)
    yield from file_lines(red("failed"), status.failed, status.failed_total)
    yield from file_lines(yellow("pending"), status.pending, status.pending_total)
    yield from file_lines(yellow("check"), status.guessed, status.guessed_total)
    yield from file_lines(dim("skipped"), status.skipped, status.skipped_total)
