"""The report's images, each as a data URI."""

import io
from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image, ImageOps

from metricfuse.report.html import data_uri
from metricfuse.report.plots import STYLE

_HEAT_PIXELS = 220
_HEAT_LEVELS = 16
_THUMBNAIL_PIXELS = 64
_BLUE, _ORANGE = "#0072B2", "#D55E00"


def heat_map(positions: np.ndarray, order: np.ndarray) -> str:
    """Who lists whom, with the samples in the given order and pooled into pixels."""
    n = len(order)
    size = min(n, _HEAT_PIXELS)
    pixels = np.argsort(order) * size // n
    rows, ranks = np.nonzero(positions >= 0)
    cells = pixels[rows] * size + pixels[positions[rows, ranks]]
    heat = np.bincount(cells, 1 - ranks / positions.shape[1], size**2).reshape(size, size)
    heat += heat.T.copy()
    heat = np.sqrt(heat / np.quantile(heat[heat > 0], 0.98) if heat.any() else heat)
    levels = np.ceil(heat.clip(max=1) * (_HEAT_LEVELS - 2)).astype(np.uint8)
    lacking = np.bincount(pixels, positions[:, 0] >= 0) == 0
    levels[lacking] = levels[:, lacking] = _HEAT_LEVELS - 1
    shades = np.linspace((255, 255, 255), (8, 48, 107), _HEAT_LEVELS - 1)
    image = Image.fromarray(levels)
    image.putpalette(np.vstack([shades, (240, 236, 228)]).astype(np.uint8).tobytes())
    return _encoded(image, "png", optimize=True)


def thumbnail(file: str | None) -> str | None:
    """None if the sample has no image, or its file has gone since it was read."""
    if file is None:
        return None
    size = (_THUMBNAIL_PIXELS,) * 2
    try:
        with Image.open(file) as opened:
            opened.draft("RGB", size)
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith(("I", "F")):  # A plain conversion would clip these to white.
                values = np.nan_to_num(np.asarray(image, float))
                values = 255 * (values - values.min()) / (np.ptp(values) or 1)
                image = Image.fromarray(values.astype(np.uint8))
            image = image.convert("RGBA")
    except OSError:
        return None
    image.thumbnail(size)
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return _encoded(flat, "jpeg", quality=70, optimize=True)


def gap_chart(gaps: Mapping[int, float], suggested: int, used: int) -> str:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(6.4, 2.2))
        axes = figure.subplots()
        counts = list(gaps)
        axes.bar(counts, list(gaps.values()), color="#9aa5b1")
        for count, text, colour in ((used, "Used", _BLUE), (suggested, "Suggested", _ORANGE)):
            if count in counts and (text == "Suggested" or used != suggested):
                axes.bar(count, gaps[count], color=colour, label=f"{text}: {count}")
        figure.legend(loc="outside right upper")
        axes.set(xlabel="Number of clusters", ylabel="Evidence")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        return _saved(figure)


def line_chart(
    curves: Mapping[str, Sequence[float]],
    x_label: str,
    y_label: str,
    *,
    mark: int | None = None,
) -> str:
    """One line for each curve, over x = 1, 2, ..."""
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(6.4, 2.2))
        axes = figure.subplots()
        lines = [axes.plot(range(1, len(y) + 1), y)[0] for y in curves.values()]
        if mark:
            axes.axvline(mark, color="black", linestyle=":", linewidth=1)
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        if len(curves) > 1:
            figure.legend(lines, list(curves), loc="outside right upper")
        return _saved(figure)


def _saved(figure: Figure) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return data_uri(file.getvalue(), "png")


def _encoded(image: Image.Image, image_format: str, **options: object) -> str:
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return data_uri(file.getvalue(), image_format)
