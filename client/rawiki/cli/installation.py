"""What the light client, `rawiki-client`, says about the parts that it lacks."""

from collections.abc import Iterator
from contextlib import contextmanager

from rawiki.errors import Unavailable


@contextmanager
def needs_full_install(command: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise Unavailable(
            f"`{command}` needs the module {error.name}, which this environment lacks. Run it "
            "from the full rawiki distribution: rawiki-client only talks to a running daemon."
        ) from None
