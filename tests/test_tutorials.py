"""Follow each tutorial in an empty folder, as its reader would."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from labkit.cli import app
from tests.cli.commands import labkit

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/tutorials/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
LONG = ("designer", "planner")
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def in_a_shell(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
    done = subprocess.run(["sh", "-c", command], check=False, **options)
    return done.returncode, done.stdout, done.stderr


def in_this_process(command):
    """Which spares each of labkit's commands its imports."""
    name, *arguments = shlex.split(command)
    return labkit(*arguments) if name == "labkit" else in_a_shell(command)


def run_commands(session, run):
    """Each ``$`` line must print what follows it, in which ``...`` stands for anything."""
    status = 0
    for command, wanted in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        status, out, err = run(command.replace("$?", str(status)))
        assert status == 0 or "echo $?" in session, err
        assert doctest.OutputChecker().check_output(wanted, out, LOOSELY), out


def run_in_python(session, names):
    test = doctest.DocTestParser().get_doctest(session, names, "the page", None, 0)
    assert doctest.DocTestRunner(optionflags=LOOSELY).run(test, clear_globs=False).failed == 0
    names |= test.globs


def parse_only(lines):
    """For the commands that serve until they are stopped, which the browser tests run."""
    for name, *options in (shlex.split(e, comments=True)[1:] for e in lines if e[:7] == "labkit "):
        typer.main.get_command(app).commands[name].make_context(name, options)


@pytest.mark.skipif(os.name != "posix", reason="its commands are for a POSIX shell")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_it_goes_as_printed(page, home, tmp_path, monkeypatch):
    (tmp_path / "content").symlink_to(ROOT / "content")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names, blocks = {}, BLOCK.findall(page.read_text())
    for language, file, text in blocks:
        if file:
            Path(file).write_text(text)
        elif language == "console":
            run_commands(text, in_this_process if page.stem in LONG else in_a_shell)
        elif language == "pycon":
            run_in_python(text, names)
        elif language == "sh":
            parse_only(text.splitlines())
    assert {"console", "pycon"} & {language for language, _, _ in blocks}
