"""A view without a browser: a host with a hand-turned clock, and ways to use controls."""

import html
import re
from xml.etree import ElementTree as ET

import ipywidgets as widgets

from labkit import Home, LabError
from labkit.evening.definitions.hours import END
from labkit.presence.presence import Presence
from labkit.views.evening import EveningView
from labkit.views.evening.block.picture import Picture
from labkit.views.evening.stage import Transport
from labkit.views.kit.surface import Surface
from labkit.views.kit.timed import Timed


class HandHost:
    is_shared, keeps_files = False, True

    def __init__(self):
        self.seconds, self.timers, self.closers, self.jobs = 0.0, [], [], []
        self.presence = Presence(Home.default())

    def now(self):
        return self.seconds

    def call(self, callback):
        callback()

    def every(self, _seconds, callback):
        self.timers.append(callback)
        return lambda: self.timers.remove(callback)

    def run(self, job):
        """Jobs wait until the test works them."""
        self.jobs.append(job)
        return lambda: job in self.jobs and self.jobs.remove(job)

    def work(self):
        while self.jobs:
            job, failure = self.jobs.pop(0), None
            try:
                for step in job.steps(None):
                    job.on_step(step)
            except LabError as error:
                failure = error
            job.on_end(failure)

    def on_close(self, callback):
        self.closers.append(callback)

    def wait(self, seconds, frames):
        for _ in range(frames):
            self.seconds += seconds / frames
            for timer in list(self.timers):
                timer()

    def close(self):
        for callback in self.closers:
            callback()


def visible(widget):
    is_hidden = widget.layout and widget.layout.display == "none"
    if "lab-hidden" not in widget._dom_classes and not is_hidden:
        yield widget
        for child in getattr(widget, "children", ()):
            yield from visible(child)


def at(markup, minute):
    """Timed markup, as it is seen in that minute."""
    root = ET.fromstring(f"<div>{markup}</div>")
    for part in root.iterfind(".//*[@data-at]"):
        start, end = map(int, part.get("data-at").split())
        if not start <= minute < end:
            part[:], part.text = [], ""
    return ET.tostring(root, encoding="unicode")


class Screen:
    _reported = _reported_at = 0

    def __init__(self, home, view=EveningView, **of_the_host):
        self.host = HandHost()
        vars(self.host).update(of_the_host)
        self.view = view(self.host, home)

    @property
    def player(self):
        return self.view._player

    def control(self, label):
        found = [w for w in visible(self.view) if getattr(w, "description", None) == label]
        assert found, f"no visible control is labelled {label!r}"
        return found[0]

    @property
    def _transport(self):
        return next((w for w in visible(self.view) if isinstance(w, Transport)), None)

    @property
    def minute(self):
        """Of the browser's clock."""
        time = self._transport.time
        played = (self.host.seconds - self._reported_at) * time["speed"]
        return min(self._reported + played, END) if time["is_playing"] else time["minute"]

    def work_the_clock(self, **change):
        """As the browser's time controls would."""
        time = self._transport.time
        report = {key: time[key] for key in ("cue", "is_playing", "speed")}
        report |= {"minute": self.minute} | change
        self._reported, self._reported_at = report["minute"], self.host.seconds
        self._transport._handle_custom_msg(report, [])

    def click(self, *labels):
        for label in labels:
            if self._transport and label in ("Play", "Pause"):
                self.work_the_clock(is_playing=label == "Play")
            elif self._transport and label == "+15 min":
                self.set("Time", int(self.minute) + 15)
            elif self._transport and label == "Skip to the end":
                self.work_the_clock(minute=END, is_playing=False, has_finished=True)
            else:
                self.control(label).click()

    def set(self, label, value):
        if self._transport and label == "Time":
            self.work_the_clock(minute=value, is_playing=False)
        else:
            self.control(label).value = value

    def _transfer(self, label):
        return next(w for w in visible(self.view) if getattr(w, "label", None) == label)

    def upload(self, label, name, data, size=None):
        messages = [{"begin": [{"name": name, "size": size or len(data)}]}, {"part_of": 0}, {}]
        upload = self._transfer(label)
        for message in messages:
            upload._handle_custom_msg(message, [data])

    def download(self, label):
        download, sent = self._transfer(label), []
        download.send = lambda _message, buffers: sent.extend(buffers)
        download._handle_custom_msg({"view": "first"}, [])
        return b"".join(sent)

    @property
    def picture(self):
        return [widget for widget in visible(self.view) if isinstance(widget, Picture)][-1]

    def mount(self, width=900, height=600, view="first", *, reduced_motion=False):
        """Tell every visible surface its size, as a browser would."""
        viewport = {"width": width, "height": height, "pixel_ratio": 2}
        for surface in [w for w in visible(self.view) if isinstance(w, Surface)]:
            message = {"view": view, "viewport": viewport | {"reduced_motion": reduced_motion}}
            surface._receive(surface, message, [])

    @property
    def markup(self):
        texts = (w for w in visible(self.view) if isinstance(w, widgets.HTML | Timed))
        return " ".join(
            at(w.value, self.minute) if isinstance(w, Timed) else w.value for w in texts
        )

    @property
    def text(self):
        markup = re.sub("<span class=lab-whole>(.*?)</span>", r"\1", self.markup)
        return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).split())
