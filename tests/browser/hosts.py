"""Start the two hosts on loopback, and a real Chromium that notes anything amiss."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect, sync_playwright

from tests.browser import forks

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    """The headless shell draws the same pages, without the cost of a window around them."""
    first = os.environ.get("LABKIT_CHROMIUM", "chromium-headless-shell")
    names = [first, "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


# The address bar's pages cost seconds in every window. This list replaces Playwright's own.
_UNWANTED = (
    "InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,"
    "WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton,DestroyProfileOnBrowserClose,"
    "LensOverlay,MediaRouter,OptimizationHints,PaintHolding,Translate,AimEnabled,"
    "NetworkTimeServiceQuerying,PreconnectToSearch,SkipListAccountsWithoutGaiaCookies"
)


# No other host can be reached, not even by a websocket or by the browser's own services.
_LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
_OUTSIDE = re.compile(r"^(http|ws)s?://(?!127\.0\.0\.1[:/])")


@contextmanager
def chromium(*options):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=find_chromium(),
            args=[f"--disable-features={_UNWANTED}", *_LOOPBACK_ONLY, *options],
        )


class GuardedBrowser:
    """Aborts each request for another host, from any tab or worker, and lists it in ``outside``.

    Routing turns the browser's cache off, so benchmarks use the plain browser.
    """

    def __init__(self, browser):
        self._browser, self.outside = browser, []

    def new_context(self, **options):
        context = self._browser.new_context(**options)
        context.route(_OUTSIDE, self._abort)
        context.on("page", lambda page: page.on("websocket", self._note_if_outside))
        return context

    def new_page(self, **options):
        return self.new_context(**options).new_page()

    def _abort(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def _note_if_outside(self, websocket):
        if _OUTSIDE.match(websocket.url):
            self.outside.append(websocket.url)


def _run_command(arguments, environment, log, origin):
    from labkit.cli import main

    if origin:
        forks.fork_workers_from(origin)
    os.environ.update(environment)
    with log.open("a") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    sys.argv = ["labkit", *arguments]
    main()


@contextmanager
def running(arguments, port, folder, environment):
    """Run a labkit command with its own home until it listens; fail if it logs a traceback."""
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / "server.log"
    log.touch()
    private = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {name: str(folder / name) for name in private} | environment
    environment["LABKIT_HOME"] = str(folder / "home")
    origin = forks.for_workers() if arguments[0] == "serve" else None
    process = forks.CONTEXT.Process(target=_run_command, args=(arguments, environment, log, origin))
    process.start()
    try:
        wait_for(port, process.is_alive, log)
        yield
        require_no_traceback(log)
    finally:
        process.terminate()
        process.join(30)
        process.kill()
        process.join()


def require_no_traceback(log):
    """But for Jupyter, which logs one or two when it passes a reply to a page that has left."""
    text = log.read_text()
    excused = ("raise WebSocketClosedError()", "Stream is closed\n\nDuring handling")
    assert text.count("Traceback") == sum(map(text.count, excused)), text


def wait_for(port, is_alive, log):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not _listens(port):
        assert is_alive(), log.read_text()
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.02)


@contextmanager
def started(command, port, log, **options):
    """Any command, as a process of its own, until it listens."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        wait_for(port, lambda: process.poll() is None, log)
        yield process
        require_no_traceback(log)
    finally:
        process.terminate()
        process.wait(PATIENCE_MS / 1000)


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def served(folder, *options, port=None, command="serve", **environment):
    port = port or free_port()
    with running(
        [command, "--no-browser", "--port", str(port), *options], port, folder, environment
    ):
        yield f"http://127.0.0.1:{port}/"


def jupyter_options(port, base, configuration):
    settings = configuration / "lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    return [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        f"--ServerApp.base_url={base}",
        "--IdentityProvider.token=test",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.expose_app_in_browser=True",
    ]


