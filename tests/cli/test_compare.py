import json
import subprocess
import sys

import pytest

from labkit.evening import Design, compare
from tests.cli.commands import labkit


def test_the_table_leads_with_the_answer_and_labels_its_limits():
    lines = labkit("compare", "--late-hours").out.splitlines()
    assert lines[0] == "23 of 24 get their evening, up from 12. Jules loses 75 minutes."
    assert ["Jules", "90", "15", "-75", "20:44", "€26.25"] in [line.split() for line in lines]
    assert any("leaves out what the outside shops use" in line for line in lines)


def test_every_flag_reaches_the_same_comparison_as_python():
    printed = labkit(
        *("compare", "--footpath", "--late-hours", "--no-collection", "--json", "--seed", 3),
        *("--service", "evening:kitchen", "--service", "grocery_pickup:locker@1"),
        *("--disconnect", "water", "--scenario", "street"),
    )
    design = Design(
        footpath=True,
        late_hours=True,
        collection=False,
        disconnect=["water"],
        services={1: "grocery_pickup:locker", 2: "evening:kitchen"},
    )
    assert json.loads(printed.out) == compare(design, scenario="street", seed=3).to_dict()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--service evening:kichen", "Did you mean 'evening:kitchen'?"),
        ("--service evening:kitchen@2 --service grocery_pickup:locker@2", "Room 2 is taken"),
        ("--service evening:kitchen@0", "'0' is not a room"),
        ("--service evening:kitchen@12", "There is no room 12"),
        ("--service grocery_pickup:locker " * 3, "€437.00 over budget"),
        ("--disconnect gas", "use 'water', 'power' or 'sewage'"),
        ("--scenario [bold]moon", "'[bold]moon'"),
    ],
)
def test_bad_input_exits_2_with_a_plain_message(arguments, message):
    status, out, err = labkit("compare", *arguments.split())
    assert (status, out) == (2, "")
    assert message in err


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)


def test_help_loads_no_slow_library():
    ran = python("-X", "importtime", "-m", "labkit", "--help")
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "compare" in ran.stdout
    assert "typer" in imported
    assert not imported & {"altair", "panel", "polars", "scipy", "ipywidgets"}


def test_a_service_grows_with_the_residents_unless_a_size_is_given(tmp_path, home):
    rows = "".join(f"P{n},{n + 1},17:00\n" for n in range(50))
    (tmp_path / "us.csv").write_text(f"name,household,work_end\n{rows}")
    options = [
        "compare",
        "--residents",
        tmp_path / "us.csv",
        "--service",
        "evening:kitchen",
        "--json",
    ]
    grown, sized = labkit(*options), labkit(*options, "--size", 1)
    costs = [
        json.loads(each.out)["changed"]["totals"]["construction_cents"] for each in (grown, sized)
    ]
    assert costs == [3 * 71_600, 71_600]
    assert ("3 times over" in grown.err, "times over" in sized.err) == (True, False)
    assert "--size: size: 0 is too low" in labkit(*options, "--size", 0).err
