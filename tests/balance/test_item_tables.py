"""A game's own item table, on its way through the lab and out again."""

import csv
import json

import openpyxl
import pytest

from labkit import LabError
from labkit.balance import export, tune
from labkit.views.balance.view import BenchView
from labkit.workshop import Content, Workshop
from tests.core.samples import Shown, merged, workbook
from tests.views.screen import Screen

MENU = """ID,Name,Price,Reluctance,Level up,Destroy,Icon,Stack,=Code,Secret,Icon
TeaMint01,Mint tea,12,1,90,5,res://tea.png,20,007,yes,small
Rye Bun,Rye bun,4,1.5,,,"=bun, rye",1.5,,,
"""
EXTRA = {
    "Icon": "res://tea.png",
    "Stack": "20",
    "=Code": "007",
    "Secret": "yes",
    "Icon (column 11)": "small",
}

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def read(folder, data, **options):
    path = folder / ("given.csv" if isinstance(data, str) else "given.xlsx")
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return tune(items=path, **options)


@pytest.fixture
def menu(tmp_path):
    return tune({"items.teamint01.price": 15}, content=read(tmp_path, MENU))


@pytest.mark.parametrize("name", ["out.csv", "out.XLSX"])
def test_an_exported_table_reads_back_as_the_same_items(menu, tmp_path, name):
    odd = (
        Content.shipped()
        .items.items["lead_ball"]
        .replace(for_sale=False, secret="count", reluctance=1 / 3, level_up_seconds=1.125)
    )
    items = Content.shipped().items.replace(items={"count": odd.replace(secret=None), "odd": odd})
    for content in (menu, Content.shipped(), Content.shipped().replace(items=items)):
        export(content, tmp_path / name, overwrite=True)
        assert tune(items=tmp_path / name) == content


def test_an_items_own_id_and_columns_come_through_every_export(menu, tmp_path):
    for suffix in ("toml", "json", "xlsx"):
        export(menu, tmp_path / f"tuned.{suffix}")
    assert Content.load(tmp_path / "tuned.toml") == menu
    tea = json.loads((tmp_path / "tuned.json").read_text())["items"]["items"]["teamint01"]
    assert (tea["id"], tea["price"], tea["extra"]) == ("TeaMint01", 15, EXTRA)
    header, tea, bun = openpyxl.load_workbook(tmp_path / "tuned.xlsx").active.rows
    assert [cell.value for cell in (*tea[:2], *tea[-4:-2])] == ["TeaMint01", 15, 20, "007"]
    assert "f" not in {cell.data_type for cell in (*header, *bun)}
    Workshop.new(content=menu).save(tmp_path / "save.json")
    assert "TeaMint01" in (tmp_path / "save.json").read_text()


def test_the_bench_keeps_them_from_one_day_to_the_next(home):
    first = Screen(home, BenchView)
    first.click("Your files")
    first.upload("Upload items", "menu.csv", MENU.encode())
    later = Screen(home, BenchView)
    later.click("Your files")
    tea, bun = csv.DictReader(later.download("These as CSV").decode("utf-8-sig").splitlines())
    assert (tea["kind"], tea["'=Code"], bun["Icon"]) == ("TeaMint01", "007", "'=bun, rye")


def test_an_item_with_neither_is_dumped_as_before():
    assert not {"id", "extra"} & Content.shipped().items.items["lead_ball"].model_dump().keys()


def test_an_unused_column_does_not_come_back_as_a_field(tmp_path):
    text = "kind,price,gold,reluctance,level up,destroy\nbun,1,4,,,"
    mapped = read(tmp_path, text, columns={"price": "gold"})
    export(mapped, tmp_path / "out.csv")
    bun = tune(items=tmp_path / "out.csv").items.items["bun"]
    assert (bun.price, bun.extra) == (4, {"unused price": "1"})


@pytest.mark.parametrize(("length", "is_kept"), [(380, True), (400, False)])
@pytest.mark.filterwarnings("always::UserWarning")
def test_no_more_is_kept_than_a_content_file_can_hold(tmp_path, recwarn, length, is_kept):
    rows = "".join(f"{'Loaf' * 14}{n},1,1,1,1,{'x' * length}\n" for n in range(1000))
    content = read(tmp_path, f"kind,price,reluctance,level up,destroy,story\n{rows}")
    assert all(bool(each.extra) == is_kept for each in content.items.items.values())
    assert any("are not kept" in str(each.message) for each in recwarn) != is_kept
    export(content, tmp_path / "tuned.toml")
    assert Content.load(tmp_path / "tuned.toml") == content


@pytest.mark.parametrize("name", ["items.tres", "tuned"])
def test_any_other_suffix_is_refused(tmp_path, name):
    with pytest.raises(LabError, match=r"End its name in \.toml"):
        export(Content.shipped(), tmp_path / name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        (Shown(90 / 86_400, "HH:MM:SS"), 90),
        (Shown(60 / 86_400, "HH:MM:SS"), 60),
        (Shown(1.5 / 86_400, "mm:ss.0"), 1.5),
        (Shown(1, "hh:mm:ss"), 86_400),
    ],
)
def test_a_time_cell_keeps_its_seconds_and_its_day(tmp_path, cell, seconds):
    content = read(tmp_path, workbook(["kind", "price", "level up"], ["bun", 4, cell]))
    assert content.items.items["bun"].level_up_seconds == seconds


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["#REF!", 4], "row 2, kind: '#REF!' is a spreadsheet's error"),
        (["bun", 4, Shown(90, "mm:ss")], "row 2, level_up_seconds: '90' is a plain number"),
    ],
)
def test_a_cell_with_no_sound_value_is_refused(tmp_path, row, message):
    with pytest.raises(LabError, match=message):
        read(tmp_path, workbook(["kind", "price", "level up"], row))


def test_a_merged_value_applies_down_and_across(tmp_path):
    book = workbook(["kind", "price", "level up", "destroy"], ["bun", 4, 30], ["tart"])
    tart = read(tmp_path, merged(book, "B2:B3", "C2:D3")).items.items["tart"]
    assert (tart.price, tart.level_up_seconds, tart.destroy_seconds) == (4, 30, 30)


def test_thousands_that_a_workbook_holds_as_text_are_thousands(tmp_path):
    book = workbook(["kind", "price", "level up"], ["bun", "1.000", "7.200"], ["tart", 4, 60])
    bun = read(tmp_path, book).items.items["bun"]
    assert (bun.price, bun.level_up_seconds) == (1000, 7200)


def test_a_secret_that_names_no_listed_item_is_reported(tmp_path):
    (path := tmp_path / "items.csv").write_text("kind,price,secret_item\nbun,4,cak\ncake,9,\n")
    with pytest.warns(UserWarning, match="no secret now, since 'cak' is not listed"):
        assert tune(items=path).items.items["bun"].secret is None
