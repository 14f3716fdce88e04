"""Return what closed pages held to the system."""

import ctypes
import gc
from contextlib import suppress


def give_back_memory() -> None:
    """A page's parts refer to each other, and Linux keeps freed memory for later unless asked."""
    gc.collect()
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
