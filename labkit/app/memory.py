"""Return the memory of closed pages to the operating system."""

import ctypes
import gc
from contextlib import suppress


def give_back_memory() -> None:
    """Collect the reference cycles of closed pages, and ask Linux to release the freed memory."""
    gc.collect()
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
