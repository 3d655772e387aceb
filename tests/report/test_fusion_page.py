"""The report: its answers, its size, and its behaviour in a browser."""

import html
import io
import re
import shutil
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from browser import downloaded, layouts, open_page
from metricfuse.diagnostics import profiles
from metricfuse.graph.agreement import agreement, cluster_support
from metricfuse.report import explorer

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


def opened(page, folder="out"):
    open_page(page, Path(folder, "report.html"))
    files = sorted(Path(folder, "figures").iterdir())
    assert len(files) == page.locator("figure").count()
    for file in files:
        written = " ".join(ElementTree.parse(file).getroot().itertext())
        caption = page.inner_text(f"[id='figure-{file.stem}'] figcaption b")
        assert caption.rstrip(".") in written
    return page.locator("#neighbors ol").first.locator("a")


def looked_up(page, sample):
    return page.wait_for_function("id => data.ids[selected] === id", arg=sample)


def test_two_views_with_labels_whose_names_stay_text(desk, page):
    (a, b), classes = desk.groups()
    a, b, classes = (x.rename(dict(zip(x.index, ODD, strict=False))) for x in (a, b, classes))
    a.columns = [*ODD, "a very long name of a feature " * 3, "\x01", "&amp;"]
    classes.map(dict(enumerate(["<b>bold</b>", "$x^$", "c" * 70]))).to_csv("<i>labels.csv")
    files = desk.write([a, b.drop("=1+1")])
    result = desk.run("fuse", *files, "--labels", "<i>labels.csv", report=True)
    fused = opened(page)
    for sample in ODD:
        page.fill("#sample", f" {sample.upper()} ")
        about = f"{sample}: cluster {result.clusters[sample]}, label <b>bold</b>"
        assert page.inner_text("#about") == about
        assert fused.all_text_contents() == result.neighbors[sample]
    page.fill("#sample", "nobody")
    assert page.inner_text("#about") == "No sample matches."
    page.fill("#sample", "=1+1")
    assert "no data" in page.locator("#neighbors > div").last.inner_text()

    fused.first.press("Enter")
    assert looked_up(page, nearest := result.neighbors["=1+1"][0])
    for _ in range(3):
        page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == result.neighbors[nearest][0]

    assert "<b>bold</b>" in page.text_content("#figure-map-labels svg")
    assert ODD[0] in page.inner_text(".cards")
    counts = page.locator(".grid td").all_text_contents()
    assert sorted(filter(None, map(str.strip, counts))) == ["30"] * 3
    assert "<i>labels.csv" in page.inner_text("pre")
    assert page.locator("script").count() == 2


def test_a_run_with_warnings(desk, page):
    tables, _ = desk.groups(sizes=(120,), widths=(6, 6, 6), apart=0)
    desk.fuse(tables, report=True)
    opened(page)
    answers = " ".join(page.inner_text(".answers").split())
    assert "Are there clusters? No." in answers
    assert "Did fusion help? No." in answers
    assert "The data suggest" not in answers
    assert page.locator("#warnings li").count() == 3


def test_unlabelled_photos(desk, page):
    random = np.random.default_rng(0)
    Path("photos").mkdir()
    for number in range(24):
        pixels = random.integers(60, size=(20, 30, 3), dtype=np.uint8)
        pixels[:, : 15 if number % 2 else 5] += 180
        Image.fromarray(pixels).save(f"photos/<a long name of a photo {number}>.png")
    result = desk.run("fuse", "photos", "--descriptors", "pixels", "--clusters", 2, report=True)
    fused = opened(page)
    widths = page.eval_on_selector_all("article img", "all => all.map(i => i.naturalWidth)")
    assert widths == [30] * 16
    assert page.locator("#neighbors img").count() == 30
    thumbnail = page.locator("article img").last
    thumbnail.click()
    assert looked_up(page, sample := thumbnail.get_attribute("alt"))
    assert fused.all_inner_texts() == result.neighbors[sample]


def test_many_samples(desk, page):
    tables, _ = desk.groups(sizes=(1200, 1200, 900))
    result = desk.fuse(tables, report=True)
    opened(page)
    assert len(result.report) < 2e6
    assert "3,000 random samples of 3,300" in page.inner_text("#figure-map")
    page.fill("#sample", last := page.evaluate("data.ids.at(-1)"))
    assert page.locator("#neighbors a").all_inner_texts() == result.neighbors[last][:10]
    assert "this page lacks those in each view" in page.inner_text("#neighbors")
    page.click("#cluster-1 summary")
    page.click("#cluster-1 >> text=Show more (1,140 left)")
    assert page.locator("#cluster-1 li").count() > 60

    page.set_viewport_size({"width": 400, "height": 420})
    drawing, (x, y) = page.locator("#figure-map svg"), page.evaluate("data.points[7]")
    zoom = drawing.bounding_box()["width"] / 360
    drawing.click(position={"x": zoom * x, "y": zoom * y})
    page.wait_for_function("id => data.ids[selected] !== id", arg=last)
    cluster = result.clusters[page.evaluate("data.ids[7]")]
    assert result.clusters[page.input_value("#sample")] == cluster
    assert -1 <= page.locator("#about").bounding_box()["y"] < 420


