import re

import nbformat
from playwright.sync_api import expect

from labkit.evening import Content
from labkit.views.evening.block.camera import Camera, Lens
from labkit.views.evening.block.site import Site


def middle_of_room(me, number):
    box, site = me.block.bounding_box(), Site(Content.shipped().scenario("courtyard"))
    lens = Lens(Camera(), site.extent, box["width"], box["height"])
    return dict(zip("xy", lens.project(*site.rooms[number].spot(0, 0)), strict=True))


def play_the_whole_loop(me):
    page = me.page
    expect(me.clock).to_have_text("16:00")

    # Inspect
    with me.repainting():
        me.control("Neighbour").select_option(label="Dev")
    me.sees("Work ends at 18:10")
    for camera_move in ("Turn", "+", "Fit"):
        with me.repainting(-2):
            me.click(camera_move)
    box = me.block.bounding_box()
    with me.repainting(-2):
        page.mouse.move(box["x"] + 200, box["y"] + 200)
        page.mouse.down()
        page.mouse.move(box["x"] + 260, box["y"] + 220, steps=3)
        page.mouse.up()
    with me.repainting(-2):
        me.block.press("0")
    me.block.press("PageDown")
    expect(me.control("Floor")).to_have_value("Ground")

    # Build
    me.click("Build")
    me.sees("Preview: nothing is built yet")
    me.block.click(position=middle_of_room(me, 4))
    expect(me.control("Room")).to_have_value("Room 4")
    me.click("Place it")
    me.sees("Shared Kitchen in room 4")
    me.click("Place it")
    me.sees("Room 4 is taken")
    me.control("Footpath").check()
    me.sees("€1,069.25 of €2,500.00")
    me.click("Undo")
    expect(me.control("Footpath")).not_to_be_checked()
    me.click("Undo", "Redo")
    me.sees("€769.25 of €2,500.00")

    # Try
    me.click("Start the trial", "+15 min")
    expect(me.clock).to_have_text("16:15")
    me.control("Original beside").check()
    expect(me.view.get_by_role("application")).to_have_count(2)
    me.control("Speed").select_option(label="Normal")
    me.click(*["+15 min"] * 6)
    with me.repainting():
        me.click("Play")
        me.sees("Sits down to a meal")
    me.click("Pause")
    expect(me.button("Play")).to_be_visible()
    me.view.get_by_role("slider").press("Home")
    expect(me.clock).to_have_text("16:00")
    me.click("Skip to the end")

    # Compare
    me.sees("23 of 24 get their evening, up from 12. Nora loses 81 minutes.")
    expect(me.control("Neighbour")).to_have_value("Dev")
    for who in ("Hugo", "Nora"):
        me.view.locator(f'.mark-rect [aria-label*="name: {who}; before"]').click()
        expect(me.control("Neighbour")).to_have_value(who)
    expect(me.view.locator('[aria-label*="On shift at Shared Kitchen"]')).to_be_visible()
    me.text("Each measure apart").scroll_into_view_if_needed()
    expect(me.view.locator("svg").get_by_text("€716.00")).to_be_visible()
    me.click("Inspect")
    expect(me.control("Neighbour")).to_have_value("Nora")

    # Another idea, against the first
    me.click("Compare", "Try another idea", "Remove")
    me.control("Footpath").check()
    me.sees("€312.00 of €2,500.00")
    me.click("Start the trial", "Skip to the end")
    me.sees("15 of 24 get their evening, up from 12.")
    me.control("Against").select_option(label="1. Shared Kitchen in room 4")
    me.sees("15 of 24 get their evening, down from 23.")

    me.click("Save and share", "Start a fresh evening")
    expect(me.clock).to_have_text("16:00")
    me.click("Save and share", "Open it")
    me.sees("Your reports")


def test_the_whole_loop_in_the_served_app(app, visit):
    me = visit(f"{app}evening")
    play_the_whole_loop(me)

    me.click("Try")
    me.view.get_by_role("slider").press("Home")
    me.click("+15 min")
    expect(me.clock).to_have_text("16:15")
    me.page.reload()
    expect(me.clock).to_have_text("16:15")
    expect(me.button("Play")).to_be_visible()


def test_the_whole_loop_in_jupyterlab(lab, visit):
    me = visit(lab("01_an_evening_back.ipynb"))
    me.run_notebook()
    play_the_whole_loop(me)


def test_two_visitors_do_not_affect_each_other(app, visit):
    one, other = visit(f"{app}evening"), visit(f"{app}evening")
    with other.repainting():
        other.click("Turn")
    other.page.wait_for_timeout(500)
    still = other.pixels()

    one.click("Build")
    one.control("Later hours").check()
    one.click("Start the trial")
    with one.repainting():
        one.click("Play")
        one.sees("Finishes work")
    one.sees("Playing an evening")  # says the pet
    assert (other.pixels(), other.clock.inner_text().strip()) == (still, "16:00")

    one.page.close()
    other.click("Build")
    expect(other.control("Later hours")).not_to_be_checked()
    other.control("Footpath").check()
    other.click("Start the trial", "Skip to the end")
    other.sees("15 of 24 get their evening")


def edges(locator):
    box = locator.bounding_box()
    return box["y"], box["y"] + box["height"]


def test_phones_in_portrait_and_landscape(app, visit):
    me = visit(f"{app}evening", (390, 844), has_touch=True, device_scale_factor=2)
    floors, times, panel = map(me.view.locator, (".lab-floor-row", ".lab-time-row", ".lab-panel"))
    with me.repainting():
        me.button("Hide the panel").tap()
    expect(me.control("Neighbour")).to_be_hidden()
    expect(floors).to_be_in_viewport(ratio=1)
    assert edges(times)[1] <= edges(panel)[0] < edges(panel)[1] <= 844
    canvas = me.view.locator("canvas").last
    assert canvas.evaluate("canvas => canvas.width / canvas.clientWidth") == 2

    me.button("Show the panel").tap()
    me.button("Build").tap()
    me.sees("Preview: nothing")
    me.block.tap(position=middle_of_room(me, 5))
    expect(me.control("Room")).to_have_value("Room 5")

    me.page.set_viewport_size({"width": 844, "height": 390})
    me.click("Inspect")
    for part in (floors, me.block, times):
        expect(part).to_be_in_viewport(ratio=1)
    assert edges(floors)[1] <= edges(me.block)[0] < edges(me.block)[1] <= edges(times)[0]
    assert me.page.evaluate("document.documentElement.scrollWidth") <= 844


def test_a_view_shown_twice_has_one_clock_and_a_rerun_stops_it(lab, visit, tmp_path):
    cells = [
        "from labkit.views.evening import play\nviews = []",
        "views.append(play())\ndisplay(views[-1], views[-1])",
        "print('playing:', [view._player.playing for view in views])",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "home" / "notebooks" / "twice.ipynb")
    me = visit(lab("twice.ipynb"))
    me.run_notebook()
    me.control("Speed").select_option(label="Slow")
    with me.repainting():
        me.click("Play", "Turn")
    expect(me.page.locator(".lab-clock").last).to_have_text(re.compile("16:(?!00)|17:"))

    for index in (1, 2):
        me.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {index}")
        me.command("notebook:run-cell")
    expect(me.page.get_by_text("playing: [False, False]")).to_be_attached()
    expect(me.clock).not_to_have_text("16:00")
