"""``labkit run``: any command, shown by the pet."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

import typer

from labkit.core.errors import quote
from labkit.core.home import Home

_NAMES = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGALRM")
PASSED_ON = {getattr(signal, name) for name in _NAMES if hasattr(signal, name)}
FROM_THE_KEYBOARD = {getattr(signal, name) for name in _NAMES[:2] if hasattr(signal, name)}
NOT_RUNNABLE, NOT_FOUND = 126, 127


def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", show_default=False)],
) -> None:
    """Run a command and show it at the pet. Streams, signals and exit status pass through."""
    from labkit.presence.presence import Presence
    from labkit.presence.station import PARENT_VARIABLE, Station

    can_tell_senders = hasattr(signal, "sigwaitinfo")
    with _signals_held(held=can_tell_senders), Station(Presence(Home.default())) as station:
        station.presence.work.begin("command")
        environment = os.environ | {PARENT_VARIABLE: station.name}
        try:
            status = (_wait_telling_senders if can_tell_senders else _wait)(command, environment)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            typer.echo(f"labkit: cannot run {quote(command[0])} ({reason}).", err=True)
            status = NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_RUNNABLE
        is_stopped = status in (-signal.SIGINT, 128 + signal.SIGINT)
        station.presence.work.end(
            "command", "stopped" if is_stopped else "failed" if status else "finished"
        )
    if status < 0:
        _die_of(-status)
    sys.exit(status if status >= 0 else 128 - status)


@contextmanager
def _signals_held(*, held: bool) -> Iterator[None]:
    """Hold signals before any thread starts, so that they all wait to be asked for."""
    if not held:
        yield
        return
    signals = {*PASSED_ON, signal.SIGCHLD}
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it is ignored, the exit status is lost
    before = signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    try:
        yield
    finally:
        while signal.sigtimedwait(signals, 0):  # meant for a command that has ended
            pass
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _wait_telling_senders(command: list[str], environment: dict[str, str]) -> int:
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    child = os.posix_spawnp(
        command[0], command, environment, setsigmask=(), setsigdef=ignored_by_python
    )
    while True:
        got = signal.sigwaitinfo({*PASSED_ON, signal.SIGCHLD})
        if got.si_signo == signal.SIGCHLD:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                return os.waitstatus_to_exitcode(status)
        # The terminal has sent Ctrl+C to the command too, and a second would mean "at once".
        elif not (got.si_signo in FROM_THE_KEYBOARD and got.si_code > 0):
            os.kill(child, got.si_signo)


def _wait(command: list[str], environment: dict[str, str]) -> int:
    """Where a signal's sender cannot be known, an interrupt at a terminal is taken for a key."""
    with subprocess.Popen(command, env=environment, close_fds=False) as child:
        keys = FROM_THE_KEYBOARD if os.name == "nt" or any(map(os.isatty, range(3))) else set()
        for each in PASSED_ON:
            signal.signal(each, lambda got, _frame: None if got in keys else child.send_signal(got))
        return child.wait()


def _die_of(number: int) -> None:
    """End as the command did, which is how a shell knows to leave its loop."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):  # SIGKILL has no handler to reset
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
