"""Return what closed pages held to the system."""

import ctypes
from contextlib import suppress


def give_back_memory() -> None:
    """Linux's C library keeps freed memory for later, unless it is asked."""
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
