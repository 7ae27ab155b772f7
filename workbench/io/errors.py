"""Errors that callers tell apart from a bad file."""

from collections.abc import Callable
from typing import NoReturn, TypeAlias

from workbench.core.errors import WorkbenchError


class RequestError(WorkbenchError):
    """What was asked for is at fault, not a file: a command ends with status 2."""


class OutputExistsError(RequestError):
    """The same call succeeds once replacing is allowed."""


# Is told of one bad file among many. The work goes on if it returns.
OnError: TypeAlias = Callable[[WorkbenchError], None]


def stop(error: WorkbenchError) -> NoReturn:
    raise error
