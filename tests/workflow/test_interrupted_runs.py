"""A run that is killed, or runs out of disk, in its fuse job."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import yaml

from metricfuse.io import store
from running import metricfuse_run

RUN = "results/digits/runs/crdp/pixels+profiles/standard"
LOG = "results/logs/digits/crdp/pixels+profiles/standard/fuse.log"
TARGET = f"{RUN}/neighbors.tsv"
COMMAND = [str(Path(sys.executable).with_name("metricfuse")), "run", TARGET]
CONFIG = {
    "datasets": {"digits": {"subset": {"classes": 10, "per_class": 40}}},
    # Enough steps for a kill to land among them.
    "methods": {"crdp": {"n_iter": 500}},
    "experiments": {
        "digits": {"runs": [{"methods": ["crdp"], "views": ["pixels+profiles"]}], "figures": []}
    },
}
ROOM = 300 * 1024  # For the logs, and half of the fused matrix.

# Runs the command in a copy of the folder with ROOM bytes free, then copies back what it left.
ON_A_SMALL_DISK = f"""
set -e
folder=$PWD disk=$1
shift
mount -t tmpfs -o size=64m tmpfs "$disk"
cp -a . "$disk"
cd "$disk"
mount -o remount,size=$(($(df -B1 --output=used . | tail -1) + {ROOM})) "$disk"
"$@" || status=$?
rm -r "$folder"
cp -a . "$folder"
exit $status
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    (folder / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    metricfuse_run(folder, TARGET)
    return folder


@pytest.fixture
def folder(undisturbed, tmp_path):
    """Built as far as the distances."""
    folder = shutil.copytree(undisturbed, tmp_path / "run")
    shutil.rmtree(folder / RUN)
    (folder / LOG).unlink()
    return folder


def assert_resumes(folder, undisturbed):
    output = metricfuse_run(folder, TARGET)
    assert "2 of 2 steps (100%) done" in output, "only fusion and the lists should be redone"
    resumed, expected = (store.load(f / RUN / "affinity.npz") for f in (folder, undisturbed))
    np.testing.assert_array_equal(resumed["affinity"], expected["affinity"])
    assert (folder / TARGET).read_bytes() == (undisturbed / TARGET).read_bytes()


def assert_fails_to_write(folder, error, prefix=(), **options):
    # With this flag, it is the job and not Snakemake that must leave nothing behind.
    command = [*prefix, *COMMAND, "--keep-incomplete"]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode != 0
    assert "Error in rule fuse" in done.stderr
    assert error in done.stderr
    assert not list((folder / RUN).glob("*"))


def test_a_run_killed_in_fusion_resumes_to_the_same_result(folder, undisturbed):
    log, deadline = folder / LOG, time.monotonic() + 120
    with subprocess.Popen(COMMAND, cwd=folder, start_new_session=True) as run:
        while run.poll() is None and time.monotonic() < deadline:
            if log.exists() and "threads:" in log.read_text():
                break
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)
    assert "threads:" in log.read_text()
    assert "wrote:" not in log.read_text()

    # What a writer that is not atomic would have left.
    whole = (undisturbed / RUN / "affinity.npz").read_bytes()
    assert not (folder / RUN / "affinity.npz").exists()
    (folder / RUN / "affinity.npz").write_bytes(whole[: len(whole) // 2])

    metricfuse_run(folder, "--unlock")
    assert_resumes(folder, undisturbed)


def test_a_full_disk_leaves_no_output(folder, undisturbed, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    private = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    probe = [*private, "mount", "-t", "tmpfs", "tmpfs", disk]
    if not shutil.which("unshare") or subprocess.run(probe).returncode:
        pytest.skip("needs a private mount namespace")
    prefix = [*private, "bash", "-c", ON_A_SMALL_DISK, "bash", disk]
    assert_fails_to_write(folder, "No space left on device", prefix)
    assert_resumes(folder, undisturbed)


def test_a_limit_on_file_size_leaves_no_output(folder, undisturbed):
    assert_fails_to_write(
        folder,
        "File too large",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM, ROOM)),
        # The limit would cut cached bytecode short, too.
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert_resumes(folder, undisturbed)
