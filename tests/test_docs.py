import doctest
import re
from pathlib import Path

import pytest

from labkit.evening import Design, Trial

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", [p for p in PAGES if ">>>" in p.read_text()], ids=lambda p: p.name)
def test_the_examples_run_as_printed(page, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


def test_every_link_leads_somewhere():
    links = [(p, link) for p in PAGES for link in re.findall(r"\]\(([^)#]+)", p.read_text())]
    assert [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("frame", ["totals", "residents", "events", "ledger", "timelines"])
def test_the_reference_lists_each_frames_columns(frame):
    columns = ", ".join(f"`{name}`" for name in getattr(Trial(Design()), frame).columns)
    assert f"| `{frame}` | {columns} |" in (ROOT / "docs" / "reference.md").read_text()
