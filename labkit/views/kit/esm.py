"""Browser code as one module, without a bundler: anywidget cannot follow relative imports."""

import re
from base64 import b64encode
from pathlib import Path

_IMPORT = re.compile(
    r"""^((?:import|export)\s(?:[^;"']*?\sfrom\s+)?)["']([^"']+)["'];""", re.MULTILINE
)


def bundle(path: Path, importers: tuple[Path, ...] = ()) -> str:
    """Return a module's source with each import replaced by a data URL of what it names."""
    path = path.resolve()
    if path in importers:
        raise ImportError(f"{importers[-1].name} imports {path.name} in a circle.")

    def inline(match: re.Match[str]) -> str:
        target = path.parent / match[2]
        if not match[2].startswith(".") or not target.is_file():
            raise ImportError(f"{path.name} imports {match[2]!r}, which is not a file beside it.")
        source = b64encode(bundle(target, (*importers, path)).encode()).decode()
        return f'{match[1]}"data:text/javascript;base64,{source}";'

    return _IMPORT.sub(inline, path.read_text(encoding="utf-8"))
