from playwright.sync_api import expect

from tests.browser import hosts


def test_work_moves_from_a_server_that_keeps_nothing_by_one_file_or_a_link(visit, tmp_path):
    with hosts.served(tmp_path / "binder", LABKIT_KEEPS_NO_FILES="1") as address:
        me = visit(address, reduced_motion="reduce")
        me.view.get_by_role("link", name="An evening back").click()
        me.sees("This server keeps no files")
        me.click("Build")
        me.control("Later hours").check()
        me.click("Start the trial", "Play")
        me.page.evaluate("scrollTo(0, 0)")  # a pet that is out of sight does not draw
        me.sees("Playing an evening")
        me.click("Save and share")
        expect(me.button("Copy the link")).to_be_enabled()
        link = me.control("Link to this design").input_value()
        assert link.startswith(f"{address}evening#design=")
        me.view.get_by_role("link", name="labkit").click()
        me.sees("A lab for small living systems")
        expect(me.view.get_by_role("img", name="Clankie: Idle")).to_be_visible(timeout=10_000)
        work = me.download("Download all my work")
        me.page.goto("about:blank")

    with hosts.served(tmp_path / "own") as address:
        me.page.goto(address)
        me.upload("Restore my work", work)
        me.sees("Restored 1 file")
        expect(me.text("keeps no files")).to_be_hidden()
        me.page.goto(f"{address}evening")
        me.sees("Later hours")
        expect(me.button("Skip to the end")).to_be_visible()
        me.page.goto("about:blank")


def test_pages_fit_a_phone(app, visit):
    me = visit("about:blank", (390, 844), reduced_motion="reduce", has_touch=True)
    pages = {"": "Your work", "yard": "Colour", "explore": "Over 200 runs", "balance": "100 runs"}
    pages = {"town": "997 households"} | pages
    for page, words in pages.items():
        me.page.goto(f"{app}{page}")
        me.sees(words)
        assert me.page.evaluate("document.documentElement.scrollWidth") <= 390, page
        for table in me.view.locator("table").filter(visible=True).all():
            assert table.evaluate("e => e.scrollWidth <= e.parentElement.clientWidth"), page
    links = [link.bounding_box() for link in me.view.locator("nav a").all()]
    assert all(0 <= each["x"] <= 390 - each["width"] for each in links), "a link is cut off"
    assert min(min(each["width"], each["height"]) for each in links) >= 44
    form, table = (
        me.view.locator(part).first.bounding_box() for part in (".lab-parameters", "table")
    )
    assert form["y"] < table["y"]


def test_a_page_does_not_announce_its_widgets_to_the_server(app, visit):
    me, sent = visit("about:blank"), []
    me.page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))  # noqa: PLW0108
    me.page.goto(app)
    me.sees("A lab for small living systems")
    me.wait_until(lambda: any("comm_msg" in str(frame) for frame in sent))
    assert [frame for frame in sent if "comm_open" in str(frame)] == []
