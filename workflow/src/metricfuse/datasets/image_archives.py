"""Data sets published as archives of image files."""

from pathlib import Path

from metricfuse.datasets.samples import Sample
from metricfuse.io.archives import matching_files


def read_att(archive: Path) -> list[Sample]:
    files = matching_files(archive, r"(?:.*/)?(?P<id>(?P<person>s\d+)/\d+)\.pgm")
    return [Sample(name["id"], name["person"], content) for name, content in files]
