"""The one kind of error that is meant for the person who asked."""


class Refusal(Exception):
    """A request that we will not carry out.

    `error` is a stable word for programs and `message` a sentence for people. Pages, the API and
    commands all show it, so features raise it and never format an error themselves.
    """

    def __init__(self, error: str, message: str, status: int = 422) -> None:
        super().__init__(error, message, status)
        self.error = error
        self.message = message
        self.status = status

    def __str__(self) -> str:
        return self.message
