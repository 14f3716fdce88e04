import json
import re
import shutil
import socket
import threading
from collections import defaultdict
from copy import copy
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit

import pytest
from playwright.sync_api import expect

from labkit.evening import Content, Design
from labkit.evening.definitions.setup import Setup
from labkit.evening.files.links import link_for
from tests.app.samples import crowd
from tests.browser import hosts
from tests.cli.commands import labkit
from tests.workshop.samples import BAKER, write

FIXTURES = Path(__file__).parents[1] / "fixtures"
GROUP = ("--group", "password")
OAUTH = ("--group", "generic", "--allow", "*@school.example")
READ = {"op": "presence", "schemaVersion": 1}
SCRIPT = "widgets/anywidget@1/dist/index"


def asker(browser, address):
    """Requests with a jar of cookies, and no page."""
    return browser.new_context(base_url=address).request


def log_in(client, name, shared="chalk-dust", own="my own words", **more):
    form = {"username": name, "password": shared, "own": own, "new": "yes", **more}
    return client.post("login", form=form, max_redirects=0)


def test_every_route_needs_a_login_and_a_name_needs_its_own_password(browser, tmp_path):
    with hosts.served(tmp_path, *GROUP, LABKIT_PASSWORD="chalk-dust") as address:
        ada, other = asker(browser, address), asker(browser, address)
        for page in ("", "evening", "tinkerer", "yard", "balance", "pet", "evening/autoload.js"):
            assert other.get(page, max_redirects=0).status in (302, 401, 403), page
        assert (other.get(SCRIPT).status, other.post("pet/operator").status) == (403, 403)

        welcome = log_in(ada, "Ada Ng", then="//elsewhere.example")
        assert (welcome.status, welcome.headers["location"][:2]) == (303, "./")
        assert ada.get(SCRIPT).status == 200
        assert "not the group’s password" in log_in(other, "Ben", shared="guess").text()
        assert "not the group’s." in log_in(other, "Ben", own="chalk-dust").text()
        assert "That name is taken" in log_in(other, " ADA  ng", own="a good guess").text()
        assert "Nobody here has that name" in log_in(other, "Ada Gn", new="").text()
        assert other.get(SCRIPT).status == 403
        assert log_in(other, "../../Ben", shared="Chalk Dust").status == 303
        assert other.get("Bench/").url == f"{address}balance"
        for typed in ("evenin", "evening/odds/"):
            lost = other.get(typed)
            way_back = re.search(r'<a href="(.*?)">Go to', lost.text())[1]
            assert (lost.status, urljoin(lost.url, way_back)) == (404, address)

        accounts = tmp_path / "home/groups/password/accounts"
        shutil.copy(FIXTURES / "account-1.json", accounts / "old-hand-f23766a06e2fda3f596e.json")
        assert log_in(other, "Old Hand").status == 403
        assert log_in(other, "Old Hand", own="from last term").status == 303
    assert ["my own words" in each.read_text() for each in accounts.glob("*.json")] == [False] * 3


AT_16_15 = re.compile(r'"minute": ?975')  # the page's clock gets there before the server hears


def enter(visit, address, name):
    me = visit(address, reduced_motion="reduce")
    hosts.log_in(me, name, "chalk-dust")
    return me


def test_each_of_a_group_has_their_own_saves_and_pet_through_a_restart(browser, visit, tmp_path):
    shipped, port = Content.shipped(), hosts.free_port()
    setup = Setup(
        design=Design(footpath=True), scenario=shipped.scenario("courtyard"), roster=shipped.roster
    )
    options = (*GROUP, "--content", str(write(tmp_path / "class", "tinkerer", BAKER)))
    environment = {"LABKIT_PASSWORD": "chalk-dust", "MEM_LIMIT": ""}  # a worker for each core
    with hosts.served(tmp_path, *options, port=port, **environment) as address:
        ada = enter(visit, f"{address}evening?design={link_for(setup, None)}", "Ada")
        expect(ada.control("Footpath")).to_be_checked()
        ben = enter(visit, f"{address}evening", "Ben")
        with ben.repainting():
            ben.click("Turn")
        ben.page.wait_for_timeout(500)
        still = ben.pixels()
        with ada.repainting():
            ada.click("Turn")
        assert ben.pixels() == still
        ada.click("Odds")
        ada.control("Evenings").select_option("25,000")
        ada.sees(re.compile("Leading|workers?"))
        ben.click("Build")
        expect(ben.control("Footpath")).not_to_be_checked()
        expect(ben.view.get_by_role("img", name="Clankie: Idle")).to_be_visible()
        ada.click("Stop", "Start the trial", "+15 min")
        expect(ada.clock).to_have_text("16:15")
        saves = partial(tmp_path.glob, "home/groups/password/homes/*/**/*.json")
        ada.wait_until(lambda: any(AT_16_15.search(each.read_text()) for each in saves()))
        ben.page.close()
        assert ada.faults == []
    with hosts.served(tmp_path, *options, port=port, LABKIT_PASSWORD="chalk-dust"):
        ada.page.get_by_role("button", name="Reload").click()
        expect(ada.page.get_by_role("dialog")).to_be_hidden()
        expect(ada.clock).to_have_text("16:15")
        ada.faults.clear()  # of the connections that were refused meanwhile
        ada.view.get_by_role("link", name="Log out").click()
        expect(ada.page.get_by_label("Your name")).to_be_visible()
        is_told_of_log_out(ada)
    copies = tmp_path.glob("home/groups/password/homes/*/content/workshop/tinkerer.toml")
    assert ["Bea" in each.read_text() for each in copies] == [True, True]


