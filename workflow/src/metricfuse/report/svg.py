"""Small vector drawings. A plotting library takes longer to import than many fusions to run."""

import colorsys
import copy
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import numpy as np

from metricfuse._core.messages import printable

# So narrow that the text can be read on a phone, and in one column of a paper.
WIDTH = 360
GREY = "#9aa5b1"
_FONT = 11
_LETTER = 6.9
_LINE = 15
_MAX_KEYS = 20
_PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9"]
_PALETTE += ["#D55E00", "#7A4FBF", "#8C6D31", "#A6BD00", "#333333"]
# Labels have their own, so that none is taken for a cluster.
_LABEL_PALETTE = ["#332288", "#CC3311", "#999933", "#44CCBB", "#FF99BB", "#882255", "#111111"]


def colour(group: int, *, of_label: bool = False) -> str:
    """Beyond the palette, steps of the golden angle keep successive hues apart."""
    if group < len(palette := _LABEL_PALETTE if of_label else _PALETTE):
        return "#cccccc" if group < 0 else palette[group]
    channels = colorsys.hls_to_rgb((group * 0.382 + of_label / 2) % 1, 0.38 + group % 3 * 0.12, 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def shortened(text: str, length: int) -> str:
    """Long names tend to differ at their ends."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}"


class Drawing:
    """A figure with its legend. It grows downwards."""

    def __init__(self, name: str, title: str, legend: str, height: float) -> None:
        self.name, self.title, self.legend, self.height = name, title, legend, height
        self._root = ElementTree.Element("svg", {"font-size": str(_FONT), "role": "img"})
        self._root.set("font-family", "Helvetica, Arial, sans-serif")
        self._root.set("aria-label", printable(title))

    def add(self, tag: str, **attributes: Any) -> ElementTree.Element:
        values = {
            key.replace("_", "-"): f"{value:.5g}" if isinstance(value, float) else str(value)
            for key, value in attributes.items()
        }
        return ElementTree.SubElement(self._root, tag, values)

    def text(self, x: float, y: float, text: str, anchor: str = "start", **attributes: Any) -> None:
        self.add("text", x=x, y=y, text_anchor=anchor, **attributes).text = printable(text)

    def line(self, x: Any, y: Any, stroke: str, width: float = 1) -> None:
        points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True))
        self.add("polyline", points=points, fill="none", stroke=stroke, stroke_width=width)

    def dots(self, x: Any, y: Any, stroke: str, size: float) -> None:
        path = "".join(f"M{a:.1f} {b:.1f}h0" for a, b in zip(x, y, strict=True))
        self.add("path", d=path, stroke=stroke, stroke_width=size, stroke_linecap="round")

    def key(self, names: Sequence[str], colours: Sequence[str]) -> None:
        x, self.height = 4.0, self.height + _LINE + 2
        for name, fill in zip(names[:_MAX_KEYS], colours, strict=False):
            name = shortened(name, 44)
            if x > 4 and x + 13 + _LETTER * len(name) > WIDTH:
                x, self.height = 4, self.height + _LINE
            self.add("rect", x=x, y=self.height - 13, width=9, height=9, fill=fill)
            self.text(x + 13, self.height - 5, name)
            x += 22 + _LETTER * len(name)
        if len(names) > _MAX_KEYS:
            self.height += _LINE
            self.text(4, self.height - 5, f"and {len(names) - _MAX_KEYS:,} more")

    def inline(self) -> str:
        self._root.set("viewBox", f"0 0 {WIDTH} {self.height:.0f}")
        return ElementTree.tostring(self._root, "unicode")

    def file(self) -> str:
        """With its title and legend written below."""
        whole = copy.deepcopy(self)
        whole._root.attrib = {"id": "metricfuse-figure", **whole._root.attrib}
        whole.height += 6
        for text, weight in ((self.title, "bold"), (self.legend, "normal")):
            for line in textwrap.wrap(text, 58 if weight == "bold" else 64):
                whole.height += _LINE
                whole.text(4, whole.height - 5, line, font_weight=weight)
        whole._root.set("xmlns", "http://www.w3.org/2000/svg")
        whole._root.set("width", "90mm")
        whole._root.set("style", "background: white")
        return whole.inline() + "\n"


@dataclass(frozen=True)
class Axes:
    """Linear axes over the whole of a drawing, from 0 upwards."""

    drawing: Drawing
    low: float
    high: float
    top: float

    def x(self, values: Any) -> Any:
        return 46 + (np.asarray(values) - self.low) / (self.high - self.low) * (WIDTH - 62)

    def y(self, values: Any) -> Any:
        return 160 - 150 * np.asarray(values) / self.top

    def draw(self, x_title: str, y_title: str, x_ticks: dict[float, str] | None = None) -> None:
        drawing = self.drawing
        for value in ticks(0, self.top):
            drawing.line(self.x([self.low, self.high]), self.y([value] * 2), "#e3e6ea", 0.7)
            drawing.text(42, self.y(value) + 4, f"{value:,g}", "end")
        for value, text in (x_ticks or {x: f"{x:,g}" for x in ticks(self.low, self.high)}).items():
            drawing.line(self.x([value] * 2), (160, 164), "black", 0.7)
            drawing.text(self.x(value), 175, text, "middle")
        drawing.line(self.x([self.low, self.high]), (160, 160), "black", 0.7)
        drawing.text(WIDTH / 2 + 15, 192, shortened(x_title, 48), "middle")
        drawing.text(-85, 10, y_title, "middle", transform="rotate(-90)")
        drawing.height = 198

    def bar(self, start: float, stop: float, value: float, fill: str) -> None:
        (left, right), top = self.x([start, stop]), self.y(value)
        self.drawing.add("rect", x=left, y=top, width=right - left, height=160 - top, fill=fill)


def ticks(low: float, high: float, least: float = 0) -> list[float]:
    power = 10 ** np.floor(np.log10((high - low) / 5))
    step = max(least, next(s * power for s in (1, 2, 5, 10) if (high - low) / (s * power) <= 6))
    return [float(step * i) for i in range(int(np.ceil(low / step)), int(high / step + 1e-9) + 1)]
