"""One exception for each of halo's statuses."""

import builtins


class Error(Exception):
    """Any failure that halo reports. Its text is halo's error message."""


class ArgumentError(Error, ValueError):
    """An argument or an option is wrong."""


class MismatchError(Error, ValueError):
    """The ranks are each right, but disagree."""


class StateError(Error, RuntimeError):
    """The object is in the wrong state for the call, which changed nothing."""


class UnsupportedError(Error, NotImplementedError):
    """This build, this machine or this combination cannot do it."""


class OutOfMemoryError(Error, MemoryError):
    """Memory ran out."""


class TimeoutError(Error, builtins.TimeoutError):
    """An exchange has waited as long as the option `timeout` allows."""


class TransportError(Error, RuntimeError):
    """MPI or another transport failed, a peer died, or a peer's collective call was interrupted."""


class DeviceError(Error, RuntimeError):
    """The GPU's driver or compiler failed."""


# In the order of halo_status, from 1.
CLASSES: tuple[type[Error], ...] = (
    ArgumentError,
    MismatchError,
    StateError,
    UnsupportedError,
    OutOfMemoryError,
    TimeoutError,
    TransportError,
    DeviceError,
)


def of_status(status: int, message: str) -> Error:
    return CLASSES[status - 1](message)
