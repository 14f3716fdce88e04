"""The folder that holds one person's work."""

import os

from platformdirs import user_data_path

from labkit.importing.files import PathLike, as_path


class Home:
    """One person's saves. The folder is made when something is first stored in it."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = as_path(folder)

    def __fspath__(self) -> str:
        return str(self.folder)

    @classmethod
    def default(cls) -> "Home":
        """Use ``LABKIT_HOME``, or else the user data folder. Only entry points call this."""
        return cls(os.environ.get("LABKIT_HOME") or user_data_path("labkit", appauthor=False))

    def __repr__(self) -> str:
        return f"Home({str(self.folder)!r})"
