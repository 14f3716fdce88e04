"""The room's module alone in a page, with a stand-in for the widget's model, and no server."""

from labkit.core.shipped import shipped
from labkit.views.kit.controls import styles
from labkit.views.kit.esm import bundle
from labkit.views.workshop.plan import plan_of

PAGE = '<style>{}</style><body style="margin:0"><div class="lab" style="width:1000px"></div>'

LOAD = "source => import(URL.createObjectURL(new Blob([source], {type: 'text/javascript'})))"

MOUNT = """([module, plan]) => {
  const listeners = [];
  window.sent = [];
  window.give = (next) => { plan = next; listeners.forEach((each) => each()); };
  const [on, send] = [(_, each) => listeners.push(each), (message) => sent.push(message)];
  const model = { get: () => plan, on, off() {}, send };
  window.unmount = module.default.render({ model, el: document.querySelector(".lab") });
}"""

# Pip, by a green that nothing else in the room has: its area, middle, brightness and eyes.
FIND_CORE = """canvas => {
  const [{ width, height }, context] = [canvas, canvas.getContext("2d")];
  const { data } = context.getImageData(0, 0, width, height);
  let [count, x, y, light, eyes] = [0, 0, 0, 0, 0];
  for (let n = 0; n < data.length; n += 4) {
    const green = data[n + 1];
    if (data[n + 3] < 250 || green < data[n] + 75 || green < data[n + 2] + 40) continue;
    [count, x, y, light] = [count + 1, x + ((n / 4) % width), y + n / 4 / width, light + green];
  }
  if (!count) return null;
  [x, y] = [x / count, y / count];
  const middle = context.getImageData(x - 10, y - 8, 20, 12).data;
  for (let n = 0; n < middle.length; n += 4) eyes += middle[n] + middle[n + 2] > 490;
  return { count, x, y, eyes, light: light / count };
}"""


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
        page.wait_for_function("sent.length", polling=20)
        self.canvas = page.locator(".room-life")

    @property
    def plan(self):
        return plan_of(self.shop._world, self.speed)

    def replan(self):
        self.page.evaluate("plan => give(plan)", self.plan)
