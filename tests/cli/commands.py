"""Run the ``labkit`` command in this process."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from labkit.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def labkit(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["labkit", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    return Ran(stop.value.code, out.getvalue(), err.getvalue())
