"""The cache of machine code, on a package whose kernel takes a constant from two files away."""

import importlib
import os
import resource
import shutil
import sys
import tempfile

import pytest
from numba import config

from metricfuse._core.messages import Progress

FILES = {
    "__init__.py": "",
    "unrelated.py": "",
    "constants.py": "FACTOR = 2\n",
    "inner.py": """
from metricfuse._core.simd import kernel
from toy.constants import FACTOR

@kernel
def scaled(x):
    return FACTOR * x
""",
    "outer.py": """
from metricfuse._core.simd import kernel
from toy import (
    inner,
)

@kernel(fastmath={"reassoc"})
def answer(x):
    return inner.scaled(x) + 1
""",
}


class Toy:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name, text in FILES.items():
            (folder / name).write_text(text)

    def forget(self):
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]

    def load(self):
        """As in a new process."""
        self.forget()
        importlib.import_module("toy.unrelated")
        return importlib.import_module("toy.outer").answer

    def call(self, x=10):
        answer = self.load()
        return answer(x), "cached" if answer.stats.cache_hits else "compiled"

    def set_factor(self, factor):
        (self.folder / "constants.py").write_text(f"FACTOR = {factor}\n")

    def block_cache(self):
        """Not even root can make a folder where a file is."""
        (self.folder / "__pycache__").touch()

    def cached_files(self):
        return list(self.folder.glob("__pycache__/*"))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(config, "CACHE_DIR", "")
    monkeypatch.setenv("HOME", os.devnull)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    toy = Toy(tmp_path / "toy")
    yield toy
    toy.forget()


def test_only_an_edit_that_a_kernel_can_reach_replaces_its_code(toy):
    assert toy.call() == (21, "compiled")
    n_files = len(toy.cached_files())
    (toy.folder / "unrelated.py").write_text("EDITED = True\n")
    assert toy.call() == (21, "cached")
    toy.set_factor(3)
    assert toy.call() == (31, "compiled")
    assert len(toy.cached_files()) == n_files


def test_a_process_that_outlives_an_upgrade_leaves_no_old_code_behind(toy):
    answer = toy.load()
    toy.set_factor(3)
    assert answer(10) == 21
    assert toy.call() == (31, "compiled")


def test_each_signature_has_its_own_code(toy):
    assert [toy.call(x) for x in (1, 0.25, 1, 0.25)] == [
        (3, "compiled"),
        (1.5, "compiled"),
        (3, "cached"),
        (1.5, "cached"),
    ]


def test_a_damaged_file_is_replaced(toy):
    toy.call()
    for file in toy.cached_files():
        file.write_bytes(file.read_bytes()[:100])
    assert [toy.call(), toy.call()] == [(21, "compiled"), (21, "cached")]


def test_a_write_that_fails_neither_stops_the_run_nor_revives_old_code(toy):
    toy.call()
    toy.set_factor(3)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024, limits[1]))
    try:
        on_a_full_disk = toy.call()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert on_a_full_disk == (31, "compiled")
    assert toy.cached_files() == []
    assert toy.call() == (31, "compiled")


@pytest.mark.parametrize("place", ["home", "tmp"])
def test_an_unwritable_package_caches_elsewhere(toy, tmp_path, monkeypatch, place):
    toy.block_cache()
    if place == "home":
        monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert [toy.call(), toy.call()] == [(21, "compiled"), (21, "cached")]
    assert {file.relative_to(tmp_path).parts[0] for file in tmp_path.rglob("*.nbc")} == {place}


def test_numba_cache_dir_comes_first(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "chosen"))
    assert [toy.call(), toy.call()] == [(21, "compiled"), (21, "cached")]
    assert {file.relative_to(tmp_path).parts[0] for file in tmp_path.rglob("*.nbc")} == {"chosen"}


def test_a_temporary_folder_that_others_can_write_to_is_not_trusted(toy, tmp_path):
    toy.block_cache()
    toy.call()
    (folder,) = (tmp_path / "tmp").iterdir()
    folder.chmod(0o777)
    assert toy.call() == (21, "compiled")


def test_kernels_run_with_nowhere_to_cache(toy, tmp_path):
    toy.block_cache()
    shutil.rmtree(tmp_path / "tmp")
    assert toy.call() == (21, "compiled")


def test_a_run_that_shows_its_progress_says_when_it_compiles(toy, capsys):
    progress = Progress()
    toy.call()
    assert capsys.readouterr().err.count("Compiling") == 1
    progress = Progress()
    assert toy.call()[1] == "cached"
    del progress
    toy.set_factor(3)
    assert toy.call()[1] == "compiled"
    assert not capsys.readouterr().err
