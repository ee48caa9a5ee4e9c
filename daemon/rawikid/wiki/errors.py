"""The ways in which an edit or a compile ends early."""


class Refusal(Exception):
    """The editor will not make an edit. The message says how to mend it.

    `path` names the article that is in the way, where there is one.
    """

    def __init__(self, code: str, message: str, path: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.path = path


class PutOff(Exception):
    """The source stays pending. Only its `own_fault` counts towards parking it."""

    def __init__(
        self,
        reason: str,
        code: str = "put_off",
        own_fault: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.code = code
        self.own_fault = own_fault
        self.retry_after = retry_after


class Interrupted(Exception):
    """The work was asked to stop. What it did is kept."""
