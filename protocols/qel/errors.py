"""Why a QEL program is refused."""

from typing import NamedTuple

from protocols.errors import ProtocolError


class Place(NamedTuple):
    """A position in the program's text, counted from 1."""

    line: int
    column: int


class QelError(ProtocolError):
    """A fault at one place in a program."""

    kind = "QEL error"

    def __init__(self, reason: str, place: Place) -> None:
        # Both go to the base class so that the error can be sent back from a worker process.
        super().__init__(reason, place)
        self.reason = reason
        self.line, self.column = place

    def __str__(self) -> str:
        return f"{self.kind} at line {self.line}, column {self.column}: {self.reason}"


class QelSyntaxError(QelError):
    kind = "QEL syntax error"


class UnsafeRuleError(QelError):
    kind = "unsafe rule"


class UnstratifiedError(QelError):
    kind = "unstratified negation"


class QelLimitError(QelError):
    kind = "QEL limit exceeded"
