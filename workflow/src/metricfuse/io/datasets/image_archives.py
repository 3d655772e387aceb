"""Data sets published as archives of image files."""

from pathlib import Path

from metricfuse._core.errors import InputError
from metricfuse.io.archives import matching_files
from metricfuse.io.datasets.samples import Sample

# The paper names no classes. These twelve fit its counts: 2,788 images, 41 to 800 a class.
_CALTECH_CLASSES = (
    "airplanes|Motorbikes|Faces|Leopards|car_side|brain|ferry|stop_sign|rhino|windsor_chair"
    "|pagoda|lobster"
)
_UKBENCH_IMAGES = 10_200


def read_att(archive: Path) -> list[Sample]:
    files = matching_files(archive, r"(?:.*/)?(?P<id>(?P<person>s\d+)/\d+)\.pgm")
    return [Sample(name["id"], name["person"], content) for name, content in files]


def read_mpeg7(archive: Path) -> list[Sample]:
    """The number in each name leaves out the six files that are not shapes."""
    files = matching_files(archive, r"(?:.*/)?(?P<id>(?P<shape>[^/]+)-\d+)\.gif")
    return [Sample(name["id"], name["shape"], content) for name, content in files]


def read_caltech101(archive: Path) -> list[Sample]:
    pattern = rf"(?:.*/)?(?P<id>(?P<kind>{_CALTECH_CLASSES})/image_\d+)\.jpg"
    return [
        Sample(name["id"], name["kind"], file) for name, file in matching_files(archive, pattern)
    ]


def read_ukbench(archive: Path) -> list[Sample]:
    files = matching_files(archive, r"(?:.*/)?full/ukbench(\d{5})\.jpg")
    samples = [ukbench_sample(int(name[1]), content) for name, content in files]
    # The publisher gives no checksum for the zip, so the count stands in for one.
    if archive.suffix == ".zip" and len(samples) != _UKBENCH_IMAGES:
        raise InputError(
            f"{archive.resolve()} holds {len(samples):,} images, not {_UKBENCH_IMAGES:,}; "
            "delete it and run again"
        )
    return samples


def ukbench_sample(number: int, image: bytes | None = None) -> Sample:
    return Sample(f"ukbench{number:05}", str(number // 4), image)
