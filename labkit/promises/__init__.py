"""Promises: say what must stay true of a model, and check it like a test."""

from labkit.promises.checked import Checked, Promise
from labkit.promises.file import check_promises

__all__ = ["Checked", "Promise", "check_promises"]
