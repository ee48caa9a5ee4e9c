"""Make or revoke your token for HTTP, or with --bot a bot's."""

from rawiki import tokens
from rawiki.cli.invocation import Invocation
from rawiki.cli.terminal import dim, warn
from rawiki.paths import Paths
from rawiki.protocol.envelope import USER


def new(ctx: Invocation) -> None:
    """Print a new token. The one before it stops working."""
    ctx.client.list_bots()  # refuses an unknown bot
    token = tokens.issue(Paths.resolve(), ctx.obj.bot or USER)
    ctx.report({"token": token}, [token])
    warn(dim("It is shown only now. Send it as `Authorization: Bearer TOKEN`."))


def revoke(ctx: Invocation) -> None:
    """Make the token stop working, at once."""
    revoked = tokens.revoke(Paths.resolve(), ctx.obj.bot or USER)
    ctx.report({"revoked": revoked}, ["It is revoked." if revoked else "There is no token."])


COMMANDS = {"new": new, "revoke": revoke}
