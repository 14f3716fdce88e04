import altair as alt

from labkit.views.kit.chart import ChartSlot
from tests.views.screen import HandHost


def test_a_highlight_set_while_the_chart_loads_is_not_lost():
    slot = ChartSlot(HandHost())
    viewport = {"width": 400, "height": 300, "pixel_ratio": 1, "reduced_motion": False}
    slot._gauge._receive(slot._gauge, {"view": "first", "viewport": viewport}, [])
    slot.show(lambda _width: alt.Chart().mark_point())
    chart = slot.children[-1]
    slot.highlight({"id": "ada"})
    sent = []
    chart._send = lambda message, buffers: sent.append(message["state"])
    chart.set_state({"_params": {"highlight": {"id": None}}})  # the browser, once it has loaded
    assert sent[-1] == {"_params": {"highlight": {"id": "ada"}}}
