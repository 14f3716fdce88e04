"""One resident in words: their schedule, and their evening so far."""

from labkit.core.units import clock
from labkit.evening.definitions.hours import END, START
from labkit.evening.report.wording import describe_activity, describe_event, describe_rejection
from labkit.evening.rules.outcomes import courtyard_minutes, timeline
from labkit.evening.rules.run import Run
from labkit.evening.rules.state import Activity
from labkit.views.evening.block.sprites import Pose, figure, look_of
from labkit.views.kit.controls import tag, wrap

ACTIVITY_STYLES = {
    Activity.WORK: ("Work", "#d9cfc0"),
    Activity.WALK: ("Walking", "#e3a72f"),
    Activity.QUEUE: ("Queueing", "#cf5a13"),
    Activity.SHOP: ("Shopping", "#9b6bb3"),
    Activity.COOK: ("Cooking", "#d9769b"),
    Activity.EAT: ("Eating", "#5b9a68"),
    Activity.SHIFT: ("On shift", "#5b4a42"),
    Activity.WAIT: ("Waiting", "#efe3cd"),
    Activity.COURTYARD: ("Courtyard", "#1b74a8"),
    Activity.REST: ("Resting", "#c5dbe6"),
}


def portrait(resident_id: str, household: int) -> str:
    """The same figure that walks on the canvas, as SVG."""
    sketch = figure(look_of(resident_id, household), Pose.CHEER, 0)
    points = iter(sketch.points)
    shapes = []
    for corners, colour, alpha in zip(sketch.corners, sketch.colours, sketch.alphas, strict=True):
        outline = " ".join("{:.3f},{:.3f}".format(*next(points)) for _ in range(corners))
        shapes.append(f'<polygon points="{outline}" fill="{colour.css}" opacity="{alpha}"/>')
    return f'<svg viewBox="-0.55 -1.2 1.1 1.35" aria-hidden="true">{"".join(shapes)}</svg>'


def schedule(run: Run, resident_id: str) -> list[str]:
    person, evening = run.person(resident_id), run.evening
    resident, roster = person.resident, run.setup.roster
    if resident.work_end is None:
        lines = ["At home all day"]
    elif resident.work_end > END:
        lines = ["Away at work all evening"]
    else:
        lines = [f"Work ends at {clock(resident.work_end)}"]
    if evening.luck and person.work_end and person.work_end != resident.work_end:
        lines[0] += f", but tonight at {clock(person.work_end)}"
    if person.is_shopper:
        lines.append("Shops and cooks for the household")
    lines += [
        f"Shift at {post.place.name}, {clock(post.shift_start)}–{clock(post.close)}"
        for post in evening.outlets
        if post.worker is person
    ]
    if resident.pace != 1:
        lines.append(f"Trips take {resident.pace:g} times as long")
    mates = [roster.labels[m.resident.id] for m in person.household.members if m is not person]
    room = evening.scenario.layout.room_below(resident.household)
    home = f" ({resident.household_name})" if resident.household_name else ""
    lines.append(f"Lives above room {room}{home}" + (f" with {', '.join(mates)}" if mates else ""))
    return lines


def card(run: Run, resident_id: str) -> str:
    resident = run.person(resident_id).resident
    facts = wrap("ul", (tag("li", line) for line in schedule(run, resident_id)))
    about = wrap("div", [tag("h3", run.setup.roster.labels[resident_id]), facts])
    return wrap("div", [portrait(resident_id, resident.household), about], "lab-person")


def status(run: Run, resident_id: str) -> str:
    """What they are doing now, over a strip of the evening so far."""
    person, evening = run.person(resident_id), run.evening
    strip = (
        f'<i style="width:{100 * (span.end - span.start) / (END - START):.2f}%;'
        f'background:{ACTIVITY_STYLES[span.activity][1]}"></i>'
        for span in timeline(evening, person)
    )
    minutes, goal = courtyard_minutes(evening, person), evening.scenario.courtyard.goal_minutes
    doing = describe_activity(person.activity, person.place.name)
    tally = f"{minutes} courtyard min" + (" ✓" if minutes >= goal else "")
    heading = wrap("div", [tag("b", doing), tag("span", tally)], "lab-spread")
    return heading + wrap("div", strip, "lab-strip")


def diary(run: Run, resident_id: str, *, latest_first: bool = False) -> str:
    currency = run.setup.scenario.currency
    entries = []
    for event in run.evening.events:
        if event.resident == resident_id:
            passed_over = (tag("small", describe_rejection(each)) for each in event.rejected)
            text = wrap("div", [tag("span", describe_event(event, currency)), *passed_over])
            kind = "lab-setback" if event.reason else ""
            entries.append(wrap("li", [tag("time", clock(event.minute)), text], kind))
    if not entries:
        return tag("p", "Nothing has happened to them yet.", "lab-faint")
    return wrap("ol", reversed(entries) if latest_first else entries, "lab-diary")
