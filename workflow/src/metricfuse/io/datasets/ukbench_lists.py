"""Published rankings of UKBench: line i holds a name, then the numbers of image i's nearest."""

from pathlib import Path

from metricfuse._core.errors import InputError
from metricfuse.io.datasets.image_archives import ukbench_sample
from metricfuse.io.datasets.samples import Sample


def read_samples(*files: Path) -> list[Sample]:
    counts = {len(read_lists(file)) for file in files}
    if len(counts) > 1:
        raise InputError(f"{' and '.join(map(str, files))} differ in their number of lines")
    return [ukbench_sample(number) for number in range(counts.pop())]


def read_lists(file: Path) -> dict[str, list[str]]:
    """Each sample's nearest samples, best first."""
    lines = file.read_text(encoding="utf-8").splitlines()
    return {
        ukbench_sample(number).id: [ukbench_sample(int(other)).id for other in line.split()[1:]]
        for number, line in enumerate(lines)
    }
