"""The room's module alone in a page, with a stand-in for the widget's model, and no server."""

from labkit.core.shipped import shipped
from labkit.views.controls import styles
from labkit.views.esm import bundle
from labkit.views.workshop.plan import plan_of

PAGE = '<style>{}</style><body style="margin:0"><div class="lab" style="width:1000px"></div>'

LOAD = "source => import(URL.createObjectURL(new Blob([source], {type: 'text/javascript'})))"

MOUNT = """([module, plan]) => {
  const listeners = [];
  window.sent = [];
  window.give = (next) => { plan = next; listeners.forEach((each) => each()); };
  const model = { get: () => plan, on: (_, f) => listeners.push(f), off() {}, send: (m) => sent.push(m) };
  window.unmount = module.default.render({ model, el: document.querySelector(".lab") });
}"""

# The count and the middle of the pixels near a colour, as the picture's 1000 by 560.
FIND = """(canvas, [colour, tolerance]) => {
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  let [count, x, y] = [0, 0, 0];
  for (let n = 0; n < data.length; n += 4) {
    if (data[n + 3] < 150 || colour.some((c, k) => Math.abs(data[n + k] - c) > tolerance)) continue;
    [count, x, y] = [count + 1, x + ((n / 4) % width), y + Math.floor(n / 4 / width)];
  }
  return { count, x: (1000 * x) / count / width, y: (1000 * y) / count / width };
}"""
EMERALD, GOLD = [0, 180, 80], [255, 215, 0]


def module_in(page, name):
    return page.evaluate_handle(LOAD, bundle(shipped("widgets") / name))


class LoneRoom:
    def __init__(self, browser, shop, speed=1, before="", **options):
        self.shop, self.speed, self.faults = shop, speed, []
        self.page = page = browser.new_page(viewport={"width": 1000, "height": 700}, **options)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.route("**", lambda r: r.fulfill(body=PAGE.format(styles()), content_type="text/html"))
        page.goto("http://127.0.0.1/")
        page.evaluate(f"() => {{ {before} }}")
        page.evaluate(MOUNT, [module_in(page, "room.js"), self.plan])
        page.wait_for_function("sent.length")
        self.canvas = page.locator(".room-life")

    @property
    def plan(self):
        return plan_of(self.shop._world, self.speed)

    def replan(self):
        self.page.evaluate("plan => give(plan)", self.plan)

    def find(self, colour, tolerance=30):
        return self.canvas.evaluate(FIND, [colour, tolerance])
