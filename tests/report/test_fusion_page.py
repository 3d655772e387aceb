"""The report: its answers, its size, and its behaviour in a browser."""

import html
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.neighbors import NearestNeighbors

from metricfuse.data.graph import NeighborGraph
from metricfuse.io.model import Model
from metricfuse.model.diagnostics import Diagnostics
from metricfuse.neighbors.agreement import agreement, cluster_support, share_found
from metricfuse.report.fusion import write_report
from metricfuse.report.layout import landmark_graph, layout
from view_sets import view_set

ODD = ["<script>alert(1)</script>", "=1+1", "</script><img src=x>", "{{ 7 * 7 }}", "__proto__"]


def words(page):
    """The text that a reader sees."""
    page = re.sub(r"(?s)<(script|style).*?</\1>", "", page)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def grouped_lists(classes, width, random):
    """Random neighbours within each sample's class; the classes take turns."""
    n, count = len(classes), classes.max() + 1
    steps = 1 + np.sort(random.integers(n // count - width, size=(n, width))) + np.arange(width)
    steps = random.permuted(steps, axis=1)
    return ((np.arange(n)[:, None] + count * steps) % n).astype(np.int32)


@pytest.fixture
def page():
    """A Chromium tab. The test fails if the console shows anything or the page asks for a file."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        flags = ["--no-sandbox", "--disable-background-networking"]
        browser = driver.chromium.launch(executable_path=chromium, args=flags)
        tab, problems = browser.new_page(offline=True), []
        tab.on("console", lambda m: m.type in ("error", "warning") and problems.append(m.text))
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda r: r.resource_type != "document" and problems.append(r.url))
        yield tab
        browser.close()
    assert problems == []


def test_the_lookup_works_and_names_stay_text(desk, page):
    (a, b), classes = desk.groups()
    a, b, classes = (x.rename(dict(zip(x.index, ODD, strict=False))) for x in (a, b, classes))
    classes.map(dict(enumerate(["<b>bold</b>", "$x^$", "c"]))).to_csv("<i>labels.csv")
    files = desk.write([a, b.drop("=1+1")])
    result = desk.run("fuse", *files, "--labels", "<i>labels.csv", report=True)
    page.goto(Path("out/report.html").absolute().as_uri())
    fused = page.locator("#neighbors tr").first.locator("button")
    for sample in ODD:
        page.fill("#sample", sample)
        about = f"{sample}: cluster {result.clusters[sample]}, label <b>bold</b>"
        assert page.inner_text("#about") == about
        assert fused.all_text_contents() == result.neighbors[sample][:10]
    page.fill("#sample", "=1+1")
    assert "no data" in page.locator("#neighbors tr").last.inner_text()
    fused.first.click()
    assert page.input_value("#sample") == result.neighbors["=1+1"][0]
    page.fill("#sample", "nobody")
    assert page.inner_text("#about") == "No sample has that ID."

    x, y = page.evaluate("data.points[0][7]")
    canvas = page.locator("canvas.map").first
    side = canvas.bounding_box()["width"]
    canvas.click(position={"x": side * (0.04 + 0.00092 * x), "y": side * (0.04 + 0.00092 * y)})
    assert page.input_value("#sample") in classes.index
    page.select_option("#colouring", "label")
    assert page.locator("#legend > span").all_text_contents() == ["$x^$", "<b>bold</b>", "c"]
    assert "<i>labels.csv" in page.inner_text("pre")
    assert page.locator("script").count() == 2

    random = np.random.default_rng(0)
    Path("photos").mkdir()
    for number in range(24):
        pixels = random.integers(256, size=(20, 30, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(f"photos/<{number}>.png")
    desk.run("fuse", "photos", "--descriptors", "pixels", out="pictured", report=True)
    page.goto(Path("pictured/report.html").absolute().as_uri())
    widths = page.eval_on_selector_all("#neighbors img", "all => all.map(i => i.naturalWidth)")
    assert widths == [30] * 20


def test_the_questions_are_answered_without_labels(desk):
    tables, _ = desk.groups(sizes=(60, 60, 60), widths=(6, 6, 6), apart=2)
    text = words(desk.fuse(tables, "-k", 20, report=True).report)
    assert "How many clusters? The data suggest 3" in text
    assert "K = 20 fits inside the smallest cluster" in text
    assert "With K = 10 or 40 the clusters hardly change" in text
    assert "Did fusion help? Yes." in text
    assert "Overall the fusion is closest to" in text
    assert "Scores against the labels" not in text


def test_harm_from_noise_and_too_large_a_k_are_reported(desk):
    (a, b, c, d, e), _ = desk.groups(sizes=(12,) * 8, widths=(16,) * 5, spread=0.7)
    noise = [t.sample(frac=1, random_state=n).set_axis(t.index) for n, t in enumerate((c, d, e))]
    text = words(desk.fuse([a, b, *noise], "--clusters", 8, "--method", "crdp", report=True).report)
    assert "Did fusion help? Doubtful." in text
    assert "Warning: d agrees with no other view" in text
    assert "try a K below that" in text


def test_agreement_and_support_are_zero_by_chance_and_one_at_best():
    random = np.random.default_rng(0)
    classes = np.arange(400) % 4
    grouped, unrelated = (grouped_lists(c, 20, random) for c in (classes, classes * 0))
    assert agreement([grouped, grouped]).correlations[0, 1] == pytest.approx(1)
    assert share_found(grouped, grouped) == 1
    assert agreement([grouped, unrelated]).correlations[0, 1] == pytest.approx(0, abs=0.01)
    assert share_found(grouped, unrelated) == pytest.approx(0, abs=0.01)
    half = np.where(np.arange(400)[:, None] < 200, grouped, -1)
    assert agreement([grouped, half]).correlations[0, 1] == pytest.approx(1)
    assert share_found(grouped, half) == 1
    assert cluster_support(grouped, classes).tolist() == [1] * 4
    assert cluster_support(unrelated, classes) == pytest.approx(0, abs=0.06)


@pytest.mark.parametrize("n", [300, 6000])
def test_a_map_keeps_neighbours_together(n):
    places = np.random.default_rng(0).random((n, 2))
    positions = NearestNeighbors(n_neighbors=10).fit(places).kneighbors(return_distance=False)
    points = layout(landmark_graph(positions, 300)[0], seed=0)
    on_map = NearestNeighbors(n_neighbors=3).fit(np.column_stack([points.real, points.imag]))
    nearest = on_map.kneighbors(return_distance=False)
    # Random pairs in the unit square lie 0.52 apart.
    assert np.linalg.norm(places[nearest] - places[:300, None], axis=2).mean() < 0.1


def test_the_report_of_100_000_samples_stays_small(tmp_path):
    n, random = 100_000, np.random.default_rng(0)
    classes = np.arange(n) % 10
    fused, *alone = (grouped_lists(classes, 50, random) for _ in range(3))
    graph = NeighborGraph(fused, np.ones(fused.shape, np.float32))
    model = Model(
        view_set(alone, "neighbors"), np.full(2, 0.5), [None] * 2, graph, classes, 20, "crdp"
    )
    evidence = Diagnostics(
        np.array(alone), {"seed": 0, "n_neighbors": 20}, [], [], [], 10, 0.9, [], [], [], None
    )
    write_report(tmp_path / "report.html", model, evidence, None, [], "")
    assert (tmp_path / "report.html").stat().st_size < 2.5e6
    assert "hold 3,000 random samples" in words((tmp_path / "report.html").read_text())
