"""The cache of machine code, for a kernel that takes a constant from two files away."""

import importlib
import sys
from zipfile import ZipFile

import pytest
from numba import config

import metricfuse
from metricfuse._core import compiler, source_hash
from metricfuse._core.compiler import announcing_compilation

FILES = {
    "__init__.py": "",
    "unrelated.py": "",
    "constants.py": "FACTOR = 2\n",
    "inner.py": """
from metricfuse._core.compiler import kernel
from metricfuse.toy.constants import FACTOR

@kernel
def scaled(x):
    return FACTOR * x
""",
    "outer.py": """
from metricfuse._core.compiler import kernel
from metricfuse.toy import (
    inner,
)

@kernel(fastmath={"reassoc"})
def answer(x):
    return inner.scaled(x) + 1
""",
}


def forget():
    for name in [name for name in sys.modules if name.startswith("metricfuse.toy")]:
        del sys.modules[name]
    for cached in (source_hash.source_hash, source_hash._content, source_hash._modules_in):
        cached.cache_clear()


def call():
    """As in a new process."""
    forget()
    answer = importlib.import_module("metricfuse.toy.outer").answer
    return answer(10), "cached" if answer.stats.cache_hits else "compiled"


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (folder := tmp_path / "metricfuse/toy").mkdir(parents=True)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    monkeypatch.setattr(metricfuse, "__path__", [*metricfuse.__path__, str(folder.parent)])
    monkeypatch.setattr(source_hash, "SOURCE_ROOT", tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(config, "CACHE_DIR", "")
    yield folder
    forget()


def test_only_an_edit_that_a_kernel_can_reach_replaces_its_code(toy):
    assert call() == (21, "compiled")
    (toy / "unrelated.py").write_text("EDITED = True\n")
    assert call() == (21, "cached")
    (toy / "constants.py").write_text("FACTOR = 3\n")
    assert [call(), call()] == [(31, "compiled"), (31, "cached")]


def test_kernels_run_with_nowhere_to_cache(toy, monkeypatch):
    (toy / "__pycache__").touch()  # Not even root can make a folder where a file is.
    monkeypatch.setenv("XDG_CACHE_HOME", str(toy / "__pycache__"))
    assert [call(), call()] == [(21, "compiled"), (21, "compiled")]


def test_compiling_is_announced_once(toy):
    for expected in (1, 0):
        with announcing_compilation((told := []).append):
            call()
        assert len(told) == expected


def test_shipped_code_fills_an_empty_cache_and_an_edit_is_still_compiled(toy, monkeypatch):
    assert call() == (21, "compiled")
    with ZipFile(toy / "kernels.zip", "w") as archive:
        for file in (toy / "__pycache__").glob("*.nb[ci]"):
            archive.write(file, file.name)
    monkeypatch.setattr(compiler, "SHIPPED", toy / "kernels.zip")
    monkeypatch.setattr(compiler, "_shipped", compiler._shipped.__wrapped__)
    monkeypatch.setattr(config, "CACHE_DIR", str(toy / "empty"))
    assert call() == (21, "cached")
    (toy / "constants.py").write_text("FACTOR = 3\n")
    assert call() == (31, "compiled")
