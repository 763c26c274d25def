"""The one kind of failure that a user is expected to meet."""


class EccError(Exception):
    """A refusal: `code` is for programs, `hint` is the next step, `details` go into the JSON error."""

    def __init__(self, code: str, message: str, hint: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.details = details
