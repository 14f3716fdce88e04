"""The folder that holds one person's work."""

import os
from pathlib import Path

from platformdirs import user_data_path


class Home:
    """One person's saves. The folder is made when something is first stored in it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser()

    @classmethod
    def default(cls) -> "Home":
        """``LABKIT_HOME``, or else the platform's user data folder. For entry points only."""
        return cls(os.environ.get("LABKIT_HOME") or user_data_path("labkit", appauthor=False))

    def __repr__(self) -> str:
        return f"Home({str(self.folder)!r})"
