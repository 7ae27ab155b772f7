"""The one kind of error that is meant for users to read."""


class WorkbenchError(ValueError):
    """Bad input or a failed file operation. The message names the file, if any, and the cause."""
