"""The product as others install it: read-only, under a path with a space, and then upgraded."""

import hashlib
import shutil
import textwrap
from pathlib import Path

import pytest
import yaml

from installation import Installation, mounted, run_as_user

TABLES = ("neighbors.tsv", "clusters.tsv")
# Prints a distance, and whether that took any compilation.
DISTANCE = textwrap.dedent("""
    from numba.core.event import install_recorder
    from metricfuse import pairwise_distances

    with install_recorder("numba:compile") as compilations:
        print(pairwise_distances([[0.0, 1.0], [3.0, 5.0]], metric="manhattan")[0, 1])
    print("compiled" if compilations.buffer else "cached")
""")


@pytest.fixture
def fused(desk):
    """The reference, which also compiles the kernels that a copy of the checkout will need."""
    return desk.fuse(desk.groups()[0]).folder


@pytest.fixture
def installation(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("home") / "My Work")


@pytest.fixture
def used_installation(fused, installation):
    return installation


def assert_same_results(folder, reference):
    for name in TABLES:
        assert (folder / name).read_bytes() == (reference / name).read_bytes()
    assert "</html>" in (folder / "report.html").read_text(encoding="utf-8")


def test_fuse_needs_neither_a_writable_installation_nor_a_home(used_installation, fused, tmp_path):
    command = [*mounted(read_only=[used_installation.folder]), *used_installation.command]
    output = run_as_user([*command, "fuse", "a.csv", "b.csv", "--out", "my results"], tmp_path)
    assert_same_results(Path("my results"), fused)
    assert "matplotlib" not in output.lower()


def test_the_workflow_runs_read_only_with_no_home_with_spaces_and_results_as_a_link(
    used_installation, fused, tmp_path
):
    """One table arrives as a download."""
    folder, scratch = tmp_path / "my study", tmp_path / "scratch space/of mine/study"
    folder.mkdir()
    scratch.mkdir(parents=True)
    (folder / "results").symlink_to(scratch)
    shutil.copy("b.csv", folder)
    checksum = f"sha256:{hashlib.sha256(Path('a.csv').read_bytes()).hexdigest()}"
    config = {
        "mirror": str(tmp_path),
        "sources": {"att": [{"file": "a.csv", "checksum": checksum}]},
        "fusions": {"mine": {"views": ["results/sources/a.csv", "b.csv"]}},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    command = [*mounted(read_only=[used_installation.folder]), *used_installation.command]
    output = run_as_user([*command, "run", "mine"], folder)
    assert_same_results(scratch / "mine", fused)
    assert (scratch / "sources/a.csv").samefile(folder / "resources/downloads/a.csv")
    assert "matplotlib" not in output.lower()


def test_the_workflow_starts_with_a_full_home(installation, tmp_path):
    (home := tmp_path / "home").mkdir()
    command = [*mounted(full=[home]), *installation.command, "run", "--list-target-rules"]
    assert "digits" in run_as_user(command, tmp_path, home=home).split()


def test_the_library_compiles_again_only_after_a_change_to_a_file_that_its_kernels_call(
    installation, tmp_path
):
    def distance():
        command = [*mounted(read_only=[installation.folder]), installation.python, "-c", DISTANCE]
        return run_as_user(command, tmp_path).split()

    def edit(file):
        with (installation.package / file).open("a") as source:
            source.write("\nEDITED = True\n")

    assert distance()[0] == "7.0"
    edit("_core/errors.py")
    assert distance() == ["7.0", "cached"]
    edit("_core/simd.py")
    assert distance() == ["7.0", "compiled"]
