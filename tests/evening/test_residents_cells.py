"""Night work, error values, merged ranges and time cells in a file of residents."""

import datetime as dt

import pytest

from labkit import LabError
from labkit.evening import Resident
from tests.core.samples import Shown, merged, workbook
from tests.evening.samples import played
from tests.evening.test_residents_files import HEADER, read, reading

AWAY = 24 * 60


def ends(*times):
    rows = [[f"P{n}", n, time] for n, time in enumerate(times, 1)]
    return [end for _, _, end, _ in read(workbook(HEADER, *rows))]


@pytest.mark.parametrize(
    "time",
    [
        *("00:00", "02:00", "2:00", "04:00", "24:00", "24:30", "26:00", "00.30", "0.30", "0.00"),
        *("12 AM", "1:30 am", "Midnight", "0200", "2530", "120", "0.08333", "2026-01-06 01:00"),
        *(dt.time(2), dt.timedelta(hours=26), Shown(1, "hh:mm"), Shown(26 / 24, "h:mm AM/PM")),
    ],
    ids=str,
)
def test_work_that_ends_in_the_night_lasts_all_evening(time):
    assert ends("17.30", time) == [1050, AWAY]


def test_night_work_is_said_and_is_the_same_from_python():
    night = reading("name,household,work_end\nA,1,02:00\nB,2,04:01")
    assert night.doubts == [
        "Work ends between midnight and 04:00, so away all evening: 1 resident.",
        "Work ends before noon, so free from 16:00: 1 resident.",
    ]
    assert played(residents=night.roster).residents["work_minutes"].to_list() == [360, 0]
    assert Resident(id="a", name="A", household=1, work_end="02:00") == night.roster.residents[0]


@pytest.mark.parametrize(
    ("cell", "minute"),
    [
        (Shown(17.45, "h:mm"), 1065),
        (Shown(18, "HH:MM"), 1080),
        (Shown(1730, "hh:mm"), 1050),
        (Shown(1400, '00":"00'), 840),
        (Shown(1.25, "hh:mm"), 360),
        (Shown(46027.75, "hh:mm"), 1080),
        (Shown(46027.75, "DD.MM.YYYY HH:MM"), 1080),
    ],
    ids=str,
)
def test_a_time_cell_is_read_as_it_was_typed(cell, minute):
    assert ends(cell) == [minute]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ([Shown(17.3, "hh:mm")], "'17.3' could mean 17:18 or 17:30"),
        ([Shown(1400, "hh:mm")], "'1400' is a plain number in a time's cell"),
        ([Shown(46027, "yyyy-mm-dd")], "'2026-01-05' is not a time"),
        (["0.30"], "could mean 00:30 or 07:12"),
        ([17.45, 0.3], "could mean 00:30 or 07:12"),
        (["2:00", "5:30"], "could be morning or afternoon"),
    ],
)
def test_a_time_that_could_mean_two_things_is_refused(times, message):
    with pytest.raises(LabError, match=message):
        ends(*times)


def test_the_notice_of_bare_numbers_shows_one_of_them():
    [notice] = reading("name,household,work_end\nAda,1,17:30\nBen,2,1400").notices
    assert notice.endswith("Ben is taken to finish at 23:20.")


@pytest.mark.parametrize(
    "error",
    [
        *("#N/A", "#REF!", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#VALUE!", "#SPILL!", "#####"),
        *("#GETTING_DATA", "#ERROR!", "Err:502", "#NV", "#BEZUG!", "#¿NOMBRE?", "#N/D", "#ЗНАЧ!"),
    ],
)
def test_an_error_value_is_refused_by_row_and_column(error):
    rows = [HEADER, ["Ada", error, "17:00"], [error, "2", "17:00"]]
    for data in (workbook(*rows), "\n".join(map(",".join, rows))):
        with pytest.raises(LabError, match=r"row 2, household: .* error.*\n- row 3, name"):
            read(data)


def test_an_error_is_no_comment_and_a_hash_is_no_error():
    with pytest.raises(LabError, match="row 3, name: '#REF!'"):
        read("name,household,work_end\nAda,1,\n#REF!,,")
    assert read("name,household,work_end,age\nAda,#3,,#N/A\n#####\n#Ask Ben!") == [
        ("Ada", 3, None, 1)
    ]


def test_a_formula_with_no_result_is_no_household():
    with pytest.raises(LabError, match="row 2, household: '=D2' is a formula with no stored"):
        read(workbook(HEADER, ["Ada", "=D2"]))


def test_a_merged_value_applies_to_all_its_rows_and_no_further():
    book = workbook(
        [*HEADER, "Pace"], ["Ada", "Oak", "18:15", 2], ["Ben", None, "hidden"], ["Cy", "Elm"]
    )
    assert read(merged(book, "B2:B3", "C2:C3", "D2:D1048576")) == [
        ("Ada", 1, 1095, 2),
        ("Ben", 1, 1095, 2),
        ("Cy", 2, None, 2),
    ]


def test_merged_titles_headers_notes_and_tall_rows_make_no_residents():
    book = workbook(
        ["Name"],
        [*HEADER, "Contact"],
        [None, None, None, "Phone", "Mail"],
        ["Ada", 1, "18:15", "555"],
        [None, None, None, "556"],
        ["Note: from the survey"],
    )
    ranges = ("A1:XFD1", "A2:A3", "B2:B3", "C2:C3", "D2:E2", "A4:A5", "B4:B5", "C4:C5", "A6:E7")
    assert read(merged(book, *ranges)) == [("Ada", 1, 1095, 1)]
