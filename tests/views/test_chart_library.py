import altair as alt
import pytest
import vl_convert

from labkit.views.kit.chart_library import load_chart_library


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Load as a new process would. Each bundle that is made says which one it is."""
    made = iter(range(1, 10))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(vl_convert, "javascript_bundle", lambda *_, **__: f"Véga {next(made)}")

    def start():
        monkeypatch.setattr(alt.JupyterChart, "_is_offline", False)
        monkeypatch.setattr(alt.JupyterChart, "_esm", "from the network")
        load_chart_library()
        return alt.JupyterChart._esm

    return start


@pytest.mark.parametrize("damage", [lambda _: b"", lambda b: b[:-9], lambda b: b[:12] + b[13:]])
def test_the_bundle_is_made_once_and_again_if_it_is_damaged(start, tmp_path, damage):
    assert [start(), start()] == ["Véga 1", "Véga 1"]
    [kept] = tmp_path.rglob("*.js.gz")
    kept.write_bytes(damage(kept.read_bytes()))
    assert [start(), start()] == ["Véga 2", "Véga 2"]


def test_charts_work_where_nothing_can_be_kept(start, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert [start(), start()] == ["Véga 1", "Véga 2"]
