import errno
import os

import pytest

from labkit import Home


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, which commands use too."""
    monkeypatch.setenv("LABKIT_HOME", str(tmp_path / "home"))
    return Home(tmp_path / "home")


@pytest.fixture
def fill_disk(monkeypatch):
    """Call it to make every later flush fail as on a full disk; call its result to make room."""

    def no_space(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def fill():
        real = os.fsync
        monkeypatch.setattr(os, "fsync", no_space)
        return lambda: monkeypatch.setattr(os, "fsync", real)

    return fill


@pytest.fixture
def few_worlds(monkeypatch):
    """For tests of a plan that are not about how good it is."""
    from labkit.town.planning import best_plan
    from labkit.town.results import comparison

    monkeypatch.setattr(comparison, "RUNS", 40)
    monkeypatch.setattr(best_plan, "SEARCHING", best_plan.SEARCHING._replace(most=6))
    monkeypatch.setattr(best_plan, "JUDGING", best_plan.JUDGING._replace(most=20))
