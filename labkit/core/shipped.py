"""Where the files that come with labkit are."""

from pathlib import Path
from typing import Literal


def shipped(folder: Literal["content", "notebooks", "widgets"]) -> Path:
    """Find a folder inside an installed wheel, or else in the checkout."""
    package = Path(__file__).resolve().parents[1]
    data = package / "_data"
    return (data if data.is_dir() else package.parent) / folder