def test_the_questions_are_answered_without_labels(desk):
    tables, _ = desk.groups(sizes=(60, 60, 60), widths=(6, 6, 6), apart=2)
    text = words(desk.fuse(tables, report=True).report)
    assert "Are there clusters? Yes." in text
    assert "How many? The data suggest 3" in text
    assert "Did fusion help? Yes." in text
    assert "p values are optimistic" in text
    assert "match the labels" not in text


def test_texts_have_typical_words_whatever_describes_them_and_are_found_by_any(desk, page):
    random = np.random.default_rng(0)
    topics = ("oven flour sugar butter dough yeast", "goal match striker referee pitch league")
    texts = ["the " + " ".join(random.choice(topics[n % 2].split(), 8)) for n in range(40)]
    texts[7] += " in Zürich today"
    Path("texts.csv").write_text("id,text\n" + "".join(f"t{n},{t}\n" for n, t in enumerate(texts)))
    desk.run("fuse", "texts.csv:text", "--descriptors", "characters", "--clusters", 2, report=True)
    opened(page)
    named = {frozenset(own.split(", ")) for own in page.locator(".words").all_inner_texts()}
    assert named == {frozenset(topic.split()) for topic in topics}
    assert sum(own in page.inner_text(".cards") for own in texts) >= 6
    page.fill("#sample", "TODAY zurich")
    assert page.inner_text("#about").startswith("t7: cluster")
    page.fill("#sample", "yeast oven")
    assert page.locator("#matches a").count() == sum("yeast" in t and "oven" in t for t in texts)


def cohort(desk, n_clusters, size):
    """Tumours with R's dots in their barcodes. Only the view a sees the first group."""
    sizes = [size + 4, *[size] * (n_clusters - 1)]
    tables, classes = desk.groups(sizes, widths=(2 * n_clusters, n_clusters), apart=7)
    random, n = np.random.default_rng(0), len(classes)
    tables[1][classes == 0] = tables[1][classes > 0].sample(size + 4, random_state=0).to_numpy()
    known = classes.map("the kind number {}".format).to_frame()
    known["os_months"] = random.exponential(np.where(classes == 2, 2, 60)).round(1)
    known["died"], known["age"] = 1 * (random.random(n) < 0.9), random.normal(60, 9, n).round()
    *tables, known = (
        x.rename(lambda i: f"TCGA.A{i[-1]}.{i[1:]:0>4}.01A") for x in (*tables, known)
    )
    known.to_csv("known.csv")
    options = "--labels known.csv:label --covariates known.csv:age --survival os_months,died"
    # With equal weights, the first group could as well be split among the groups of b.
    arguments = *options.split(), "--adjust", "age", "--clusters", n_clusters, "--weights", "4,1"
    return desk.fuse(tables, *arguments, report=True), known


def texts_of(page, figures):
    return page.locator(f"[id^=figure-{figures}] > svg > text").all_text_contents()


@pytest.mark.parametrize(("n_clusters", "size"), [(3, 40), (40, 8)])
def test_no_figure_or_table_leaves_out_a_cluster(desk, page, n_clusters, size):
    result, known = cohort(desk, n_clusters, size)
    opened(page)
    sizes, numbers = Counter(result.clusters.values()), [str(n + 1) for n in range(n_clusters)]
    assert set(numbers) <= set(texts_of(page, "markers-a"))
    assert {*numbers, *(f"{n} ({sizes[n]})" for n in numbers), *known["label"]} <= set(
        texts_of(page, "map")
    )
    for figures in ("survival", "hazard"):
        assert {f"Cluster {n}" for n in numbers} <= set(texts_of(page, figures))
    assert "Time (months)" in texts_of(page, "survival")
    at_risk = "".join(f"{text} " for text in texts_of(page, "survival"))
    assert all(f"Cluster {n} {sizes[n]} " in at_risk for n in numbers)
    assert page.locator("#hazards tbody tr").count() == n_clusters
    worst = result.clusters[known.index[2 * size + 4]]
    assert f"Cluster {worst} fares worst" in page.inner_text(".answers")
    for _ in layouts(page):
        (table,) = page.locator(".grid:visible, .listed:visible").all()
        assert table.locator("tbody th").all_inner_texts() == numbers
        assert all(label in table.inner_text() for label in known["label"].unique())


