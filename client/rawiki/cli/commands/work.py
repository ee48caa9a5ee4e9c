"""`rawiki wait`, `pause`, `resume` and `events`."""

from datetime import datetime

from rawiki.cli.invocation import AnyBase, Invocation
from rawiki.cli.places import any_base
from rawiki.cli.progress import describe
from rawiki.cli.terminal import Line, bold, cyan, dim, green, red
from rawiki.protocol.events import Event


def wait_command(ctx: Invocation, kb: AnyBase = None) -> None:
    """Return when all due work is done, vectors included."""
    done = ctx.client.wait(any_base(ctx, kb))
    ctx.report(done, [done.message or "Nothing more is due."])


def pause_command(ctx: Invocation, kb: AnyBase = None) -> None:
    """Hold background work. What you ask for still runs."""
    ctx.report_done(ctx.client.pause(any_base(ctx, kb)))


def resume_command(ctx: Invocation, kb: AnyBase = None) -> None:
    """Release background work."""
    ctx.report_done(ctx.client.resume(any_base(ctx, kb)))


def events_command(ctx: Invocation, kb: AnyBase = None) -> None:
    """Follow what the daemon does, until Ctrl-C."""
    for event in ctx.client.events(any_base(ctx, kb)):
        ctx.report(event, [_event_line(event)])


def _event_line(event: Event) -> Line:
    colours = {"failed": red, "problem": red, "learned": green, "compiled": green}
    when = dim(f"{datetime.fromisoformat(event.time).astimezone():%H:%M:%S} ")
    kind = colours.get(event.kind, dim)(f"{event.kind:<9}")
    if event.progress:
        return [when, kind, " ", describe(event.progress)]
    facts = (bold(event.kb or ""), cyan(event.path or ""), dim(" ".join(event.message.split())))
    return [when, kind, *(part for fact in facts if fact.text for part in (" ", fact))]
