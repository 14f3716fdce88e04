import datetime as dt
import json
import shutil
from pathlib import Path

import openpyxl
import pytest

from labkit import LabError
from labkit.balance import export, tune
from labkit.balance.draft import Draft
from labkit.balance.questions import QUESTIONS
from labkit.tools import Yard
from labkit.workshop import Content, Workshop
from labkit.workshop.files.item_tables import items_csv
from tests.balance.samples import GOODS, GOODS_CSV, HEADER, bakery
from tests.workshop.samples import write

FIXTURES = Path(__file__).parents[1] / "fixtures"


def listed(content):
    fields = HEADER[1:]
    return [(key, *(getattr(e, f) for f in fields)) for key, e in content.items.items.items()]


def read(tmp_path, text, **options):
    (tmp_path / "items.csv").write_text(text)
    return tune(items=tmp_path / "items.csv", **options)


def test_forty_items_are_the_same_from_csv_and_from_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Spring menu",), (), ("Item", "Cost", "Reluctance", "Level-up time", "Destroy")]:
        book.active.append(row)
    for *start, destroy in GOODS:
        book.active.append([*start, dt.timedelta(seconds=destroy)])
    book.save(tmp_path / "items.xlsx")
    assert listed(tune(items=tmp_path / "items.xlsx")) == listed(read(tmp_path, GOODS_CSV)) == GOODS


@pytest.mark.parametrize(
    ("header", "cells", "seconds"),
    [
        ("Level up (min)", ["1,5", "2"], [90, 120]),
        ("Level up (minutes per day)", ["5", "2"], [300, 120]),
        ("level_up_minutes", ["90 s", "1"], [90, 60]),
        ("Level up (mm:ss)", ["1:30", "0:01:05"], [90, 65]),
        ("Time to level up (h)", ["1", "0.5"], [3600, 1800]),
        ("Upgrade time", ["1h 30m", "2 min"], [5400, 120]),
        ("level up", ["7,200", "60"], [7200, 60]),
        ("level up", ["7.200", "1,5"], [7200, 1.5]),
        ("level up", ["1.125", "1.5"], [1.125, 1.5]),
        ("level up", ["", "3"], [None, 3]),
    ],
)
def test_work_times_are_read_as_people_write_them(tmp_path, header, cells, seconds):
    text = f"Name;Price;{header}\nRye Bun;€1,200;{cells[0]}\nTart;3 coins;{cells[1]}"
    assert [(r[0], r[1], r[3]) for r in listed(read(tmp_path, text))] == [
        ("rye_bun", 1200, seconds[0]),
        ("tart", 3, seconds[1]),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("bun;1;1;1:30", "row 2, level_up_seconds: '1:30' could be minutes or hours"),
        ("bun;1;1;1.125", "could mean 1125 or 1.125"),
        ("bun;1;1;1.125\ntart;1;1;2", "could mean 1125 or 1.1250"),
        ("bun;1;1;soon", "is not a length of time"),
        ("bun;1.5;1;5", "row 2, price: 1.5 is not a whole number"),
        ("bun;;1;5", "row 2, price: is empty"),
        ("bun;1;0;5", "row 2, reluctance: 0.0 is too low"),
        ("bun;1;1;5\nBun;2;1;5", "row 3, kind: 'bun' is in row 2 as well"),
        ("hammer;1;1;5", "both an item and a tool"),
        ("", "has no items below its header"),
    ],
)
def test_a_doubtful_row_is_refused_with_its_number(tmp_path, rows, message):
    with pytest.raises(LabError, match=message):
        read(tmp_path, f"kind;price;reluctance;level up\n{rows}")


def test_a_header_that_is_not_recognised_can_be_mapped(tmp_path):
    with pytest.raises(LabError, match="has no column for price"):
        read(tmp_path, "kind,gold\nbun,4")
    assert listed(read(tmp_path, "kind,gold\nbun,4", columns={"price": "gold"}))[0][1] == 4


def test_a_broken_formula_is_not_taken_for_the_usual_value_in_silence(tmp_path):
    with pytest.warns(UserWarning, match="No number for reluctance, so the usual one, in row 2"):
        assert listed(read(tmp_path, "kind,price,reluctance\nbun,4,NaN"))[0][2] == 1


