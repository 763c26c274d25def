"""The exception for failures that a user is expected to meet."""


class EccError(Exception):
    """A refusal: `code` is for programs, `hint` is the next step, `details` go into the JSON error."""

    def __init__(self, code: str, message: str, hint: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.details = details

    def __reduce__(self) -> tuple[object, ...]:
        """Support pickling, so that the error can leave a worker process with all its fields."""
        return _restored, (type(self), self.message), vars(self)


def _restored(kind: type[EccError], message: str) -> EccError:
    return kind.__new__(kind, message)