@contextmanager
def jupyterlab(folder, base="/"):
    """Yields a function from a notebook's name to its address."""
    port = free_port()
    options = jupyter_options(port, base, folder / "JUPYTER_CONFIG_DIR")
    # Panel's extension is slow to load. Its half in the browser would ask for it after each save.
    options.append("--ServerApp.jpserver_extensions=panel.io.jupyter_server_extension=False")
    (pages := folder / "JUPYTER_CONFIG_DIR/labconfig").mkdir(exist_ok=True)
    (pages / "page_config.json").write_text(
        '{"buildCheck": false, "disabledExtensions": {"@pyviz/jupyterlab_pyviz": true}}'
    )
    with running(["lab", "--", *options], port, folder, {"JUPYTER_PREFER_ENV_PATH": "0"}):
        yield lambda name: f"http://127.0.0.1:{port}{base}lab/tree/{name}?token=test"


def write_notebook(path, *sources):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = list(map(nbformat.v4.new_code_cell, sources))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)


# In JupyterLab, anywidget gives a widget 2 s to load, which two tests on two cores can exceed.
# This allows the minute that the served app does.
_PATIENT_WIDGETS = """if (location.pathname.includes("/lab/")) {
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = (ms) => timeout(ms === 2000 ? 60_000 : ms);
}"""


class Visitor:
    """One browser window. ``faults`` collects its errors, among them every failed request."""

    def __init__(self, browser, address, size=(1440, 900), **options):
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(_PATIENT_WIDGETS)
        self.page, self.faults = context.new_page(), []
        self.watch()
        self.page.goto(address)

    def watch(self):
        page = self.page
        page.on("console", self._note_if_error)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.view = page.locator(".lab:has(.lab-header)").first

    def _note_if_error(self, message):
        if message.type == "error":
            self.faults.append(f"{message.text} at {message.location['url']}")

    def command(self, name, **arguments):
        """Start one of JupyterLab's own commands."""
        self.page.evaluate("([n, a]) => { jupyterapp.commands.execute(n, a) }", [name, arguments])

    def run_notebook(self):
        self.page.get_by_text("| Idle").wait_for()
        self.command("notebook:run-all-cells")
        self.view.scroll_into_view_if_needed()

    def button(self, name):
        return self.view.get_by_role("button", name=name, exact=True).first

    def click(self, *names):
        for name in names:
            self.page.mouse.move(0, 0)  # or two quick clicks on one spot would be a double click
            self.button(name).click()

    def tap(self, name):
        self.page.mouse.move(0, 0)  # as for a click
        self.button(name).tap()

    def control(self, label):
        return self.view.get_by_label(label, exact=True).filter(visible=True).first

    def type(self, label, text):
        self.control(label).fill(text)
        self.control(label).press("Enter")

    def upload(self, label, path):
        with self.page.expect_file_chooser() as chooser:
            self.click(label)
        chooser.value.set_files(path)

    def download(self, label):
        with self.page.expect_download() as download:
            self.click(label)
        file = download.value.path()
        return file.replace(file.with_name(download.value.suggested_filename))

    def text(self, text):
        return self.view.get_by_text(text).filter(visible=True).first

    def sees(self, text):
        self.text(text).wait_for()  # `expect` would describe the whole page after each look

    @property
    def clock(self):
        return self.view.locator(".lab-clock")

    @property
    def block(self):
        return self.view.get_by_role("application").last

    def pixels(self, layer=-1):
        """A canvas as text: -1 holds the people, -2 the scenery."""
        canvases = self.view.locator("canvas")
        return canvases.nth(canvases.count() + layer).evaluate("canvas => canvas.toDataURL()")

    def wait_until(self, condition):
        for _ in range(PATIENCE_MS // 100):
            if condition():
                return
            self.page.wait_for_timeout(100)
        raise AssertionError("waited in vain")

    @contextmanager
    def repainting(self, layer=-1):
        """What is done inside must change a canvas."""
        self.wait_until(lambda: len(self.pixels(-2)) > 30_000)  # far more than a blank one
        before = self.pixels(layer)
        yield
        self.wait_until(lambda: self.pixels(layer) != before)


def log_in(me, name, shared_password):
    fields = {"Your name": name, "The group’s password": shared_password}
    for label, text in (fields | {"Your own password": f"{name}'s own"}).items():
        me.page.get_by_label(label).fill(text)
    me.page.get_by_role("button", name="I am new").click()
