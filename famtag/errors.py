"""The errors that famtag raises on purpose."""


class FamtagError(Exception):
    """Something that the user can put right. `hint` says how."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message, hint)  # both in args, so that the error survives the trip back from a worker
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message


class Damaged(FamtagError):
    """Something in the library that can be computed again has been damaged."""

    def __init__(
        self, message: str, hint: str = "Run `famtag doctor --repair`, then `famtag scan`. No decision is lost."
    ) -> None:
        super().__init__(message, hint)


def lines_of(error: Exception) -> list[str]:
    """A library's error, for a message that has room for one line of it. There is always one."""
    return str(error).strip().splitlines() or [type(error).__name__]