def test_samples_and_clusters_are_found_linked_and_saved(desk, page):
    result, _ = cohort(desk, 3, 40)
    opened(page)
    sample = "TCGA.A7.0017.01A"
    for typed in ("0017", "tcga-a7-0017", "TCGA-A7-0017-01A", "TCGA-A7-0017-01A-11R-A00Z-07"):
        page.fill("#sample", typed)
        assert page.inner_text("#about").startswith(f"{sample}: cluster {result.clusters[sample]}")
    link = page.url
    page.fill("#sample", "TCGA-A7")
    assert page.locator("#matches a").all_inner_texts() == sorted(
        i for i in result.clusters if ".A7." in i
    )
    page.goto("about:blank")
    page.goto(link)
    assert looked_up(page, sample)

    page.click("#about >> text=cluster")
    card = page.locator(f"#cluster-{result.clusters[sample]}")
    members = sorted(i for i, own in result.clusters.items() if own == result.clusters[sample])
    card.locator("li").first.wait_for()
    assert card.locator("li").all_inner_texts() == members
    assert downloaded(page, card.get_by_text("Save the IDs"))[1].decode().split() == members
    assert [own.split()[0] for own in card.locator("dt:has(mark)").all_inner_texts()] == ["a"]

    shutil.move("out/figures", "elsewhere")
    name, content = downloaded(page, page.locator("#figure-map").get_by_text("Save SVG"))
    written = ElementTree.parse(Path("elsewhere", name)).getroot()
    saved = ElementTree.fromstring(content)
    assert [(x.tag, x.text, x.attrib) for x in saved.iter()][1:] == [
        (x.tag, x.text, x.attrib) for x in written.iter()
    ][1:]
    assert saved.get("viewBox") == written.get("viewBox")
    name, content = downloaded(page, page.locator("#figure-survival").get_by_text("Save PNG"))
    picture = Image.open(io.BytesIO(content)).convert("RGB")
    assert (name, picture.width) == ("survival.png", 2126)
    assert {(255, 255, 255), (0, 0x72, 0xB2)} <= {own for _, own in picture.getcolors(10**6)}


def test_what_a_page_cannot_hold_is_said(desk, page, monkeypatch):
    for name, limit in (("_MAX_NAMED", 150), ("_MAX_LISTED", 20), ("MAX_LAID_OUT", 10)):
        monkeypatch.setattr(explorer, name, limit)
    monkeypatch.setattr(profiles, "MAX_PROFILED", 2)
    tables, _ = desk.groups(sizes=(200, 200, 200), widths=[6] * 7)
    desk.fuse(tables, "--clusters", 3, "--top", 3, report=True)
    open_page(page, "out/report.html", "#cluster-3")
    assert "It shows 2 of the 3 clusters" in page.inner_text("[id^=figure-markers]")
    assert "the 6 heaviest of the 7 views" in page.inner_text("#lookup")
    assert "This page holds the neighbours of" in page.inner_text("#lookup")
    assert "sample_sheet.tsv has them all" in page.inner_text("#cluster-3 details p")


@pytest.mark.parametrize(
    ("prefix", "said"), [("RPL", "sequencing depth in a"), ("word", "each sample's total in a")]
)
def test_depth_is_among_the_answers_and_only_sequences_have_it(desk, page, prefix, said):
    random, classes = np.random.default_rng(0), 1 * (np.arange(120) % 3 == 0)
    rates = random.lognormal(size=(2, 300))[classes] * (1 + 4 * classes[:, None])
    rates *= random.lognormal(0, 0.3, (120, 1))
    counts = pd.DataFrame(random.poisson(rates)).add_prefix(prefix).rename("s{}".format)
    result = desk.fuse([counts], report=True)
    opened(page)
    assert said in page.inner_text(".answers")
    assert said in result.err
    assert ("sequencing" in page.inner_text("main")) == (prefix == "RPL")


def test_the_gain_that_is_said_is_the_one_in_the_table(desk, page):
    (a, b, c), classes = desk.groups(sizes=(50, 50, 50), widths=(9, 3, 3), apart=1.3)
    classes.to_csv("labels.csv")
    desk.fuse([a[::2], b, c[20:]], "--labels", "labels.csv", "--clusters", 3, report=True)
    opened(page)
    rows = [row.split("\t") for row in page.locator("#scores tbody tr").all_inner_texts()]
    scores = {row[0].strip(): (float(row[2]), float(row[4])) for row in rows}
    pattern = r"(?:([\d.]+) points (\w+) than|as well as) the best view's \((\w)"
    said = re.findall(pattern, page.inner_text(".answers"))
    assert len(said) == 2
    for measure, (size, how, view) in enumerate(said):
        fused = scores.get(f"Fusion, samples of {view}", scores["Fusion"])
        gain = fused[measure] - scores[view][measure]
        assert float(size or 0) * (1 if how == "better" else -1) == pytest.approx(gain)
    assert "(a, on its 75 samples)" in page.inner_text(".answers")


def test_agreement_and_support_are_zero_by_chance_and_one_at_best():
    random = np.random.default_rng(0)
    classes = np.arange(400) % 4
    grouped, unrelated = (grouped_lists(c, 20, random) for c in (classes, classes * 0))
    assert agreement([grouped, grouped]).correlations[0, 1] == pytest.approx(1)
    assert agreement([grouped, unrelated]).correlations[0, 1] == pytest.approx(0, abs=0.01)
    half = np.where(np.arange(400)[:, None] < 200, grouped, -1)
    assert agreement([grouped, half]).correlations[0, 1] == pytest.approx(1)
    assert cluster_support(grouped, classes).tolist() == [1] * 4
    assert cluster_support(unrelated, classes) == pytest.approx(0, abs=0.06)