def another_tab(me, address):
    tab = copy(me)
    tab.page, tab.faults = me.page.context.new_page(), []
    tab.watch()
    tab.page.goto(address)
    return tab


def is_told_of_log_out(me):
    expect(me.page.get_by_role("alert")).to_contain_text("You are logged out")
    expect(me.view).to_be_hidden()
    me.faults[:] = [each for each in me.faults if "403" not in each]  # the pet may have asked


def saves_in(folder):
    return {path: path.read_bytes() for path in folder.glob("home/groups/*/homes/**/*.json")}


def test_a_log_out_stops_every_other_tab(visit, tmp_path):
    with hosts.served(tmp_path, *GROUP, LABKIT_PASSWORD="chalk-dust") as address:
        ada = enter(visit, f"{address}pet", "Ada")
        with ada.page.context.expect_event("request", lambda r: "operator" in r.url) as asked:
            other = another_tab(ada, f"{address}evening")
        token, jar = asked.value.headers["authorization"], ada.page.context.cookies()

        def pet_answers():
            cookies = "; ".join(f"{each['name']}={each['value']}" for each in jar)
            headers = {"Authorization": token, "Cookie": cookies}
            return ada.page.request.post(asked.value.url, headers=headers, data=READ).status

        # One tab stays although it is told to leave, and one has not finished loading.
        other.click("Build")
        other.control("Footpath").check()
        other.click("Save and share")
        expect(other.control("Link to this design")).to_be_visible()
        other.page.evaluate("() => { navigation.onnavigate = (event) => event.preventDefault() }")
        loading = another_tab(ada, "about:blank")
        loading.page.route("**/widgets/anywidget*/**", lambda _route: None)
        with loading.page.expect_request("**/widgets/anywidget*/**"):
            loading.page.goto(f"{address}yard")
        assert pet_answers() == 200

        ada.page.get_by_role("link", name="Log out").click()
        is_told_of_log_out(ada)
        is_told_of_log_out(loading)
        assert pet_answers() == 403
        saves = saves_in(tmp_path)
        other.page.get_by_label("Later hours").dispatch_event("click")
        hosts.log_in(ada, "Ada", "chalk-dust")
        ada.sees("A lab for small living systems")
        assert saves_in(tmp_path) == saves != {}


def test_a_reset_stops_the_old_pages_and_only_its_code_gets_the_name_back(visit, home, tmp_path):
    with hosts.served(tmp_path, *GROUP, LABKIT_PASSWORD="chalk-dust") as address:
        ada = enter(visit, address, "Ada")
        expect(ada.view.get_by_role("img", name="Clankie: Idle")).to_be_visible()  # all has loaded
        code = re.search(r"code is (\S+)", labkit("reset-password", "Ada").out)[1]
        is_told_of_log_out(ada)
        hosts.log_in(ada, "Ada", "chalk-dust")
        ada.page.get_by_label("Reset code").fill(code)
        ada.faults.clear()  # of the log-in that was refused
        hosts.log_in(ada, "Ada", "chalk-dust")
        ada.sees("A lab for small living systems")


class Provider(BaseHTTPRequestHandler):
    """Just enough of OAuth. The code is the visitor's address."""

    def reply(self, data):
        self.send_response(200)
        self.end_headers()
        self.wfile.write((data if isinstance(data, str) else json.dumps(data)).encode())

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.reply({"access_token": form["code"][0]})

    def do_GET(self):
        if bearer := self.headers["Authorization"]:
            self.reply({"email": bearer.removeprefix("Bearer ")})
        else:
            asked = defaultdict(lambda: [""], parse_qs(urlsplit(self.path).query))
            query = urlencode({"code": "ada@school.example", "state": asked["state"][0]})
            self.reply(f'<!doctype html><a href="{asked["redirect_uri"][0]}?{query}">Agree</a>')


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever).start()
        at = f"http://127.0.0.1:{server.server_port}"
        urls = {f"PANEL_OAUTH_{name}_URL": f"{at}/" for name in ("AUTHORIZE", "TOKEN", "USER")}
        yield urls | {"PANEL_OAUTH_KEY": "lab", "PANEL_OAUTH_SECRET": "hush"}
        server.shutdown()


