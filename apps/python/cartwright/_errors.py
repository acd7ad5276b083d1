"""The package's exceptions. All ranks raise them together."""


class Error(RuntimeError):
    """A call has failed."""

    __module__ = "cartwright"


class InputError(Error, ValueError):
    """An argument, a setting or a file is at fault. The message says how to mend it."""

    __module__ = "cartwright"


class NotFiniteError(Error, FloatingPointError):
    """Steps have turned finite values into NaN or infinity."""

    __module__ = "cartwright"
