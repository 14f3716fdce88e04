"""A user's own Python, named as ``module:name`` or ``FILE.py:NAME``."""

import sys
from collections.abc import Callable, Iterable
from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from labkit.core.errors import LabError, quote, suggest

Explain = Callable[[BaseException], str]


def _search_too(folders: Iterable[Path]) -> None:
    sys.path += [path for each in folders if (path := str(each.resolve())) not in sys.path]
    invalidate_caches()


def import_named(module: str, folders: Iterable[Path], explain: Explain) -> ModuleType:
    """Import a module by name. ``explain`` turns any error that it raises into a message."""
    _search_too(folders)
    try:
        return import_module(module)
    except (Exception, SystemExit) as error:
        hint = " Name it without .py." * module.endswith(".py")
        raise LabError(f"Could not import {quote(module)}: {explain(error)}.{hint}") from error


def import_file(path: Path, explain: Explain) -> ModuleType:
    """Import a file under its own name, so that worker processes can import it too."""
    if not path.is_file():
        raise LabError(f"There is no file {path}.")
    _search_too([path.parent])
    found = None if "." in path.stem else find_spec(path.stem)
    if not (found and found.origin and Path(found.origin).resolve() == path.resolve()):
        why = "is the name of another module" if found else "is not a name that it can import"
        raise LabError(f"For Python, {quote(path.stem)} {why}. Rename {path.name}.")
    return import_named(path.stem, (), explain)


def member_of(module: ModuleType, name: str) -> object:
    if not hasattr(module, name):
        public = {n: each for n, each in vars(module).items() if not n.startswith("_")}
        own = [n for n in public if getattr(public[n], "__module__", "") == module.__name__]
        if not name:
            example = f"{module.__name__}.py:{next(iter(own), 'NAME')}"
            raise LabError(f"Name the model too, as in {example}. {suggest(name, own or public)}")
        raise LabError(f"{module.__name__} has no {quote(name)}. {suggest(name, public)}")
    return getattr(module, name)