def test_oauth_lets_in_only_those_who_are_allowed(browser, provider, tmp_path):
    with hosts.served(tmp_path, *OAUTH, **provider) as address:
        for who, is_let_in in (("ada@school.example", True), ("eve@else.example", False)):
            client = asker(browser, address)
            assert client.get(SCRIPT).status == 403
            away = client.get("login", max_redirects=0).headers["location"]
            state = parse_qs(urlsplit(away).query)["state"][0]
            client.get("login", params={"code": who, "state": state}, max_redirects=0)
            assert client.get("tinkerer", max_redirects=0).status == 200
            assert any(tmp_path.glob(f"home/groups/generic/homes/{who[:3]}-*")) == is_let_in


def test_an_oauth_log_out_ends_the_log_in_and_does_not_lead_back_in(
    browser, visit, provider, tmp_path
):
    with hosts.served(tmp_path, *OAUTH, **provider) as address:
        ada = visit(address, reduced_motion="reduce")
        ada.page.get_by_role("link", name="Agree").click()
        ada.sees("A lab for small living systems")
        other = another_tab(ada, address)
        other.sees("A lab for small living systems")
        thief = browser.new_context(storage_state=ada.page.context.storage_state()).request
        assert thief.get(address + SCRIPT).status == 200
        ada.page.get_by_role("link", name="Log out").click()
        is_told_of_log_out(ada)
        is_told_of_log_out(other)
        assert thief.get(address + SCRIPT).status == 403
        ada.page.get_by_role("button", name="Log in again").click()
        ada.page.get_by_role("link", name="Agree").click()
        ada.sees("A lab for small living systems")
        ada.page.goto("about:blank")


@pytest.mark.parametrize(("mark", "residents"), [("#", 600), ("?", 200)])
def test_a_long_link_survives_an_oauth_log_in(visit, provider, tmp_path, mark, residents):
    link = link_for(crowd(residents), None)
    assert len(link) > 4_096  # the most that a cookie holds
    with hosts.served(tmp_path, *OAUTH, **provider) as address:
        ada = visit(f"{address}evening{mark}design={link}", reduced_motion="reduce")
        expect(ada.page.get_by_role("link", name="Agree")).to_be_visible()
        assert len(ada.page.url) < 1_000
        ada.page.get_by_role("link", name="Agree").click()
        expect(ada.control("Footpath")).to_be_checked()
        expect(ada.page).to_have_url(f"{address}evening")
        ada.click("Save and share")
        expect(ada.control("Link to this design")).to_have_value(f"{address}evening#design={link}")
        ada.page.goto("about:blank")


def test_a_link_survives_a_password_log_in_and_is_followed_once(visit, tmp_path):
    link = link_for(crowd(600), None)
    with hosts.served(tmp_path, *GROUP, LABKIT_PASSWORD="chalk-dust") as address:
        ada = visit(f"{address}evening#design={link}", reduced_motion="reduce")
        hosts.log_in(ada, "Ada", "a misreading")
        expect(ada.page.get_by_role("alert")).to_contain_text("not the group’s password")
        ada.faults.clear()
        hosts.log_in(ada, "Ada", "chalk-dust")
        expect(ada.control("Footpath")).to_be_checked()
        expect(ada.page).to_have_url(f"{address}evening")

        ada.control("Footpath").uncheck()
        ada.click("Start the trial", "+15 min")
        expect(ada.clock).to_have_text("16:15")
        ada.page.reload()
        expect(ada.clock).to_have_text("16:15")

        ada.page.evaluate("link => { location.hash = 'design=' + link }", link[:-9])
        ada.sees("damaged or cut short")
        ada.page.evaluate("link => { location.hash = 'design=' + link }", link)
        expect(ada.control("Footpath")).to_be_checked()
        expect(ada.page).to_have_url(f"{address}evening")
        ada.page.goto("about:blank")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--address", "0.0.0.0"], "Add --group password"),
        (["--group", "password", "--address", "0.0.0.0"], "Add --host"),
        (["--port", "{taken}"], "Choose another with --port"),
        (["--group", "github"], "Say who may come in"),
        (["--group", "pasword", "--allow", "*"], "Did you mean 'password'"),
    ],
)
def test_a_server_that_would_be_open_or_useless_does_not_start(tmp_path, options, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        filled = [each.format(taken=taken.getsockname()[1]) for each in options]
        with pytest.raises(AssertionError, match=message), hosts.served(tmp_path, *filled):
            pass