def test_a_time_that_may_have_been_missed_or_misread_is_named(tmp_path):
    with pytest.warns(UserWarning, match="No column was read as level_up_seconds.*'Polishing'"):
        read(tmp_path, "kind,price,reluctance,destroy,Polishing\nbun,4,1,2,3")
    with pytest.raises(LabError, match="'2' has no colon"):
        read(tmp_path, "kind,price,Level up (hh:mm)\nbun,4,2")


def test_an_item_can_keep_the_time_that_was_usual(home):
    draft, own = Draft(home, None), "items.striped_ball.level_up_seconds"
    draft.change({"level_up_seconds": 100, "refund": 0.1})
    draft.change({own: 60, "refund": 0.5})
    assert draft.saved.changes == {"level_up_seconds": 100, own: 60}


def test_nothing_is_written_over_a_folder_with_a_fault(home):
    write(bakery(home.folder / "content"), "familiar", "mischief = 7")
    draft = Draft(home, None)
    draft.change({"walking_speed": 2})
    with pytest.raises(LabError, match="Mend the fault"):
        draft.adopt()
    assert "Bea" in (home.folder / "content/workshop/tinkerer.toml").read_text()


def test_the_template_reads_back_as_the_same_items(tmp_path):
    tuned = tune({"items.lead_ball.level_up_seconds": 1.125})
    (tmp_path / "items.csv").write_bytes(items_csv(tuned.items).data)
    assert tune(items=tmp_path / "items.csv") == tuned


@pytest.fixture
def tuned(tmp_path):
    changes = {
        "states.baking.seconds": 75,
        "materials.wood.durability": 0.1,
        "nap_seconds.most": 90,
    }
    return tune(changes, content=bakery(tmp_path / "bakery"))


def test_the_content_file_is_loaded_whole_and_played(tuned, tmp_path):
    export(tuned, path := tmp_path / "tuned.toml")
    assert Content.load(path) == tuned
    assert Workshop.new(content=path).item_levels["loaf_1"] == 1
    assert Yard.new(content=path).storage().filter(id="pickaxe")["maximum"][0] == 10
    with pytest.raises(LabError, match="is there already"):
        export(Content.shipped(), path)


def test_the_json_spells_out_ranges_and_work_times(tuned, tmp_path):
    export(tuned, tmp_path / "baker.json")
    export(Content.shipped(), tmp_path / "usual.json")
    baker, usual = (json.loads((tmp_path / f"{n}.json").read_text()) for n in ("baker", "usual"))
    assert baker["tinkerer"]["states"]["baking"]["seconds"] == {"least": 75, "most": 75}
    assert usual["items"]["items"]["practice_ball"]["level_up_seconds"] == 60
    assert (usual["format"], usual["version"]) == ("labkit.tuned", 1)


def test_playing_with_the_tuned_values_keeps_the_files_that_they_replace(home):
    folder = bakery(home.folder / "content")
    write(folder, "familiar", "name = 'Crumb'  # my note")
    (folder / "tools").mkdir()
    (folder / "tools/zinc.toml").write_text("materials.wood.durability = 2\ntools.axe.price = 9")
    draft = Draft(home, None)
    draft.change({"items.loaf_3.price": 1, "bored_seconds": 5, "materials.wood.durability": 0.4})
    tuned = draft.tuned
    assert draft.adopt() == ["before-1"]
    assert Content.load(folder) == tuned == Draft(home, None).today
    assert (folder / "before-1/workshop/items.csv").read_text() == GOODS_CSV
    assert "my note" in (folder / "before-1/workshop/familiar.toml").read_text()


def test_a_change_that_no_longer_fits_is_reported_and_not_lost(home):
    Draft(home, None).change({"states.resting.next.working": 0.5, "refund": 0.1})
    path = bakery(home.folder / "content") / "workshop/tinkerer.toml"
    draft = Draft(home, None)
    assert "states.resting.next.working: is not a known parameter" in draft.problem
    draft.change({"mischief": 1})
    assert (draft.tuned.items.refund, draft.tuned.familiar.mischief) == (0.1, 1)
    path.unlink()
    assert draft.follow()
    assert (draft.problem, draft.tuned.tinkerer.states["resting"].next["working"]) == ("", 0.5)


def test_a_bench_saved_as_version_1_opens_whole(home):
    shutil.copytree(FIXTURES, home.folder / "bench")
    draft = Draft(home, None)
    assert draft.tuned.tinkerer.states["baking"].seconds == (40, 70)
    assert (draft.case(QUESTIONS["waits"]).queue_places, draft.notice) == (2, None)
    assert 'name = "Soon"' in draft.promises
